"""Store what the gate remembers on this device: which files the user has allowed, and which were private.

Both are sets of hashes, called marks. They reveal no names, and are kept in the home, where no remote reaches them.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import BinaryIO

from secondbrain.core import files
from secondbrain.core.config import Config
from secondbrain.core.errors import BusyError
from secondbrain.core.lock import Lock
from secondbrain.core.paths import fold, without_suffix

from .attachments import is_regular
from .folder import Bundle

ALLOWED, PRIVATE_FILES, PUBLIC_TRASH, SCANNED = "allowed", "private-files", "public-trash", "scanned"
_NOTE = "note"


def mark_of(*parts: str) -> str:
    """Hash these strings into one mark."""
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()[:32]


def make_marks(bundle: Bundle, path: str, findings: Iterable[str]) -> frozenset[str]:
    """Return the marks that allowing a file records, one for each thing that was found in it."""
    return frozenset(mark_of(bundle.root, path, finding) for finding in findings)


def hash_content(stream: BinaryIO) -> str:
    """Return the mark of a file's content: its size and hash."""
    digest = hashlib.sha256()
    stream.seek(0)
    while piece := stream.read(2**20):
        digest.update(piece)
    return f"{stream.tell()}:{digest.hexdigest()[:32]}"


class MarkFile:
    """A set of marks, stored one to a line in a file in the home."""

    def __init__(self, config: Config, name: str) -> None:
        self._config = config
        self._path = os.path.join(config.home, name)

    def _read(self) -> set[str]:
        try:
            with open(self._path, encoding="ascii", errors="replace") as file:
                return set(file.read().split())
        except (FileNotFoundError, NotADirectoryError):
            return set()

    @cached_property
    def marks(self) -> set[str]:
        return self._read()

    def add(self, marks: Iterable[str]) -> None:
        if new := set(marks) - self.marks:
            self._config.make_home()
            with self._lock(), open(self._path, "a", encoding="ascii", opener=partial(os.open, mode=0o600)) as file:
                file.writelines(f"\n{mark}" for mark in sorted(new))  # a line that a crash cut short spoils no other
            self.marks |= new

    def remove(self, marks: Iterable[str]) -> None:
        if old := self.marks.intersection(marks):
            with self._lock():
                self.marks = self._read() - old
                files.write_private(self._path, "\n".join(sorted(self.marks)).encode())

    def _lock(self) -> Lock:
        return Lock(f"{self._config.path}.lock", wait=10)


class FormerlyPrivate:
    """Remembers the files that a private note has used, by path and by content, so that a rename does not free one."""

    def __init__(self, bundle: Bundle, config: Config) -> None:
        self._bundle = bundle
        self._file = MarkFile(config, PRIVATE_FILES)

    @cached_property
    def _prefixes(self) -> set[str]:
        """The prefixes of the stored marks. Each is a file's size, or the word for a note."""
        return {mark.partition(":")[0] for mark in self._file.marks}

    def includes(self, path: str) -> bool:
        """Check whether the path or the content of this file is remembered as private."""
        return bool(self._file.marks) and (self._hash_path(path) in self._file.marks or self.includes_content(path))

    def includes_content(self, path: str) -> bool:
        return self._has_known_size(path) and not self._file.marks.isdisjoint(self._hash_file(path))

    def remember(self, paths: Iterable[str]) -> None:
        """Record these files as private, by path and by content."""
        new = [path for path in paths if not (self._hash_path(path) in self._file.marks and self._has_known_size(path))]
        self._save(added=self._make_marks(new))

    def remember_content(self, path: str) -> None:
        self._save(added=self._hash_file(path))

    def remember_notes(self, paths: Iterable[str]) -> None:
        """Keep these notes' paths private after they are deleted or renamed, as a plugin may still list them."""
        self._save(added=[self._hash_note_path(fold(without_suffix(path))) for path in paths])

    @property
    def has_notes(self) -> bool:
        return _NOTE in self._prefixes

    def includes_note(self, key: str) -> bool:
        """Check whether a private note was at `key`, which is a folded path without its suffix."""
        return self._hash_note_path(key) in self._file.marks

    def _hash_note_path(self, key: str) -> str:
        return f"{_NOTE}:{mark_of(self._bundle.root, key)}"

    def forget(self, paths: Iterable[str]) -> None:
        """Drop the record of these files, now that they are public."""
        self._save(removed=self._make_marks([path for path in paths if self._hash_path(path) in self._file.marks]))

    def _save(self, added: Iterable[str] = (), removed: Iterable[str] = ()) -> None:
        with suppress(OSError, BusyError):  # a home that cannot be written, as in a sandbox, must not stop a write
            self._file.add(added)
            self._file.remove(removed)

    def _make_marks(self, paths: list[str]) -> list[str]:
        return [mark for path in paths for mark in (self._hash_path(path), *self._hash_file(path))]

    def _hash_path(self, path: str) -> str:
        return mark_of(self._bundle.root, path)

    def _has_known_size(self, path: str) -> bool:
        with suppress(OSError):
            return str(os.lstat(self._bundle.full(path)).st_size) in self._prefixes
        return False

    def _hash_file(self, path: str) -> list[str]:
        """Return a list with the mark of a file's content, or with none if the file is empty or cannot be read."""
        file = self._bundle.full(path)
        with suppress(OSError):
            if is_regular(self._bundle, path) and os.path.getsize(file):
                with open(file, "rb") as stream:
                    return [hash_content(stream)]
        return []
