"""Read a Bundle as if it had no private notes, so that an index built from it can reveal nothing about them."""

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
    """A view of a Bundle in which private notes do not exist."""

    def read_parsed(self, path: str) -> ParsedFile | None:
        """Read a file.

        A private one gives no note and no problem, and so does an unreadable one, which may be private.
        """
        parsed = super().read_parsed(path)
        if parsed is None:
            return None
        is_parked = bool(layout.conflict_of(path))
        # A negative stamp has the file read again each time. A parked version needs that: it turns private with its
        # note, while its own file does not change.
        stamp = -abs(parsed.stamp) if is_parked else parsed.stamp
        note = parsed.document
        if note is None or note.is_private or (is_parked and self._has_hidden_winner(note)):
            return ParsedFile(path, stamp, None, "")
        return parsed._replace(stamp=stamp)

    def _has_hidden_winner(self, parked: Document) -> bool:
        """Check whether the note that a parked version lost to is hidden or gone, or has another id."""
        files = (self.read_parsed(f"{layout.conflict_of(parked.path)}{suffix}") for suffix in NOTE_SUFFIXES)
        winners = [parsed.document for parsed in files if parsed]
        if not winners:
            return True
        return not all(note and parked.field("sb_id") in ("", note.field("sb_id")) for note in winners)

    def fingerprint(self, path: str) -> tuple[int, str] | None:
        return None if layout.conflict_of(path) else super().fingerprint(path)

    def document(self, path: str) -> Document:
        parsed = self.read_parsed(path)
        if parsed and parsed.document:
            return parsed.document
        raise NotFoundError(f"That note is no longer there. Find it again with: {advise('search')}")
