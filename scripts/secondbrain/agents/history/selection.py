"""Choose, turn by turn, the messages of one conversation that the history gets."""

from __future__ import annotations

from itertools import takewhile

from . import parts
from .capture_state import CaptureState, short_hash
from .formats import USER, TranscriptEntry
from .saved_messages import Originals, SavedMessages, identity_of, mark_of, text_of
from .turns import Turn
from .withholding import Withheld


class MessageSelection:
    """Once private text is in the conversation, no later message is chosen, as any may repeat it.

    `fallback_time` is that of a message for which the host gives none.
    """

    def __init__(
        self,
        key: str,
        held: SavedMessages,
        ledger: CaptureState,
        withheld: Withheld,
        fallback_time: str,
        *,
        is_private: bool,
    ) -> None:
        self._key = key
        self._held = held
        self._ledger = ledger
        self._withheld = withheld
        self._fallback_time = fallback_time
        self._private_since = ledger.private_since(key)
        self._texts: dict[TranscriptEntry, str] = {}  # of this turn's messages; redacting is the dearest step
        self._used: set[str] = set()  # the names of the notes that were used since the last chosen message
        self.is_private = is_private
        self.messages: list[parts.Message] = []

    def _text_of(self, entry: TranscriptEntry) -> str:
        if entry not in self._texts:
            self._texts[entry] = text_of(entry)
        return self._texts[entry]

    def _identity_of(self, entry: TranscriptEntry) -> str:
        if not entry.key:
            return ""
        return identity_of(entry.origin or mark_of(entry), self._text_of(entry))

    def own_messages(self, turn: Turn, originals: Originals) -> list[TranscriptEntry]:
        """Return the messages that are no copies from another conversation, whose privacy comes with its copies."""
        began = turn.said[0].seconds if turn.said else 0
        if self._private_since is not None and turn.said and (not began or began >= self._private_since):
            self.is_private = True
        if turn.said:
            originals.add_older(turn.said[0])
        identities = {entry: self._identity_of(entry) for entry in (*turn.said, *turn.summaries)}
        known = originals.elsewhere(identities.values(), self._key)
        self.is_private |= any(known.values())
        is_private = self.is_private or turn.public is not None
        # A copy that the reader knows for one is left to the conversation that it came from.
        originals.add((one for entry, one in identities.items() if not entry.is_copy), self._key, is_private=is_private)
        # It must stay private though the note is moved or deleted, or this file is replaced.
        if is_private and self._private_since is None:
            self._private_since = began
            self._ledger.mark_private(self._key, began)
        copies = list(takewhile(lambda entry: entry.is_copy or identities[entry] in known, turn.said))
        if [entry.kind for entry in copies] == [USER] and len(turn.said) > 1:  # asked again, for a new answer
            return turn.said
        return turn.said[len(copies) :]

    def take(self, turn: Turn, own: list[TranscriptEntry]) -> None:
        """Choose those of a turn's `own` messages that are public and not yet held."""
        public = set() if self.is_private else set(turn.said[: turn.public])
        self.is_private |= turn.public is not None
        self._used |= turn.notes
        marks = {entry: mark_of(entry) for entry in own if entry in public}
        news = [entry for entry in own if entry in public and self._held.take(entry, marks[entry])]
        news = [entry for entry in news if self._text_of(entry)]
        if news:
            texts = self._withheld.erased_from([self._text_of(entry) for entry in news], turn.said[0].seconds)
            for entry, text in zip(news, texts, strict=True):
                at = entry.at or self._fallback_time
                self.messages.append(parts.Message(entry.kind, text, at, entry.host, marks[entry]))
            uses = ((short_hash(name), self._key, marks[news[0]]) for name in self._used)
            self._ledger.run_each("INSERT OR IGNORE INTO uses VALUES (?, ?, ?)", uses)
            self._used = set()
        self._texts = {}
