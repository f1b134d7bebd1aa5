"""Read a transcript with its relatives, and mark the place where private text enters the conversation."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from . import formats, relatives
from .formats import AGENT, CALL, PRIVATE, PRIVATE_SPAN, READ, RESULT, SUMMARY, USER, TranscriptEntry
from .kept_text import has_private_span, is_marked_private
from .private_filter import PrivateTurnDetector
from .transcripts import Lines, Transcript

_SAID = (USER, AGENT)


class Screen:
    """`is_known_private` says whether an earlier reading found the conversation with this id private."""

    def __init__(self, notes: PrivateTurnDetector, is_known_private: Callable[[str], bool]) -> None:
        self._notes = notes
        self._is_known_private = is_known_private
        self._relatives = relatives.Relatives()
        self._parents: dict[str, bool] = {}  # whether each file that was read as a parent is private

    def entries(self, transcript: Transcript, offset: int, checked_to: float = 0) -> Iterator[TranscriptEntry]:
        """The entries from `offset` on. Those that end by `checked_to` are not checked again."""
        return self.screened(self._with_relatives(transcript, offset), transcript.folder, checked_to)

    def screened(
        self, entries: Iterable[TranscriptEntry], folder: str, checked_to: float = 0
    ) -> Iterator[TranscriptEntry]:
        """Add the entries PRIVATE, PRIVATE_SPAN and READ. Calls and results lose their text, which is never kept."""
        is_private = False
        for entry in entries:
            yield entry._replace(text="") if entry.kind in (CALL, RESULT) else entry
            is_private |= entry.kind == PRIVATE
            if is_private or 0 < entry.span[1] <= checked_to or entry.kind not in (*_SAID, CALL, RESULT, SUMMARY):
                continue
            if self._notes.touched_by(entry, folder) or (entry.kind == USER and is_marked_private(entry.typed)):
                is_private = True
                yield _beside(entry, PRIVATE)
            elif entry.kind == USER and has_private_span(entry.typed):
                is_private = True
                yield _beside(entry, PRIVATE_SPAN)
            elif entry.kind == CALL:
                yield from (_beside(entry, READ, name) for name in self._notes.named_by(entry, folder))

    def reverted(self, transcript: Transcript, entries: Iterable[TranscriptEntry]) -> Iterator[TranscriptEntry]:
        """What the conversation's earlier files hold, and these entries say was taken back."""
        for entry in entries:
            if entry.kind == formats.REVERTED and entry.text.isdecimal():
                for path in self._relatives.earlier_files(transcript):
                    yield from relatives.entries_from_record(path, int(entry.text[:18]))

    def _with_relatives(self, transcript: Transcript, offset: int) -> Iterator[TranscriptEntry]:
        """Put in what subagents were shown, and what a parent hands down: its privacy, and which messages are its."""
        read_to: dict[str, int] = {}
        inherited: deque[tuple[str, str]] = deque()
        unnamed: list[tuple[float, str]] | None = None
        is_opening = offset == 0
        entry = TranscriptEntry(RESULT)
        for entry in transcript.entries(offset):
            if unnamed is None and (entry.at or entry.kind in _SAID):
                unnamed = _by_start(relatives.unnamed_subagents(transcript, entry.seconds))
            if entry.kind in _SAID and inherited and inherited.popleft() == (entry.kind, entry.text):
                yield entry._replace(is_copy=True)
                continue
            yield entry
            if entry.kind in _SAID:
                inherited.clear()
            elif entry.kind == formats.SUBAGENT:
                yield from _within(entry, self._relatives.subagent_entries(entry.text, transcript, read_to))
            while entry.kind == RESULT and unnamed and unnamed[-1][0] <= entry.seconds:
                yield from _within(entry, relatives.entries_in(unnamed.pop()[1]))
            parents = self._parents_of(transcript, entry, is_opening=is_opening)
            if self._hands_down_privacy(entry, parents, transcript.folder):
                yield _beside(entry, PRIVATE)
            if entry.kind == formats.PARENT and entry.host == "codex" and parents and is_opening and not inherited:
                inherited.extend((old.kind, old.text) for old in relatives.entries_in(parents[-1]) if old.kind in _SAID)
            is_opening &= entry.kind not in _SAID
        for _, path in unnamed or ():
            yield from _within(entry, relatives.entries_in(path))

    def _parents_of(self, transcript: Transcript, entry: TranscriptEntry, *, is_opening: bool) -> list[str]:
        if entry.kind == formats.PARENT:
            return self._relatives.files_of(entry.text, transcript.path)
        if entry.kind == formats.REVERTED:
            return self._relatives.earlier_files(transcript)
        if entry.kind == formats.COMPACTED and entry.key and is_opening:
            return relatives.sharing_a_record(transcript, entry)
        return []

    def _hands_down_privacy(self, entry: TranscriptEntry, parents: list[str], folder: str) -> bool:
        if entry.kind == formats.PARENT and self._is_known_private(entry.text):
            return True
        return any(self._is_private_file(path, folder) for path in parents)

    def _is_private_file(self, path: str, folder: str) -> bool:
        if path not in self._parents:
            self._parents[path] = False  # while it is being read, as two forks hold each other's records
            parent = Lines(path, os.path.splitext(os.path.basename(path))[0], folder)
            try:
                is_known = self._is_known_private(parent.conversation)
                self._parents[path] = is_known or marks_private(self.entries(parent, 0))
            except (OSError, RecursionError):  # what cannot be checked counts as private
                self._parents[path] = True
        return self._parents[path]


def marks_private(screened: Iterable[TranscriptEntry]) -> bool:
    return any(entry.kind in (PRIVATE, PRIVATE_SPAN) for entry in screened)


def _beside(entry: TranscriptEntry, kind: str, text: str = "") -> TranscriptEntry:
    return TranscriptEntry(kind, text, at=entry.at, host=entry.host, span=entry.span)


def _within(entry: TranscriptEntry, shown: Iterable[TranscriptEntry]) -> Iterator[TranscriptEntry]:
    """Give a subagent's calls and results the place of `entry`. They do not show that the turn is still under way."""
    for other in shown:
        if other.kind in (CALL, RESULT):
            yield _beside(entry, other.kind, other.text)._replace(is_copy=True)


def _by_start(paths: list[str]) -> list[tuple[float, str]]:
    """Each transcript with the time at which it began, the latest first."""
    starts = ((next((entry.seconds for entry in relatives.entries_in(path) if entry.at), 0.0), path) for path in paths)
    return sorted(starts, reverse=True)
