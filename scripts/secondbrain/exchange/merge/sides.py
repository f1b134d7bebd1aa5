"""The records that the steps of a merge pass on: one file on each side, and what becomes of it."""

from __future__ import annotations

from typing import NamedTuple

from secondbrain.storage.okf.document import Document

from .versions import Version


class Sides(NamedTuple):
    """The versions of one note or attachment."""

    base: Version | None
    mine: Version | None
    theirs: Version | None


class Result(NamedTuple):
    """A file of the merged tree: `source` as it is stored, or else `edited`."""

    sides: Sides
    path: str
    source: Version | None
    edited: Document | None = None
    private: bool = False  # the note gets a private mark at the end, if it has none
    is_parked: bool = False

    @property
    def note(self) -> Document | None:
        """The note at its new path, or None for any other file."""
        note = self.source.note if self.source else self.edited
        return note if note is None or note.path == self.path else Document(self.path, note.data, note.modified)

    def with_note(self, note: Document) -> Result:
        current = self.note
        return self if current and current.data == note.data else self._replace(source=None, edited=note)
