"""A conversation as a host keeps it: in a file of lines, in one JSON document, or in a database."""

from __future__ import annotations

import io
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import BinaryIO

from secondbrain.core.decoding import decode, find_mark
from secondbrain.core.hashing import content_hash

from .formats import AGENT, RESULT, USER, Record, TranscriptEntry, object_at, objects_in, parsed, text_at, words_of
from .readers import TranscriptReader

_SAMPLE_BYTES = 1024
_HEAD_LINES = 200


class Transcript(ABC):
    """`conversation` and `folder` are empty while they are not known."""

    deletes_on_rewind = False  # so a message that it no longer holds was taken back

    def __init__(self, path: str, conversation: str = "", folder: str = "") -> None:
        self.path = path
        self.conversation = conversation
        self.folder = folder
        self.damaged_lines = 0  # among those that were read

    @abstractmethod
    def entries(self, offset: int) -> Iterator[TranscriptEntry]:
        """Raises OSError or ValueError if the transcript cannot be read."""

    @abstractmethod
    def fingerprint(self, offset: int) -> str:
        """Something that changes if `offset` no longer means the same place."""

    @abstractmethod
    def extent(self) -> int:
        """The offset that reading the whole file would reach now."""

    def _learn(self, record: Record) -> None:
        """Take the conversation's id and folder from a record that names them."""
        meta = object_at(record, "payload") if record.get("type") == "session_meta" else object_at(record, "info")
        if record.get("kind") == "subagent" or "subagent" in object_at(meta, "source") or meta.get("parentID"):
            raise NotAConversationError
        self.conversation = self.conversation or text_at(meta, "id") or text_at(record, "sessionId")
        self.folder = self.folder or text_at(meta, "cwd", "directory") or text_at(record, "cwd")


class NotAConversationError(Exception):
    """The file is no transcript, or is one of an agent talking to its helper."""


class Lines(Transcript):
    """A record on each line. An offset counts bytes."""

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        """No host writes UTF-16, but PowerShell does when it copies a file's text. Offsets then count it as UTF-8."""
        with open(self.path, "rb") as file:
            is_wide = find_mark(file.read(4))[1] not in ("", "utf-8")
            file.seek(0)
            yield io.BytesIO(decode(file.read(), errors="replace").encode()) if is_wide else file

    def identify(self) -> None:
        stem = os.path.splitext(os.path.basename(self.path))[0]
        if re.fullmatch(r"[0-9a-f]{8}-[0-9a-f-]{27}", stem):  # a fork begins with records that name its parent
            self.conversation = stem
        with self._opened() as file:
            for line in islice(file, _HEAD_LINES):
                self._learn(record := parsed(line) or {})
                is_said = any(entry.kind in (USER, AGENT) for entry in TranscriptReader().entries_of(record))
                if (self.conversation and self.folder) or is_said:
                    break
        self.conversation = self.conversation or stem

    def entries(self, offset: int) -> Iterator[TranscriptEntry]:
        reader = TranscriptReader()
        with self._opened() as file:
            file.seek(offset)
            for line in file:
                span = (offset, offset := offset + len(line))
                if (record := parsed(line)) is not None:
                    for entry in reader.entries_of(record):
                        yield entry._replace(span=span)
                elif line.endswith(b"\n"):  # damaged, but it may still show that the turn was private
                    self.damaged_lines += not line.isspace()
                    yield TranscriptEntry(RESULT, line.decode(errors="replace"), span=span)

    def extent(self) -> int:
        with self._opened() as file:
            return file.seek(0, os.SEEK_END)

    def fingerprint(self, offset: int) -> str:
        size = min(offset, _SAMPLE_BYTES)
        with self._opened() as file:
            head = file.read(size)
            file.seek(offset - size)
            return content_hash(head + file.read(size))


class Whole(Transcript):
    """One document with a list of messages. An offset counts messages."""

    def __init__(self, path: str, document: Record) -> None:
        super().__init__(path)
        self._learn(document)
        self.conversation = self.conversation or os.path.basename(path).partition(".")[0]
        self._messages = objects_in(document["messages"])

    def entries(self, offset: int) -> Iterator[TranscriptEntry]:
        reader = TranscriptReader()
        for number, message in enumerate(self._messages[offset:], offset):
            for entry in reader.entries_of(message):
                yield entry._replace(span=(number, number + 1))

    def extent(self) -> int:
        return len(self._messages)

    def fingerprint(self, offset: int) -> str:
        """Its host writes it anew each time, and may change any message."""
        shapes = [
            (text_at(message, "id"), len(words_of(message.get("content")))) for message in self._messages[:offset]
        ]
        return content_hash(ascii(shapes).encode())


def in_file(path: str, conversation: str = "") -> Transcript:
    """The transcript at `path`. If the `conversation` is given, a file of lines is not searched for it."""
    if not os.path.isfile(path):
        raise NotAConversationError
    if not path.lower().endswith(".jsonl"):
        with open(path, "rb") as file:
            document = parsed(file.read())
        if document and isinstance(document.get("messages"), list):
            whole = Whole(path, document)
            whole.conversation = conversation or whole.conversation
            return whole
    lines = Lines(path, conversation)
    if not conversation:
        lines.identify()
    return lines
