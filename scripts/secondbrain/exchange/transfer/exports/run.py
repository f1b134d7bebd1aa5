"""Carry out an export or a distill."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from secondbrain.core.advice import advise
from secondbrain.core.errors import InvalidError, RefusedError, storage_error
from secondbrain.core.formatting import format_count, some_of
from secondbrain.core.hashing import content_hash
from secondbrain.core.paths import fold, name_of
from secondbrain.core.query import Query
from secondbrain.exchange import walk
from secondbrain.exchange.given_paths import is_overlapping
from secondbrain.exchange.transfer.formats import csv_file, json_file
from secondbrain.exchange.transfer.receipt import Receipt
from secondbrain.exchange.transfer.results import Exported
from secondbrain.storage.bundle import attachments, layout
from secondbrain.storage.bundle.file_links import FileLink
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.bundle.gate import Gate
from secondbrain.storage.bundle.sealed import seal_in_new_envelope
from secondbrain.storage.bundle.sealed_files import SealedFiles
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index.database import Transaction
from secondbrain.storage.okf import envelope
from secondbrain.storage.okf.document import Document

from . import other_files
from .as_okf import convert_to_okf
from .as_vault import VaultConverter
from .output import Copy, Data, Mirror, Output
from .selection import ExportSelection

FORMATS = ("markdown", "okf", "json", "csv")
_Contents = dict[str, Data | Copy]


def export(store: Coordinator, output: str, form: str | None, query: Query, attachments_from: str | None) -> Exported:
    """Write the notes that match `query` to `output`. With no `form`, the output's suffix decides the format."""
    form = form or {".json": "json", ".csv": "csv"}.get(os.path.splitext(output)[1].lower(), "markdown")
    if form not in FORMATS:
        raise InvalidError(f'There is no format "{form}". Choose from {", ".join(FORMATS)}.')
    is_folder = form in ("markdown", "okf")
    if attachments_from and not is_folder:
        raise InvalidError(f"A {form} export is one file, with no attachments. Choose markdown or okf to have them.")
    if attachments_from and is_overlapping(attachments_from, output):
        raise RefusedError(f"{output} and {attachments_from} overlap. Choose an --output apart from that vault.")
    job = _Export(store, output, query, is_folder=is_folder, history=True, depth=0)
    job.check_unencrypted_private()
    with _explain_os_errors(output):
        return job.write_folder(form, attachments_from) if is_folder else job.write_file(form)


def distill(store: Coordinator, output: str, query: Query, depth: int) -> Exported:
    """Write the notes that match `query`, and those within `depth` links, as a new Bundle."""
    job = _Export(store, output, query, is_folder=True, history=False, depth=depth)
    if not store.bundle.keys.exist:
        job.check_unencrypted_private()
    with _explain_os_errors(output):
        return job.write_bundle()


