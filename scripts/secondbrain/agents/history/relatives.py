"""Find the other transcripts that bear on a conversation: its subagents', its parent's, and its own earlier files."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator
from glob import escape, glob

from .formats import CALL, RESULT, SUBAGENT, TranscriptEntry, parsed
from .readers import TranscriptReader
from .transcripts import Lines, NotAConversationError, Transcript, Whole

_CODEX_FOLDERS = ("sessions", "archived_sessions")
_CODEX_PREFIX = len("rollout-2026-05-28T20-26-40-")


class Relatives:
    """A relative that is gone or cannot be read is passed over."""

    def __init__(self) -> None:
        self._rollouts: dict[str, dict[str, list[str]]] = {}  # by Codex's home, then by thread

    def files_of(self, conversation: str, beside: str) -> list[str]:
        """The files of a conversation of Claude Code or Codex, oldest first. `beside` is one of the same host."""
        folder, name = os.path.split(beside)
        if name.startswith("rollout-"):
            return self._rollouts_near(folder).get(conversation, [])
        path = os.path.join(folder, f"{conversation}.jsonl")
        return [path] if os.path.basename(conversation) == conversation and os.path.isfile(path) else []

    def _rollouts_near(self, folder: str) -> dict[str, list[str]]:
        names = folder.split(os.sep)
        homes = [os.sep.join(names[:depth]) for depth, name in enumerate(names) if name in _CODEX_FOLDERS]
        roots = [os.path.join(homes[-1], name) for name in _CODEX_FOLDERS] if homes else [folder]
        if roots[0] not in self._rollouts:
            threads = self._rollouts.setdefault(roots[0], {})
            paths = (path for root in roots for path in glob(f"{escape(root)}/**/rollout-*.jsonl", recursive=True))
            for path in sorted(paths, key=_rollout_order):
                thread = os.path.basename(path)[_CODEX_PREFIX:].removesuffix(".jsonl").partition("_")[0]
                threads.setdefault(thread, []).append(path)
        return self._rollouts[roots[0]]

    def earlier_files(self, transcript: Transcript) -> list[str]:
        """Codex goes on in a new file each time that a conversation is reverted."""
        own = _rollout_order(transcript.path)
        return [path for path in self.files_of(transcript.conversation, transcript.path) if _rollout_order(path) < own]

    def subagent_entries(
        self, subagent: str, transcript: Transcript, offsets: dict[str, int]
    ) -> Iterator[TranscriptEntry]:
        """What a subagent, and any that it started, called and was shown. `offsets` says how far each was read."""
        folder = os.path.join(os.path.splitext(transcript.path)[0], "subagents")
        is_codex = os.path.basename(transcript.path).startswith("rollout-")
        waiting, seen = [subagent], {subagent, transcript.conversation}
        while waiting:
            name = waiting.pop()
            paths = (
                self.files_of(name, transcript.path) if is_codex else self.files_of(f"agent-{name}", folder + os.sep)
            )
            for path in paths:
                for entry in entries_in(path, offsets.get(path, 0)):
                    offsets[path] = entry.span[1]
                    if entry.kind in (CALL, RESULT):
                        yield entry
                    elif entry.kind == SUBAGENT and entry.text not in seen:
                        seen.add(entry.text)
                        waiting.append(entry.text)


def _rollout_order(path: str) -> str:
    """A name ends in the id of the thread, and after a revert in a second id that grows with time."""
    return os.path.basename(path)[_CODEX_PREFIX:].removesuffix(".jsonl")


def entries_in(path: str, offset: int = 0) -> Iterator[TranscriptEntry]:
    try:
        if path.endswith(".jsonl"):
            yield from Lines(path).entries(offset)
        else:
            with open(path, "rb") as file:
                document = parsed(file.read()) or {}
            yield from Whole(path, {"messages": document.get("messages")}).entries(offset)
    except (OSError, NotAConversationError):
        return


def unnamed_subagents(transcript: Transcript, since: float) -> list[str]:
    """The transcripts of subagents that changed lately, in a host whose records do not name them.

    Gemini CLI, Cline and Claude Code's workflows keep them in a folder of the conversation's.
    """
    folder, name = os.path.split(transcript.path)
    if name == f"{os.path.basename(folder)}.messages.json":
        pattern = f"{escape(folder)}/*.messages.json"
    elif os.path.basename(folder) == "chats":
        pattern = f"{escape(os.path.join(folder, transcript.conversation))}/**/*.json*"
    else:
        pattern = f"{escape(os.path.splitext(transcript.path)[0])}/subagents/*/**/*.jsonl"
    if "\0" in pattern:
        return []
    paths = (path for path in glob(pattern, recursive=True) if os.path.basename(path) != name)
    return [path for path in paths if _modified(path) >= since]


def _modified(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return -1.0


def sharing_a_record(transcript: Transcript, record: TranscriptEntry) -> list[str]:
    """The other transcripts in the folder that hold this record. A fork of Claude Code's does not name its parent."""
    folder, own = os.path.split(transcript.path)
    paths = (path for path in glob(f"{escape(folder)}/*.jsonl") if os.path.basename(path) != own)
    return [path for path in paths if _modified(path) >= record.seconds and _holds(path, record.key)]


def _holds(path: str, text: str) -> bool:
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return data.find(f'"{text}"'.encode(errors="replace")) >= 0
    except (OSError, ValueError):  # the latter for an empty file
        return False


def entries_from_record(path: str, number: int) -> Iterator[TranscriptEntry]:
    """The entries of a file of Codex's, from the record with this number on."""
    reader = TranscriptReader()
    try:
        with open(path, "rb") as file:
            for record in filter(None, map(parsed, file)):
                if isinstance(ordinal := record.get("ordinal"), int) and ordinal >= number:
                    yield from reader.entries_of(record)
    except OSError:
        return
