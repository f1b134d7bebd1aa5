"""What is noted beside the history: how far each transcript was read, and what was forgotten. Neither holds text."""

from __future__ import annotations

import json
import os
from typing import NamedTuple

from .. import files
from ..errors import StorageError
from ..lock import Lock
from ..store.coordinator import Coordinator
from .transcripts import parsed


class Bookmark(NamedTuple):
    """It only saves work. If the transcript or the notes are not as it says, reading starts again from the top."""

    offset: int = 0
    private: bool = False  # the turn that ends there was, and so is any more of it
    transcript: str = ""
    notes: str = ""


class Ledger:
    def __init__(self, store: Coordinator) -> None:
        self._config = store.config
        self._state = store.state
        self._bookmarks = os.path.join(store.config.home, "bookmarks")
        self._forgotten = os.path.join(store.state.folder, "forgotten")

    def lock(self) -> Lock:
        """Held from reading a bookmark to saving it, and all through a forgetting."""
        self._config.make_home()
        return Lock(os.path.join(self._config.home, "history.lock"), self._config.lock_timeout)

    def bookmark(self, key: str) -> Bookmark:
        try:
            with open(os.path.join(self._bookmarks, key), "rb") as file:
                saved = Bookmark(**json.load(file))
        except (OSError, ValueError, TypeError, RecursionError):
            return Bookmark()
        return saved if type(saved.offset) is int and 0 < saved.offset < 2**53 else Bookmark()

    def save_bookmark(self, key: str, bookmark: Bookmark) -> None:
        files.make_private_folder(self._bookmarks)
        with open(os.path.join(self._bookmarks, key), "w", encoding="ascii") as file:
            json.dump(bookmark._asdict(), file)

    def forgotten(self, key: str) -> dict[int, list[str]]:
        """The marks of a conversation's forgotten messages, by the number of the part that held them."""
        try:
            with open(path := os.path.join(self._forgotten, key), "rb") as file:
                saved = parsed(file.read())
        except FileNotFoundError:
            return {}
        if saved is None or not all(number.isdecimal() and isinstance(saved[number], str) for number in saved):
            self._state.check_format()
            raise StorageError(f"{path} is damaged. Delete it, and what was forgotten of that conversation may return.")
        return {int(number): marks.split() for number, marks in saved.items()}

    def add_forgotten(self, key: str, parts: dict[int, list[str]]) -> None:
        saved = {number: " ".join(marks) for number, marks in (self.forgotten(key) | parts).items()}
        files.make_private_folder(self._forgotten)
        files.write_private(os.path.join(self._forgotten, key), json.dumps(saved).encode())
