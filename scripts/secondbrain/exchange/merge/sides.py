"""The records that the steps of a merge pass on: the versions of one file, and its merged result."""

from __future__ import annotations

from typing import NamedTuple

from secondbrain.storage.okf.document import Document

from .versions import Version


class Sides(NamedTuple):
    """The versions of one file: in the merge base, on this device and on the other side. None means absent."""

    base: Version | None
    mine: Version | None
    theirs: Version | None


class MergedFile(NamedTuple):
    """A file of the merged tree. Its content is the unchanged `source`, or else the `edited` note."""

    sides: Sides
    path: str
    source: Version | None
    edited: Document | None = None
    private: bool = False  # the note gets a private mark at the end, if it has none
    is_parked: bool = False

    @property
    def note(self) -> Document | None:
        """Return the note at its new path, or None for any other file."""
        note = self.source.note if self.source else self.edited
        if note is None or note.path == self.path:
            return note
        return Document(self.path, note.data, note.modified)

    def with_note(self, note: Document) -> MergedFile:
        """Return this result with the text of `note`."""
        current = self.note
        return self if current and current.data == note.data else self._replace(source=None, edited=note)
