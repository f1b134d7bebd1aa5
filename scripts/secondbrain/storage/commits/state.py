"""The folder in a Bundle that holds its lock, its journal and its undo records."""

from __future__ import annotations

import os
from collections.abc import Callable

from secondbrain.core import files
from secondbrain.core.errors import RefusedError, later_format_error
from secondbrain.core.lock import Lock
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.folder import Bundle, is_link

JOURNAL = "journal"
STAGED = "staged-"
PURGE = ".purge"
UNUSABLE = ".unusable"
_FORMAT = 1


class Owner(NamedTuple):
    """Whoever asks for a write, and so may undo it without naming it."""

    actor: str
    session: str  # tells apart those who share an actor, such as two conversations in one host
    inherits: bool  # it takes every session's writes for its own, as `brain undo` does those of `brain add`


def is_person(actor: str) -> bool:
    """Whether an actor is a person or a person's own program, and not an agent."""
    return actor.startswith(("human:", "process:"))


class State:
    def __init__(self, bundle: Bundle) -> None:
        self.keys = bundle.keys
        # For a caller without private notes: the files that they may not see, whose commits are kept from them too.
        self.withheld: Callable[[], set[str]] | None = None
        self.folder = bundle.full(layout.STATE)
        self.journal = os.path.join(self.folder, JOURNAL)
        self.records = os.path.join(self.folder, "undo")
        self._lock = os.path.join(self.folder, "lock")
        self.pulled = os.path.join(self.folder, "pulled")
        self.purged = os.path.join(self.folder, "purged")
        self.sync_lock = os.path.join(self.folder, "sync.lock")
        self.sync_running = os.path.join(self.folder, "sync.running")
        self.last_sync = os.path.join(self.folder, "last-sync")
        self.not_last = os.path.join(self.folder, "not-last")

    def _names(self, folder: str) -> list[str]:
        try:
            return [] if is_link(self.folder) or is_link(folder) else os.listdir(folder)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return []

    @property
    def exists(self) -> bool:
        return os.path.exists(self._lock)

    def check_format(self) -> None:
        """A release that keeps here what this one would misread says so with a higher number in the file `format`."""
        try:
            with open(os.path.join(self.folder, "format"), "rb") as file:
                number = file.read(20).strip()
        except (FileNotFoundError, NotADirectoryError):
            return
        if number.isdigit() and int(number) > _FORMAT:
            raise later_format_error(self.folder)

    def create(self) -> None:
        """Every write begins here."""
        self.check_format()
        for folder in (self.folder, self.records):
            if is_link(folder):
                raise RefusedError(f"{folder} is a symbolic link, and no write follows one. Remove it.")
            if not os.path.isdir(folder):
                os.makedirs(folder, 0o700, exist_ok=True)
                files.flush_folder(os.path.dirname(folder))
        ignore = os.path.join(self.folder, ".gitignore")
        if not is_link(ignore) and not (os.path.exists(ignore) and os.path.getsize(ignore)):
            with open(ignore, "wb") as file:
                file.write(b"*\n")

    def lock(self, wait: float) -> Lock:
        return Lock(self._lock, wait)

    def lock_if_there(self, wait: float) -> Lock:
        """The same lock for a reader, who must not create it."""
        usable = os.access(self._lock, os.W_OK) and not is_link(self.folder) and not is_link(self._lock)
        return Lock(self._lock if usable else None, wait)

    def leftovers(self) -> list[str]:
        """The files of a commit that is under way, or was interrupted."""
        return [name for name in self._names(self.folder) if name == JOURNAL or name.startswith(STAGED)]

    def staged(self, name: int | str) -> str:
        return os.path.join(self.folder, f"{STAGED}{name}.tmp")

    def note_pulled(self, commit: str) -> None:
        """Tell sync, whatever happens next, that the files now hold all of this git commit."""
        files.write_private(self.pulled, commit.encode())

    def read_pulled(self) -> str | None:
        try:
            with open(self.pulled, "rb") as file:
                commit = file.read(64)
            return commit.decode() if commit.isalnum() else None
        except FileNotFoundError:
            return None

    def record_names(self) -> list[str]:
        """The finished commits, the oldest first. Each is `<serial>-<id>`, and PURGE if an index must scrub."""
        return sorted(name for name in self._names(self.records) if name[:9].isdecimal() and name[9:10] == "-")

    def receipt(self) -> dict[str, str]:
        """What an index that has seen every commit records."""
        names = self.record_names()
        purges = [name for name in names if name.endswith(PURGE)]
        return {"commit": "".join(names[-1:]), "purge": "".join(purges[-1:]), "key": self.keys.stamp}
