"""Add to the history what a transcript holds and the history does not.

Each note lists the marks of its messages, and is committed with them. So whatever happens to a transcript, a bookmark
or this process, reading again adds nothing twice.
"""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from .. import clock, files
from ..config import Config
from ..digest import content_hash
from ..query import comparable
from ..store.coordinator import Coordinator
from ..store.plan import Change, Plan, rewrite
from . import parts
from .formats import AGENT, USER, Entry
from .ledger import Bookmark, Ledger
from .marks import conversation_key
from .touch import PrivateNotes
from .transcripts import Transcript
from .turns import Turn, turns_in
from .words import kept_words

_WITHHELD = 0  # the number of no part, under which private turns are noted as forgotten


class Reading(NamedTuple):
    added: int  # messages
    is_new: bool  # the history had nothing of the conversation
    waiting: bool  # the last turn was not over, and is left for next time
    recognised: bool  # it is in the format of a host that we know


def _mark(*facts: object) -> str:
    return content_hash(ascii(facts).encode())[: parts.MARK_LENGTH]


def _rows(store: Coordinator, key: str) -> list[tuple[str, str]]:
    """The path and hash of each note of a conversation, in order."""
    rows = store.db.execute("SELECT path, hash FROM notes WHERE instr(path, ?)", (key,))
    return sorted((row for row in rows if parts.place_of(row[0])[0] == key), key=lambda row: parts.place_of(row[0]))


class _Held:
    """What the history holds of one conversation, or has forgotten. Earlier parts are read only if need be."""

    def __init__(self, store: Coordinator, paths: list[str], forgotten: dict[int, list[str]], resumed: bool) -> None:
        self._store = store
        self._resumed = resumed
        self._unread = paths[:-1]
        self._number = max([0, *forgotten, *(parts.place_of(path)[1] for path in paths)])
        last = store.document(paths[-1]) if paths else None
        self._since = last.created if last else ""
        self._marks = Counter(mark for marks in forgotten.values() for mark in marks)
        self._marks.update(parts.marks_of(last) if last else ())
        is_open = last and not last.path.startswith(".") and parts.place_of(last.path)[1] not in forgotten
        self._last = last if is_open else None

    def news(self, entry: Entry, fallback_time: str) -> Iterator[parts.Message]:
        """The entry as a message, unless it is held already or nothing of it is to be kept."""
        while self._unread and not (self._resumed and (not entry.key or entry.at > self._since)):
            self._marks.update(parts.marks_of(self._store.document(self._unread.pop())))
        if entry.key:  # no hash of the text, from which a redacted password could be guessed
            mark = _mark(entry.kind, entry.key, len(entry.text))
            text = "" if self._marks[mark] else kept_words(entry.text)
            self._marks[mark] = 1
        else:  # known by its words alone, and people do say "yes" twice
            mark = _mark(entry.kind, text := kept_words(entry.text))
            if self._marks[mark] and not self._resumed:
                self._marks[mark] -= 1
                return
        if text:
            yield parts.Message(entry.kind, text, entry.at or fallback_time, entry.host, mark)

    def changes_for(self, messages: list[parts.Message], conversation: str, project: str) -> list[Change]:
        last = self._last
        return [
            change
            for note in parts.written(messages, comparable(conversation), comparable(project), last, self._number)
            for change in (rewrite(last, note) if last and last.path == note.path else [Change.create(note)])
        ]


class Recorder:
    def __init__(self, config: Config) -> None:
        self._store = Coordinator(config, lambda done, total: None, config.history)
        self._ledger = Ledger(self._store)
        self._private = PrivateNotes(Coordinator(config, lambda done, total: None))
        self._action = "", ""
        self._changes: list[Change] = []
        self._bookmarks: dict[str, Bookmark] = {}

    @contextmanager
    def batch(self, action: str, actor: str) -> Iterator[None]:
        """What is read inside it lands in one commit."""
        store = self._store
        try:
            with self._ledger.lock():
                if os.path.exists(store.index.path):  # to delete the folder is to start again, not to unplug a disk
                    files.make_private_folder(store.bundle.root)
                store.read(lambda: None)
                if store.is_stale:
                    store.reindex(lambda: None, full=False)
                self._action = action, actor
                yield
                self._commit()
        finally:
            self._changes, self._bookmarks = [], {}
            store.index.close()

    def _commit(self) -> None:
        if self._changes:
            self._store.write(*self._action, lambda: Plan(self._changes))
        for key, bookmark in self._bookmarks.items():
            self._ledger.save_bookmark(key, bookmark._replace(notes=_mark(_rows(self._store, key))))
        self._changes, self._bookmarks = [], {}

    def add_turn(self, conversation: str, project: str, entries: list[Entry]) -> None:
        """A whole turn that no transcript holds. Its messages have their keys and times."""
        if any(self._private.touched_by(entry, "") for entry in entries):
            return
        key = conversation_key(conversation)
        paths = [path for path, _ in _rows(self._store, key)]
        held = _Held(self._store, paths, self._ledger.forgotten(key), resumed=True)
        said = [message for entry in entries if entry.kind in (USER, AGENT) for message in held.news(entry, entry.at)]
        self._changes += held.changes_for(said, conversation, project)

    def read(
        self, transcript: Transcript, project: str, is_over: Callable[[Turn], bool], seconds: float = float("inf")
    ) -> Reading:
        """`is_over` judges the last turn. After `seconds`, the rest of a long transcript is left for next time."""
        deadline, key = time.monotonic() + seconds, conversation_key(transcript.conversation)
        if key in self._bookmarks:  # a second file of the same conversation must see what the first gave
            self._commit()
        rows, saved = _rows(self._store, key), self._ledger.bookmark(key)
        fits = saved.offset and (saved.notes, saved.transcript) == (_mark(rows), transcript.fingerprint(saved.offset))
        offset, private = (saved.offset, saved.private) if fits else (0, False)
        forgotten = self._ledger.forgotten(key)
        held = _Held(self._store, [path for path, _ in rows], forgotten, resumed=offset > 0)
        modified = clock.from_epoch(os.path.getmtime(transcript.path))
        messages: list[parts.Message] = []
        withheld: list[parts.Message] = []
        waiting, recognised = False, bool(fits)
        for turn, is_followed in turns_in(
            transcript.entries(offset),
            Turn(offset, private=private),
            lambda entry: self._private.touched_by(entry, transcript.folder),
        ):
            recognised |= bool(turn.last.host)
            if not (is_followed or is_over(turn)):
                waiting = bool(turn.last.host)
                break
            news = (message for entry in turn.said for message in held.news(entry, modified))
            (withheld if turn.private else messages).extend(news)
            offset, private = turn.end, turn.private
            if time.monotonic() > deadline:
                break
        if withheld:  # they must stay out even if the private note is later moved or deleted
            marks = [*forgotten.get(_WITHHELD, ()), *(message.mark for message in withheld)]
            self._ledger.add_forgotten(key, {_WITHHELD: marks})
        changes = held.changes_for(messages, transcript.conversation, project)
        if changes or (recognised and offset and not (fits and offset == saved.offset)):
            self._bookmarks[key] = Bookmark(offset, private, transcript.fingerprint(offset))
        self._changes += changes
        return Reading(len(messages), not rows, waiting, recognised)
