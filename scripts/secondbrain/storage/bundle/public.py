"""A Bundle as it would be without its private notes. An index made from it knows nothing of them to give away."""

from __future__ import annotations

from typing import TYPE_CHECKING

from secondbrain.core.advice import advise
from secondbrain.core.errors import NotFoundError
from secondbrain.core.paths import NOTE_SUFFIXES

from . import layout
from .folder import Bundle, ParsedFile

if TYPE_CHECKING:
    from secondbrain.storage.okf.document import Document


class PublicBundle(Bundle):
    def reading(self, path: str) -> ParsedFile | None:
        """What is withheld reads as no note and no problem. So does an unreadable file, which may be private."""
        if (reading := super().reading(path)) is None:
            return None
        note, winner = reading.document, layout.conflict_of(path)
        is_shown = note and not (note.is_private or note.envelope) and not (winner and self._lost_to_hidden(note))
        # A parked version never settles: it turns private with its note, and no change to its own file says so.
        stamp = -abs(reading.stamp) if winner else reading.stamp
        return reading._replace(stamp=stamp) if is_shown else ParsedFile(path, stamp, None, "")

    def _lost_to_hidden(self, parked: Document) -> bool:
        readings = (self.reading(f"{layout.conflict_of(parked.path)}{suffix}") for suffix in NOTE_SUFFIXES)
        beside = [reading.document for reading in readings if reading]
        return not beside or not all(note and parked.field("sb_id") in ("", note.field("sb_id")) for note in beside)

    def fingerprint(self, path: str) -> tuple[int, str] | None:
        return None if layout.conflict_of(path) else super().fingerprint(path)

    def document(self, path: str) -> Document:
        if (reading := self.reading(path)) and reading.document:
            return reading.document
        raise NotFoundError(f"That note is no longer there. Find it again with: {advise('search')}")
