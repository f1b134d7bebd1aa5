"""Turn the Bundle's notes that are in another encoding into UTF-8."""

from __future__ import annotations

import os
import posixpath

from secondbrain.core.advice import option
from secondbrain.core.decoding import NOT_UTF8
from secondbrain.core.errors import InvalidError, LimitError, NotFoundError, UsageError
from secondbrain.core.results import Skipped
from secondbrain.notes import view
from secondbrain.storage.bundle import layout
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan, attach_time, rewrite_keeping_time
from secondbrain.storage.index import exchange_queries
from secondbrain.storage.okf import merge
from secondbrain.storage.okf.conversion import require_codec, to_utf8
from secondbrain.storage.okf.document import Document

from .results import Converted


def convert(store: Coordinator, actor: str, path: str, encoding: str, *, dry_run: bool) -> Converted:
    """Convert the note or folder at `path` in one commit, which can be undone."""
    codec = require_codec(encoding)
    if not codec:
        raise UsageError(f"Give the encoding that the notes are in now, such as cp1252, with {option('encoding')}.")
    job = _Conversion(store, path, codec)
    plan = store.read(job.plan) if dry_run else store.write("convert", actor, job.plan)
    warnings = [*store.warnings, *plan.warnings, *(f"Skipped {name}: {reason}." for name, reason in job.skipped)]
    return Converted(job.converted, job.unchanged, job.skipped, dry_run, warnings)


class _Conversion:
    """Plan a conversion, and count what it converts, skips and leaves."""

    def __init__(self, store: Coordinator, named: str, codec: str) -> None:
        self._store = store
        self._named = named
        self._codec = codec
        self.converted: list[str] = []
        self.skipped: list[Skipped] = []
        self.unchanged = 0

    def plan(self) -> Plan:
        self.converted, self.skipped, self.unchanged = [], [], 0
        place = posixpath.normpath(view.make_ref_relative(self._store, self._named).replace(os.sep, "/"))
        if place == "." or (os.path.isabs(place) and os.path.realpath(place) == self._store.bundle.root):
            return Plan(self._convert_folder(""))
        rows = [(row.file, row.note_path) for row in exchange_queries.list_files(self._store.db)]
        if any((path or file).startswith(f"{place}/") for file, path in rows):
            return Plan(self._convert_folder(f"{place}/"))
        skipped = (file for file, path in rows if path is None and file in (place, f"{place}.md"))
        file = next(skipped, None) or view.load_live(self._store, self._named).stored.path
        try:
            return Plan(self._convert_file(file, self._named))
        except (InvalidError, LimitError) as error:
            raise type(error)(f"{self._named} {error}. Check the encoding, or mend the file in an editor.") from None

    def _convert_folder(self, prefix: str) -> list[Change]:
        changes = []
        for file, path, problem, is_private in exchange_queries.list_files(self._store.db):
            if not (path or file).startswith(prefix) or layout.is_trashed(path or file):
                continue
            name = "a private note" if is_private else path or file
            try:
                if problem.startswith(NOT_UTF8):
                    changes += self._convert_file(file, name)
                elif path:
                    self.unchanged += 1
            except (InvalidError, LimitError) as error:
                self.skipped.append(Skipped(name, f"it {error}"))
        return changes

    def _convert_file(self, file: str, name: str) -> list[Change]:
        """Plan one file's conversion. An error's message completes a sentence that starts with its name."""
        bundle = self._store.bundle
        if (parsed := bundle.read_parsed(file)) is None:
            raise NotFoundError(f"{name} is no longer there. Try again.")
        if before := parsed.document:
            after = Document(before.path, to_utf8(before.data, self._codec), before.modified)
            if after.data == before.data:
                self.unchanged += 1
                return []
            changes = rewrite_keeping_time(before, merge.mark_as_private(after) if before.is_private else after)
        elif parsed.problem.startswith(NOT_UTF8):  # the index takes it for a binary file
            old = bundle.bytes_at(file) or b""
            after = Document(file, to_utf8(old, self._codec), 0)
            after = merge.mark_as_private(after) if parsed.unnamed else after
            changes = [Change(file, old, attach_time(after.data, bundle.read_mtime(file)), after.is_private)]
        else:
            raise InvalidError(parsed.problem)
        self.converted.append(name)
        return changes
