"""Remember which files were hard-deleted, so that merging an older copy of the Bundle does not bring them back.

Only short hashes are stored: of a note's id, and of a file's path together with its bytes.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.core.hashing import content_hash
from secondbrain.storage.bundle import attachments, layout
from secondbrain.storage.bundle.sealed import open_stored_note

from .plan import Change
from .state import State

_DIGITS = 16
_PATH_DIGITS = 4  # so few that many paths share each hash, and a guess at a title cannot be confirmed


class Tombstones:
    """The hard deletes that this device has made or pulled."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._file = os.path.join(state.folder, "tombstones")
        try:
            with open(self._file, "rb") as file:
                self._marks = set(file.read().decode("ascii", "ignore").split())
        except (FileNotFoundError, NotADirectoryError):
            self._marks = set()

    def add(self, changes: Iterable[Change]) -> None:
        """Record the files that a hard delete removes. Safe to repeat."""
        removed = ((change.path, change.old) for change in changes if change.old is not None and change.new is None)
        if new := {mark for file, data in removed for mark in self._make_marks(file, data)} - self._marks:
            self._marks |= new
            self._state.replace_file(self._file, "\n".join(sorted(self._marks)).encode())

    def _make_marks(self, file: str, data: bytes) -> Iterator[str]:
        yield _hash(file, content_hash(data))
        if name := attachments.name_in(file):
            yield _hash(name)
        elif layout.is_note_file(file):
            with suppress(InvalidError, LimitError):  # no key here opens it
                note = open_stored_note(self._state.keys, file, data, 0)
                path, note_id = layout.path_before_trash(note.path), note.field("sb_id")
                yield _hash(path, note.hash)
                yield _hash(note_id) if note_id else _hash(path)[:_PATH_DIGITS]

    def has_file(self, path: str, digest: str, note_id: str) -> bool:
        """Tell whether this was hard-deleted: this version of a file, or any version of a note with an id."""
        if not self._marks:
            return False
        name = note_id or attachments.name_in(path)
        return _hash(path, digest) in self._marks or bool(name and _hash(name) in self._marks)

    def may_have_path(self, path: str) -> bool:
        """Tell whether a note with no id may have been hard-deleted at this path. This needs other evidence too."""
        return bool(self._marks) and _hash(path)[:_PATH_DIGITS] in self._marks


def _hash(*parts: str) -> str:
    return content_hash(os.fsencode("\0".join(parts)))[:_DIGITS]
