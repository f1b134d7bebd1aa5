"""What the history holds already, so that nothing is saved twice: by a second reading, or by a fork's copy."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from secondbrain.core.hashing import content_hash
from secondbrain.core.query import comparable
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, rewrite
from secondbrain.storage.okf.document import Document

from . import parts
from .capture_state import CaptureState, short_hash
from .formats import USER, TranscriptEntry
from .kept_text import kept_words

_TELLING_CHARACTERS = 200  # of a message, from its start


def hashed(*facts: object) -> str:
    return content_hash(ascii(facts).encode())[: parts.MARK_LENGTH]


def text_of(entry: TranscriptEntry) -> str:
    """What is kept of a message."""
    return kept_words(entry.typed or entry.text)


def mark_of(entry: TranscriptEntry) -> str:
    """The name by which a message is known again in its conversation."""
    if entry.key:  # no hash of the text, from which a redacted password could be guessed
        return hashed(entry.kind, entry.key, len(entry.text))
    return hashed(entry.kind, text_of(entry))


class PartCatalog:
    """The path and hash of each conversation's parts, in order."""

    def __init__(self, store: Coordinator) -> None:
        self._store = store
        self._parts: dict[str, list[tuple[str, str]]] = {}
        self._is_whole = False

    def of(self, key: str) -> list[tuple[str, str]]:
        """A hook asks about one conversation, which SQLite finds sooner. For a second, all are listed once."""
        if key not in self._parts and not self._is_whole:
            self._is_whole = bool(self._parts)
            self._parts = {key: []}
            sql = "SELECT path, hash FROM notes WHERE instr(path, ?)"
            rows = self._store.db.execute(sql, ("" if self._is_whole else key,))
            for (owner, _), row in sorted((parts.place_of(row[0]), row) for row in rows):
                if self._is_whole or owner == key:
                    self._parts.setdefault(owner, []).append(row)
        return self._parts.get(key, [])

    def state_of(self, key: str) -> str:
        """Something that changes with any of a conversation's parts."""
        return hashed(self.of(key))


class SavedMessages:
    """What the history holds of one conversation, or has forgotten. Earlier parts are read only if need be."""

    def __init__(self, store: Coordinator, paths: list[str], forgotten: dict[int, list[str]], resumed: bool) -> None:
        self._store = store
        self._resumed = resumed
        self._unread = paths[:-1]
        self._number = max([0, *forgotten, *(parts.place_of(path)[1] for path in paths)])
        last = store.document(paths[-1]) if paths else None
        self._since = last.created if last else ""
        self._marks = Counter(mark for marks in forgotten.values() for mark in marks)
        if last:
            self._count(last)
        is_open = last and not last.path.startswith(".") and parts.place_of(last.path)[1] not in forgotten
        self._last = last if is_open else None

    def _count(self, part: Document) -> None:
        self._marks.update(parts.marks_of(part))
        if (
            " cursor " in part.path and not self._resumed
        ):  # its marks are of the text, of which more may be redacted now
            for block in parts.blocks_of(part):
                mark = hashed(block.speaker, kept_words(parts.unescaped(block.text)))
                if mark != block.mark:
                    self._marks[mark] += 1

    def take(self, entry: TranscriptEntry, mark: str) -> bool:
        """Count a message as held from now on, and return whether it was new."""
        while self._unread and not (self._resumed and (not entry.key or entry.at > self._since)):
            self._count(self._store.document(self._unread.pop()))
        is_new = not self._marks[mark]
        if entry.key:
            self._marks[mark] = 1
        elif not (is_new or self._resumed):  # known by its words alone, and people do say "yes" twice
            self._marks[mark] -= 1
        return is_new or (self._resumed and not entry.key)

    def changes_for(self, messages: list[parts.Message], conversation: str, project: str) -> list[Change]:
        last = self._last
        return [
            change
            for note in parts.written(messages, comparable(conversation), comparable(project), last, self._number)
            for change in (rewrite(last, note) if last and last.path == note.path else [Change.create(note)])
        ]


def identity_of(origin: str, text: str) -> str:
    """The name by which a message is known in any conversation. A part's escapes and cuts do not change it."""
    return short_hash(origin, re.sub(r"\W", "", text[: 2 * _TELLING_CHARACTERS])[: _TELLING_CHARACTERS // 2])


class Originals:
    """The conversation in which each message was first read. A fork's transcript begins with copies of its parent's."""

    def __init__(self, store: Coordinator, ledger: CaptureState) -> None:
        self._store = store
        self._ledger = ledger

    def elsewhere(self, identities: Iterable[str], key: str) -> dict[str, bool]:
        """Those that were read in another conversation than this one, each with whether that was private by then."""
        sql = "SELECT identity, is_private FROM said WHERE identity = ? AND conversation != ?"
        return dict(row for identity in identities if identity for row in self._ledger.run(sql, identity, key))

    def are_private(self, identities: Iterable[str]) -> bool:
        return any(self.elsewhere(identities, "").values())

    def add(self, identities: Iterable[str], key: str, *, is_private: bool) -> None:
        rows = ((identity, key, is_private) for identity in identities if identity)
        self._ledger.run_each("INSERT OR IGNORE INTO said VALUES (?, ?, ?)", rows)

    def add_older(self, prompt: TranscriptEntry) -> None:
        """List the messages of the conversations that began at this prompt's time, if they were saved unlisted."""
        if prompt.kind != USER:
            return
        for (path,) in self._ledger.run("SELECT path FROM unlisted WHERE created = ?", prompt.at):
            key = parts.place_of(path)[0]
            for part, _ in PartCatalog(self._store).of(key):
                blocks = parts.blocks_of(self._store.document(part))
                self.add((identity_of(block.mark, block.text) for block in blocks), key, is_private=False)
            self._ledger.run("DELETE FROM unlisted WHERE created = ? AND path = ?", prompt.at, path)
