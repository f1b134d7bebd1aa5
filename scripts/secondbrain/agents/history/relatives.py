"""Find the other transcripts that bear on a conversation: its subagents', its parent's, and its own earlier files."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterator
from glob import escape, glob

from . import compressed
from .formats import CALL, RESULT, SUBAGENT, TranscriptEntry, parse_json_object
from .readers import TranscriptReader
from .transcripts import JsonLinesTranscript, JsonTranscript, NotAConversationError, Transcript, is_json_lines

_CODEX_FOLDERS = ("sessions", "archived_sessions")
_CODEX_PREFIX = len("rollout-2026-05-28T20-26-40-")


class Relatives:
    """Finds the transcripts related to a conversation. A file that is gone or cannot be read is skipped."""

    def __init__(self) -> None:
        self._rollouts: dict[str, dict[str, list[str]]] = {}  # by Codex's home, then by thread

    def find_files(self, conversation: str, beside: str) -> list[str]:
        """List the files of a Claude Code or Codex conversation, oldest first.

        `beside` is any file of the same host.
        """
        folder, name = os.path.split(beside)
        if name.startswith("rollout-"):
            return self._find_rollouts(folder).get(conversation, [])
        path = os.path.join(folder, f"{conversation}.jsonl")
        return [path] if os.path.basename(conversation) == conversation and os.path.isfile(path) else []

    def _find_rollouts(self, folder: str) -> dict[str, list[str]]:
        names = folder.split(os.sep)
        homes = [os.sep.join(names[:depth]) for depth, name in enumerate(names) if name in _CODEX_FOLDERS]
        roots = [os.path.join(homes[-1], name) for name in _CODEX_FOLDERS] if homes else [folder]
        if roots[0] not in self._rollouts:
            threads = self._rollouts.setdefault(roots[0], {})
            paths = (path for root in roots for path in glob(f"{escape(root)}/**/rollout-*.jsonl*", recursive=True))
            for path in sorted(compressed.drop_replaced(filter(is_json_lines, paths)), key=_get_rollout_order):
                threads.setdefault(_get_rollout_order(path).partition("_")[0], []).append(path)
        return self._rollouts[roots[0]]

    def find_earlier_files(self, transcript: Transcript) -> list[str]:
        """List a conversation's earlier files. Codex starts a new file each time that a conversation is reverted."""
        own = _get_rollout_order(transcript.path)
        return [
            path for path in self.find_files(transcript.conversation, transcript.path) if _get_rollout_order(path) < own
        ]

    def read_subagent(
        self, subagent: str, transcript: Transcript, offsets: dict[str, int]
    ) -> Iterator[TranscriptEntry]:
        """Yield the calls and results of a subagent and of any that it started.

        `offsets` tracks how far each was read.
        """
        folder = os.path.join(os.path.splitext(transcript.path)[0], "subagents")
        is_codex = os.path.basename(transcript.path).startswith("rollout-")
        waiting, seen = [subagent], {subagent, transcript.conversation}
        while waiting:
            name = waiting.pop()
            paths = (
                self.find_files(name, transcript.path)
                if is_codex
                else self.find_files(f"agent-{name}", folder + os.sep)
            )
            for path in paths:
                for entry in read_file(path, offsets.get(path, 0)):
                    offsets[path] = entry.span[1]
                    if entry.kind in (CALL, RESULT):
                        yield entry
                    elif entry.kind == SUBAGENT and entry.text not in seen:
                        seen.add(entry.text)
                        waiting.append(entry.text)


def _get_rollout_order(path: str) -> str:
    """Return the sort key of a Codex file: the thread's id, and after a revert a second id that grows with time."""
    return os.path.basename(compressed.strip_suffix(path))[_CODEX_PREFIX:].removesuffix(".jsonl")


def read_file(path: str, offset: int = 0) -> Iterator[TranscriptEntry]:
    """Yield the entries of a transcript, or none if it cannot be read."""
    try:
        if is_json_lines(path):
            yield from JsonLinesTranscript(path).entries(offset)
        else:
            with open(path, "rb") as file:
                document = parse_json_object(file.read()) or {}
            yield from JsonTranscript(path, {"messages": document.get("messages")}).entries(offset)
    except (OSError, NotAConversationError):
        return


def find_unnamed_subagents(transcript: Transcript, since: float) -> list[str]:
    """List the subagents' transcripts that changed since a time, for hosts whose records do not name them.

    Gemini CLI, Cline and Claude Code's workflows keep them in a folder that belongs to the conversation.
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
    return [path for path in paths if _read_mtime(path) >= since]


def _read_mtime(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return -1.0


def find_files_with_record(transcript: Transcript, record: TranscriptEntry) -> list[str]:
    """List the other transcripts in the folder that have this record. A Claude Code fork does not name its parent."""
    folder, own = os.path.split(transcript.path)
    paths = (path for path in glob(f"{escape(folder)}/*.jsonl") if os.path.basename(path) != own)
    return [path for path in paths if _read_mtime(path) >= record.seconds and _has_string(path, record.key)]


def _has_string(path: str, text: str) -> bool:
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return data.find(f'"{text}"'.encode(errors="replace")) >= 0
    except (OSError, ValueError):  # the latter for an empty file
        return False


def read_from_record(path: str, number: int) -> Iterator[TranscriptEntry]:
    """Yield the entries of a Codex file, from the record with this number on."""
    reader = TranscriptReader()
    try:
        with JsonLinesTranscript(path).open() as file:
            for record in filter(None, map(parse_json_object, file)):
                if isinstance(ordinal := record.get("ordinal"), int) and ordinal >= number:
                    yield from reader.read_record(record)
    except OSError:
        return
