"""What one conversation has been given already, so that nothing is given twice."""

from __future__ import annotations

import os
import time
from binascii import crc32
from collections.abc import Iterable

from secondbrain.agents.history.memory_block import conversation_key
from secondbrain.core import files

STARTED, BRIEFED, COMPACTED = "started", "briefed", "compacted"
_KEPT_SECONDS = 30 * 24 * 3600


def key_of(*parts: str) -> str:
    """The record names no note."""
    return f"{crc32(' '.join(parts).encode()):08x}"


class Offered:
    """A host that gives no conversation id gets no record, and so may be offered a note again."""

    def __init__(self, home: str, conversation: str) -> None:
        self._folder = os.path.join(home, "offered")
        self._path = os.path.join(self._folder, conversation_key(conversation)) if conversation else None
        try:
            with open(self._path or os.devnull, encoding="ascii", errors="replace") as file:
                self.keys = set(file.read().split())
        except OSError:
            self.keys = set()

    def add(self, keys: Iterable[str], *, afresh: bool = False) -> None:
        new = set(keys)
        self.keys = new if afresh else self.keys | new
        if self._path and (new or afresh):
            try:
                files.make_private_folder(self._folder)
                with open(self._path, "w" if afresh else "a", encoding="ascii") as file:
                    file.write("".join(f"{key}\n" for key in new))
            except OSError:  # in a sandbox, a repeat is better than no recall
                return

    def drop_old_records(self) -> None:
        try:
            for name in os.listdir(self._folder):
                if time.time() - os.path.getmtime(path := os.path.join(self._folder, name)) > _KEPT_SECONDS:
                    os.remove(path)
        except OSError:  # none yet, or another conversation is tidying too
            return
