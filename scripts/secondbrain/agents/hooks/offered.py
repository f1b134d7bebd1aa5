"""Record what each conversation has been given, so that nothing is recalled twice."""

from __future__ import annotations

import os
import time
from binascii import crc32
from collections.abc import Iterable

from secondbrain.agents.history.conversation_key import conversation_key
from secondbrain.core import files

STARTED, BRIEFED, COMPACTED = "started", "briefed", "compacted"
_KEPT_SECONDS = 30 * 24 * 3600


def make_key(*parts: str) -> str:
    """Hash a passage's path and version, so that the record names no note."""
    return f"{crc32(' '.join(parts).encode()):08x}"


class Offered:
    """The keys of the passages that one conversation was given, and its flags, such as BRIEFED.

    Without a conversation id nothing is stored, so a note may be offered again.
    """

    def __init__(self, home: str, conversation: str) -> None:
        self._folder = os.path.join(home, "offered")
        self._path = os.path.join(self._folder, conversation_key(conversation)) if conversation else None
        try:
            with open(self._path or os.devnull, encoding="ascii", errors="replace") as file:
                self.keys = set(file.read().split())
        except OSError:
            self.keys = set()

    def add(self, keys: Iterable[str], *, replace_all: bool = False) -> None:
        """Record these keys. With `replace_all`, they replace all earlier ones."""
        new = set(keys)
        self.keys = new if replace_all else self.keys | new
        if self._path and (new or replace_all):
            try:
                files.make_private_folder(self._folder)
                with open(self._path, "w" if replace_all else "a", encoding="ascii") as file:
                    file.write("".join(f"{key}\n" for key in new))
            except OSError:  # in a sandbox, a repeat is better than no recall
                return

    def drop_old_records(self) -> None:
        try:
            for name in os.listdir(self._folder):
                path = os.path.join(self._folder, name)
                if time.time() - os.path.getmtime(path) > _KEPT_SECONDS:
                    os.remove(path)
        except OSError:  # none yet, or another conversation is tidying too
            return
