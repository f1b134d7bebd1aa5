"""Add to the history what a transcript holds and the history does not, and take out what the user rewound.

Each note lists the marks of its messages, and is committed with them. So whatever happens to a transcript, a bookmark
or this process, reading again adds nothing twice.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import NamedTuple

from secondbrain.core import clock, files
from secondbrain.core.config import Config
from secondbrain.storage.commits.plan import Change, Plan
from secondbrain.storage.mounts import Mounts

from . import parts
from .branches import ReachesBackError, find_abandoned
from .capture_gaps import Switches
from .capture_state import NO_PART, Bookmark, CaptureState
from .formats import AGENT, LINK, PROMPT_LINK, USER, TranscriptEntry
from .memory_block import conversation_key
from .private_filter import PrivateTurnDetector
from .saved_messages import Originals, PartCatalog, SavedMessages, identity_of, mark_of, text_of
from .screening import Screen, marks_private
from .selection import MessageSelection
from .transcripts import Transcript
from .turns import Turn, turns_in
from .withholding import Withheld

_PRIVATE_NOTES = 50  # that a hook compares a turn with


class CaptureResult(NamedTuple):
    added: int  # messages
    is_new: bool  # the history had nothing of the conversation
    waiting: bool  # the last turn was not over, and is left for next time
    recognised: bool  # it is in the format of a host that we know


class _Stretch(NamedTuple):
    """The entries of a transcript from `start` on, less the messages that were taken back."""

    start: Bookmark
    entries: list[TranscriptEntry]
    abandoned: list[TranscriptEntry]
    is_cut: bool  # time ran out before the end


class Recorder:
    """`is_live` means that a hook or the server runs for the latest turn, and someone may be waiting."""

    def __init__(self, config: Config, *, is_live: bool = True) -> None:
        self._config = config
        self._is_live = is_live
        self._store = Mounts(config).open("history")
        self.ledger = CaptureState(config)
        self.catalog = PartCatalog(self._store)
        self._originals = Originals(self._store, self.ledger)
        self._withheld = Withheld(config, self.ledger, _PRIVATE_NOTES if is_live else -1)
        self._screen = Screen(PrivateTurnDetector(Mounts(config).open("notes")), self._is_known_private)
        self._action = "", ""
        self._changes: list[Change] = []
        self._bookmarks: dict[str, Bookmark] = {}

    @contextmanager
    def batch(self, action: str, actor: str) -> Iterator[None]:
        """What is read inside it lands in one commit."""
        store = self._store
        try:
            with self.ledger.locked():
                if os.path.exists(store.index.path):  # to delete the folder is to start again, not to unplug a disk
                    files.make_private_folder(store.bundle.root)
                store.read(lambda: None)
                if store.is_stale:
                    store.reindex(lambda: None, full=False)
                self.catalog = PartCatalog(store)
                self._switches = Switches(self._config, self.ledger)
                self._switches.catch_up()
                self._withheld.catch_up()
                self._action = action, actor
                yield
                self.commit()
        finally:
            self._changes, self._bookmarks = [], {}
            store.index.close()

    def commit(self) -> None:
        """The ledger goes first: what it says is safe to know twice, and must not be missing after a crash."""
        self.ledger.save()
        if self._changes:
            self._store.write(*self._action, lambda: Plan(self._changes))
            self.catalog = PartCatalog(self._store)
        for key, bookmark in self._bookmarks.items():
            self.ledger.save_bookmark(key, bookmark._replace(notes=self.catalog.state_of(key)))
        self._changes, self._bookmarks = [], {}

    def _is_known_private(self, conversation: str) -> bool:
        return self.ledger.private_since(conversation_key(conversation)) is not None

    def _held(self, key: str, *, resumed: bool) -> SavedMessages:
        return SavedMessages(
            self._store, [path for path, _ in self.catalog.of(key)], self.ledger.forgotten(key), resumed
        )

    def add_turn(
        self,
        conversation: str,
        project: str,
        entries: list[TranscriptEntry],
        earlier: Sequence[TranscriptEntry],
        *,
        is_private: bool,
    ) -> None:
        """Add a whole turn that no transcript holds. Its messages have their keys and times.

        Unrelated conversations may share an id, so one is private only by the `earlier` turns that came with this one.
        """
        key = conversation_key(conversation)

        def answers_in(some: Sequence[TranscriptEntry]) -> list[str]:
            return [identity_of(key, text_of(entry)) for entry in some if entry.kind == AGENT and entry.text]

        is_private = is_private or self._originals.are_private(answers_in(earlier))
        is_private = is_private or marks_private(self._screen.screened(earlier, ""))
        held = self._held(key, resumed=True)
        selection = MessageSelection(key, held, self.ledger, self._withheld, clock.now(), is_private=is_private)
        for turn, _ in turns_in(self._screen.screened(entries, ""), 0):
            selection.take(turn, turn.said)
        if selection.is_private:
            self._originals.add(answers_in(entries), key, is_private=True)
        self._changes += held.changes_for(selection.messages, conversation, project)

    def read(
        self, transcript: Transcript, project: str, is_over: Callable[[Turn], bool], seconds: float = float("inf")
    ) -> CaptureResult:
        """`is_over` judges the last turn. After `seconds`, the rest of a long transcript is left for next time."""
        began, key = time.monotonic(), conversation_key(transcript.conversation)
        if key in self._bookmarks:  # a second file of the same conversation must see what the first gave
            self.commit()
        is_new = not self.catalog.of(key)
        saved = self._bookmark(key, transcript)
        stretch = self._stretch(transcript, saved, began + seconds / 2)
        self._take_back(key, transcript, stretch)
        offset = stretch.start.offset
        held = self._held(key, resumed=offset > 0)
        modified = clock.from_epoch(os.path.getmtime(transcript.path))
        selection = MessageSelection(key, held, self.ledger, self._withheld, modified, is_private=stretch.start.private)
        gaps = self._switches.of(transcript, project)
        waiting, recognised = False, bool(saved.offset)
        for turn, is_followed in turns_in(stretch.entries, offset):
            recognised |= bool(turn.last.host)
            is_late = time.monotonic() > began + seconds and offset > saved.offset
            if is_late or not (is_followed or (not stretch.is_cut and is_over(turn))):
                waiting = bool(turn.last.host) and not (is_late or stretch.is_cut)
                break
            is_heard = self._is_live and not is_followed
            was_off = [gaps.hold(message, is_heard=is_heard) for message in turn.said]
            own = selection.own_messages(turn, self._originals)
            selection.take(turn, [] if any(was_off) else own)
            offset = turn.end
        changes = held.changes_for(selection.messages, transcript.conversation, project)
        if changes or (recognised and offset and (offset != saved.offset or stretch.start != saved)):
            links = (link for link in reversed(stretch.entries) if link.kind in (LINK, PROMPT_LINK))
            leaf = next((link.key for link in links if link.span[1] <= offset), stretch.start.leaf or "")
            self._bookmarks[key] = Bookmark(offset, selection.is_private, transcript.fingerprint(offset), leaf=leaf)
        self._changes += changes
        return CaptureResult(len(selection.messages), is_new, waiting, recognised)

    def _bookmark(self, key: str, transcript: Transcript) -> Bookmark:
        saved = self.ledger.bookmark(key)
        if not saved.offset or saved.notes != self.catalog.state_of(key):
            return Bookmark()
        if saved.transcript != transcript.fingerprint(saved.offset):
            return Bookmark()
        if saved.leaf is None and saved.offset < transcript.extent():  # it tells only whether its last turn was private
            earlier = takewhile(lambda entry: entry.span[1] <= saved.offset, self._screen.entries(transcript, 0))
            return saved._replace(private=saved.private or marks_private(earlier))
        return saved

    def _stretch(self, transcript: Transcript, saved: Bookmark, deadline: float) -> _Stretch:
        """Read on from the bookmark, or from the top if a rewind reaches behind it."""
        try:
            return self._read_from(transcript, saved, saved, deadline)
        except ReachesBackError:
            transcript.damaged_lines = 0
            return self._read_from(transcript, Bookmark(), saved, deadline)

    def _read_from(self, transcript: Transcript, start: Bookmark, saved: Bookmark, deadline: float) -> _Stretch:
        entries = []
        is_cut = False
        prompts = 0
        is_answered = False
        for entry in self._screen.entries(transcript, start.offset, 0 if saved.private else saved.offset):
            entries.append(entry)
            if entry.kind in (USER, AGENT) and entry.span[0] >= saved.offset:
                prompts += entry.kind == USER and is_answered
                is_answered = entry.kind == AGENT
                if prompts > 1 and time.monotonic() > deadline:
                    is_cut = True
                    break
        records = find_abandoned(entries, (start.leaf or "") if start.offset else None)
        abandoned = [entry for entry in entries if entry.kind in (USER, AGENT) and entry.record in records]
        if abandoned:
            gone = set(abandoned)
            entries = [entry for entry in entries if entry not in gone]
        return _Stretch(start, entries, abandoned, is_cut)

    def _take_back(self, key: str, transcript: Transcript, stretch: _Stretch) -> None:
        """Remove the messages that were saved before the user rewound the conversation."""
        reverted = [
            entry for entry in self._screen.reverted(transcript, stretch.entries) if entry.kind in (USER, AGENT)
        ]
        if reverted:  # the file that holds them does not say so, and may be read again
            self.ledger.add_forgotten(key, NO_PART, map(mark_of, reverted))
        gone = {mark_of(entry) for entry in (*stretch.abandoned, *reverted)}
        is_whole = transcript.deletes_on_rewind and not (stretch.start.offset or stretch.is_cut)
        if not (gone or is_whole):
            return
        said = [entry for entry in stretch.entries if entry.kind in (USER, AGENT)]
        present = set(map(mark_of, said))
        latest = max((entry.seconds for entry in said), default=0)
        changes = []
        for path, _ in self.catalog.of(key):
            note = self._store.document(path)
            # An older copy of the transcript lacks messages too.
            is_current = is_whole and latest >= clock.local(note.updated).timestamp()
            blocks = parts.blocks_of(note)
            missing = {block.mark for block in blocks if block.mark and is_current} - present
            kept = [block for block in blocks if block.mark not in gone and block.mark not in missing]
            if kept != blocks:
                changes += parts.changes_to_hold(note, kept)
        if changes:
            self._changes += changes
            self.commit()