@contextmanager
def _explain_os_errors(output: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise storage_error(error, f"use {error.filename2 or error.filename or output}") from error


class _Export:
    """Select notes when it is made, and then write them in one of three forms."""

    def __init__(
        self, store: Coordinator, output: str, query: Query, *, is_folder: bool, history: bool, depth: int
    ) -> None:
        if is_overlapping(output, store.bundle.root):
            raise RefusedError(
                f"{output} and the Bundle {store.bundle.root} overlap. Choose an --output apart from it."
            )
        if os.path.exists(output) and os.path.isdir(output) != is_folder:
            found, wanted = ("file", "folder") if is_folder else ("folder", "file")
            raise InvalidError(f"{output} is a {found}, and this writes a {wanted}. Choose another --output.")
        self._store = store
        self._output = output
        self._query = query
        self._depth = depth
        self._progress = store.index_updater.progress

        def select() -> ExportSelection:
            with Transaction(store.db, "DEFERRED"):
                return ExportSelection(
                    store, query, lambda done, total: self._progress(done // 2, total), history=history, depth=depth
                )

        # Unlike a search, this waits for a writer: an index that is behind might not know that a note is private.
        self._selection = store.reindex(select, full=False)
        self._warnings = [*store.warnings, *self._selection.warnings]

    def check_unencrypted_private(self) -> None:
        """Warn that private notes will be written unencrypted, or refuse that in strict mode."""
        count = sum(note.is_private for note in self._selection.notes)
        if not count:
            return
        private = format_count(count, "private note")
        if self._store.config.get("require_encryption"):
            raise RefusedError(
                f"Strict mode refuses to write {private} in the clear. Leave out --private; or, with a key, "
                f"keep such notes encrypted with: {advise('distill', private=True)}"
            )
        self._warnings.append(f"{self._output} holds {private} in the clear.")

    def write_file(self, form: str) -> Exported:
        """Write the notes as one JSON or CSV file."""
        notes = self._selection.notes
        data, warnings = (json_file.encode(notes), []) if form == "json" else csv_file.encode(notes)
        self._warnings += warnings
        bundle = self._store.bundle
        used = other_files.choose_attachments(self._selection.gate, notes, private=self._query.private).copies
        sealed = {path for path, _, _ in other_files.find_sealed_attachments(bundle, notes)}
        if left := len(sealed | used.keys()):
            self._warnings.append(
                f"Left out {format_count(left, 'attachment')}: a {form} export holds only notes. "
                "Choose markdown or okf to have such files too."
            )
        folder, name = os.path.split(self._output)
        self._write(folder, {name: Data(data, private=any(note.is_private for note in notes))}, None)
        return self._report(0)

    def write_folder(self, form: str, vault: str | None) -> Exported:
        """Write the notes and attachments as a Markdown or OKF folder, with the other files of `vault`."""
        bundle, repaired = self._store.bundle, []
        copies: _Contents = {**self._choose_attachments(vault)}
        for path, _, data in other_files.find_sealed_attachments(bundle, self._selection.notes):
            try:
                copies.setdefault(path, Data(attachments.decrypt_attachment(bundle, data), private=True))
            except InvalidError as error:
                self._warnings.append(f"Left out {path}. {error}")
        if form == "okf":
            notes, listings, repairs = convert_to_okf(self._selection, copies)
            contents = _make_contents(notes) | {path: Data(data) for path, data in listings.items()}
            self._warnings += [f"Repaired {path}: {'; '.join(done)}." for path, done in repairs.items()]
            repaired = list(repairs)
        else:
            converter = VaultConverter(self._selection)
            contents = _make_contents([*converter.convert_notes(), *self._selection.listings])
            self._warnings += converter.warnings
        self._write(self._output, contents | copies, self._make_mirror(form, vault))
        return self._report(len(copies), repaired)

    def write_bundle(self) -> Exported:
        """Write the notes as a Bundle, in which private notes are encrypted if there is a key."""
        bundle, keys, notes = self._store.bundle, self._store.bundle.keys, self._selection.notes
        # An attachment in the clear does not follow a note that is encrypted.
        in_the_clear = [note for note in notes if not (note.is_private and keys.exist)]
        gate, private = self._selection.gate, self._query.private and not keys.exist
        copies, warnings, _ = other_files.choose_attachments(gate, in_the_clear, private=private)
        self._warnings += warnings
        sealed = {file: Data(data) for _, file, data in other_files.find_sealed_attachments(bundle, notes)}
        contents: _Contents = {"index.md": Data(layout.ROOT_LISTING)}
        for note in notes:
            if note.is_private and keys.exist:
                file, data = note.envelope or seal_in_new_envelope(
                    keys, envelope.Contents(note.path, note.data, note.modified)
                )
                contents[file] = Data(data)
            else:
                contents |= _make_contents([note])
        if len(in_the_clear) < len(notes):
            used = other_files.choose_attachments(gate, notes, private=True).copies
            if left := len(used.keys() - copies.keys()):
                self._warnings.append(
                    f"Left out {format_count(left, 'attachment')} that only private notes use, as such a file is not "
                    f"encrypted yet. To take it, first run: {advise('crypto seal')}"
                )
        self._write(self._output, contents | copies | sealed, self._make_mirror("distill", None))
        return self._report(len(copies) + len(sealed))

    def _choose_attachments(self, vault: str | None) -> dict[str, Copy]:
        selection, private = self._selection, self._query.private
        copies, warnings, unused = other_files.choose_attachments(selection.gate, selection.notes, private=private)
        self._warnings += warnings
        if vault:
            gate = Gate(Bundle(vault, self._store.bundle.keys), self._store.config)
            more, warnings, _ = other_files.choose_vault_files(gate, selection, private=private)
            self._warnings += warnings
            return _merge_copies(copies, more)
        if unused and not self._query.is_narrowed:
            self._warnings.append(
                f"Left out {format_count(unused, 'other file')} that no exported note uses. "
                "To take such files, name the Bundle with --attachments-from."
            )
        return copies

    def _make_mirror(self, form: str, vault: str | None) -> Mirror:
        """Make the rule for removing an earlier export's files.

        An export of no notes never counts as a repeat: an empty Bundle has more often been lost than emptied, and then
        the earlier export is all that is left.
        """
        bundle, indexed = self._store.bundle, self._selection.list_indexed_paths()
        request = content_hash(ascii((form, vault, self._depth, self._query._replace(private=False))).encode())

        sealed = SealedFiles(bundle)

        def has_copy(path: str) -> bool:
            places = (path, attachments.sealed_path(path))
            is_there = path in indexed or name_of(path) == "index.md" or any(map(bundle.stamp, places))
            return is_there or bool(sealed.meant("", FileLink(f"/{path}", False)))

        return Mirror(request if self._selection.notes else "", has_copy)

    def _write(self, root: str, contents: _Contents, mirror: Mirror | None) -> None:
        receipt = Receipt(self._store.config, self._store.bundle.root, self._output)
        self._warnings += Output(root, contents, receipt).write(
            lambda done, total: self._progress((total + done) // 2, total), mirror
        )

    def _report(self, attachment_count: int, repaired: Iterable[str] = ()) -> Exported:
        count = len(self._selection.notes)
        return Exported(count, attachment_count, self._output, list(repaired), list(dict.fromkeys(self._warnings)))


def _make_contents(notes: Iterable[Document]) -> _Contents:
    return {note.path: Data(note.data, note.modified, note.is_private) for note in notes}


def _merge_copies(own: dict[str, Copy], others: dict[str, Copy]) -> dict[str, Copy]:
    """Merge two sets of files to copy. Two may share a path, ignoring case, only if their content is the same."""
    united = {fold(path): (path, copy) for path, copy in own.items()}
    clashes = []
    for path, copy in others.items():
        _, other = united.setdefault(fold(path), (path, copy))
        if other != copy and walk.hash_file(other.file) != walk.hash_file(copy.file):
            clashes.append(path)
    if clashes:
        raise RefusedError(f"Two different files would be written to {some_of(clashes)}. Rename one of each pair.")
    return dict(united.values())
