"""List a Bundle's files and its private and public notes from the disk, as the index may be out of date."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import NOTE_SUFFIXES
from secondbrain.storage.okf import envelope
from secondbrain.storage.okf.document import Document

from . import layout
from .attachments import claim_of
from .export_policy import is_exposed, is_local, may_be_private
from .file_links import FileLink, find_loose_targets, iter_file_targets
from .folder import Bundle
from .sealed import open_stored_note


class PrivateNote(NamedTuple):
    """The parts of a private note that the gate needs."""

    path: str
    text: str  # its body
    title: str
    targets: list[FileLink]
    is_sealed: bool
    claim: str = ""  # the file that it keeps, if it was ingested


def summarize_private_note(note: Document, *, is_sealed: bool) -> PrivateNote:
    """Extract the parts of a private note that the gate needs."""
    return PrivateNote(note.path, note.body, note.title, list(iter_file_targets(note)), is_sealed, claim_of(note) or "")


def is_current_note(path: str) -> bool:
    """Check whether `path` is a note in use, and not an old version in the trash or left by a conflict."""
    is_old = layout.is_trashed(path) or layout.conflict_of(path)
    return layout.is_note_file(path) and not is_old


def may_be_used(path: str) -> bool:
    """Check whether a note could use the file at `path`: it is neither a note nor a program's settings."""
    return not (layout.is_note_file(path) or is_local(path) or re.search(r"(?:^|/)(?:\.obsidian/|\.[^/]*$)", path))


class Inventory:
    """The files and notes of a Bundle, each read when first needed.

    `planned` holds the new bytes of each file that a pending write changes, or None for one that it removes.
    `is_held` tells, from a note's path and bytes, whether it counts as private although it has no mark.
    """

    def __init__(
        self,
        bundle: Bundle,
        planned: Mapping[str, bytes | None] | None = None,
        is_held: Callable[[str, bytes], bool] = lambda path, data: False,
    ) -> None:
        self._is_held = is_held
        self.bundle = bundle
        self._planned = planned or {}

    @cached_property
    def paths(self) -> list[str]:
        on_disk = self.bundle.every_file(lambda name: not is_local(f"{name}/"))
        return [path for path in {*on_disk, *self._planned} if self._planned.get(path, b"") is not None]

    @cached_property
    def other_files(self) -> list[str]:
        """The files, other than notes, that a note could use."""
        return list(filter(may_be_used, self.paths))

    def read(self, path: str) -> bytes:
        """Return a file's bytes as the planned write leaves them. A file that cannot be read counts as empty."""
        if path in self._planned:
            return self._planned[path] or b""
        with suppress(OSError):
            return self.bundle.bytes_at(path) or b""
        return b""

    @cached_property
    def private_notes(self) -> dict[str, PrivateNote | None]:
        """The private notes, by file. The value is None for an envelope that no key on this device opens."""
        found: dict[str, PrivateNote | None] = {}
        for file in (path for path in self.paths if path.lower().endswith(NOTE_SUFFIXES)):
            data = self.read(file)
            is_held = self._is_held(file, data)
            if not (is_held or may_be_private(file, data)):
                continue
            try:
                note = open_stored_note(self.bundle.keys, file, data, 0)
                if note.is_private or is_held:
                    found[file] = summarize_private_note(note, is_sealed=bool(note.envelope) or file in self._planned)
            except (InvalidError, LimitError):
                if envelope.parse(data):
                    found[file] = None
                elif is_exposed(file, data):
                    text = data.decode("utf-8", "replace").replace("\0", "")
                    found[file] = PrivateNote(file, text, "", list(find_loose_targets(text)), False)
        return found

    @cached_property
    def public_paths(self) -> list[str]:
        return [path for path in self.paths if layout.is_note_file(path) and path not in self.private_notes]

    def public_notes(self, words: list[bytes] | None = None) -> Iterator[Document]:
        """Yield the public notes. With `words`, which must be in lower case, yield only those that hold one."""
        for path in self.public_paths:
            data = self.read(path)
            lower = data.replace(b"\0", b"").lower()
            if words is None or any(word in lower for word in words):
                with suppress(InvalidError, LimitError):
                    yield Document(path, data, 0)
