"""Listing and reading a Bundle. Nothing here writes, and nothing follows a symbolic link."""

from __future__ import annotations

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from secondbrain.core import files, limits
from secondbrain.core.advice import advise
from secondbrain.core.errors import BrainError, InvalidError, LimitError, NotFoundError, RefusedError, storage_error
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import NOTE_SUFFIXES, join

from . import layout
from .conventions import Conventions
from .key_file import NO_PACKAGE, Keys

if TYPE_CHECKING:
    from secondbrain.storage.okf.document import Document

_WINDOWS = sys.platform == "win32"
_READ = os.O_RDONLY | files.BINARY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_SETTLE_SECONDS = 2  # the coarsest clock that a file system keeps
_LINK = "is a symbolic link, which is not followed; put the file itself in the Bundle"


class Listing(NamedTuple):
    stamps: dict[str, int]  # of each file that may be a note, by name
    folders: list[str]  # paths


class ParsedFile(NamedTuple):
    """A file as the index takes it. With no document, `problem` says why."""

    path: str
    stamp: int
    document: Document | None
    problem: str
    unnamed: bool = False  # it is no note, but looks private


def stamp_of(status: os.stat_result) -> int:
    """A positive number that changes when the file does, or when a moved folder brings another file to its path."""
    if _WINDOWS:  # there, ctime is only the time of creation, and a listing gives no inode
        return abs(hash((status.st_size, status.st_mtime_ns))) or 1
    return abs(hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))) or 1


def _settled_stamp(status: os.stat_result, seconds: float) -> int:
    """The stamp, or its negative while a second change could still hide within the same tick of the clock."""
    changed = status.st_mtime if _WINDOWS else status.st_ctime
    return -stamp_of(status) if abs(time.time() - changed) < seconds else stamp_of(status)


def is_link(path: str) -> bool:
    """Whether `path` is a symbolic link or, on Windows, a junction."""
    try:
        status = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == 0xA0000003


class Bundle:
    """A path here names a file. That of an encrypted note is its envelope's."""

    def __init__(self, root: str, keys: Keys) -> None:
        self.root = root
        self.keys = keys
        self.conventions = Conventions()  # the projection reads them anew for each operation
        self._prefix = os.path.join(root, "")

    def full(self, path: str) -> str:
        return self._prefix + path

    def list(self, folder: str) -> Listing:
        """Raises OSError for a folder that cannot be read."""
        stamps, folders = {}, []
        # Through a descriptor, each stat looks up one name and not the whole path.
        descriptor = None if _WINDOWS else os.open(self.full(folder), os.O_RDONLY)
        try:
            with os.scandir(self.full(folder) if descriptor is None else descriptor) as entries:
                for entry in entries:
                    name = entry.name
                    if entry.is_dir(follow_symlinks=False) and not (_WINDOWS and is_link(entry.path)):
                        if layout.is_walked(folder, name):
                            folders.append(join(folder, name))
                    elif name[0] != "." and (name[-3:] == ".md" or _may_hold_notes(entry)):
                        try:
                            stamps[name] = stamp_of(entry.stat(follow_symlinks=False))
                        except FileNotFoundError:
                            continue
        finally:
            if descriptor is not None:
                os.close(descriptor)
        return Listing(stamps, folders)

    def every_file(self, enters: Callable[[str], bool]) -> Iterator[str]:
        """The path of each file, note or not. `enters` is asked of each folder's name."""
        for place, below, names in os.walk(self.root):
            folder = place[len(self._prefix) :].replace(os.sep, "/")
            paths = {name: join(folder, name) for name in filter(enters, below)}
            below[:] = [
                name for name, path in paths.items() if not (layout.is_too_deep(path) or is_link(self.full(path)))
            ]
            yield from (join(folder, name) for name in names)

    def stamp(self, path: str) -> int | None:
        try:
            return stamp_of(os.lstat(self.full(path)))
        except OSError:
            return None

    def modified(self, path: str) -> float | None:
        try:
            return os.lstat(self.full(path)).st_mtime
        except OSError:
            return None

    def folder_stamp(self, folder: str) -> int:
        """Like a file's stamp. Where the clock is fine it settles soon, or steady writing would never let it."""
        status = os.lstat(self.full(folder))
        return _settled_stamp(status, 0.02 if status.st_mtime_ns % 10**7 else _SETTLE_SECONDS)

    def _open(self, path: str) -> tuple[bytes, os.stat_result]:
        """A file's bytes, or one more than an envelope may have."""
        descriptor = _open_for_reading(self.full(path))
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise InvalidError("is not a regular file; move it out of the Bundle")
            data = os.read(descriptor, min(status.st_size, limits.ENVELOPE_BYTES) + 1)
            while len(data) < min(status.st_size, limits.ENVELOPE_BYTES + 1) and (more := os.read(descriptor, 2**20)):
                data += more
            return data, status
        finally:
            os.close(descriptor)

    def reading(self, path: str) -> ParsedFile | None:
        """The file now, or None if it is gone. A bad file is a problem to report, never an error."""
        from secondbrain.storage.okf.privacy import is_in_private_folder, looks_private

        from .sealed import opened

        data = b""
        try:
            if _WINDOWS and is_link(self.full(path)):
                raise InvalidError(_LINK)
            data, status = self._open(path)
            stamp = _settled_stamp(status, _SETTLE_SECONDS)  # as of the read, however long the parsing takes
            document = opened(self.keys, path, data, status.st_mtime)
            document.daily_day = self.conventions.day_of(document.path)
            return ParsedFile(path, stamp, document, document.problem)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (InvalidError, LimitError) as error:
            problem, again = str(error), NO_PACKAGE in str(error)
        except OSError as error:
            again = not is_link(self.full(path))  # the cause may pass with no change to the file
            problem = _why_unread(error) if again else _LINK
        try:
            status = os.lstat(self.full(path))
        except OSError:
            return None
        if stat.S_ISDIR(status.st_mode) and not is_link(self.full(path)):
            return None
        stamp = -stamp_of(status) if again else _settled_stamp(status, _SETTLE_SECONDS)
        is_private = is_in_private_folder(path) or looks_private(data)
        return ParsedFile(path, stamp, None, problem, is_private and not problem.startswith(layout.LOCKED))

    def fingerprint(self, path: str) -> tuple[int, str] | None:
        """The stamp and hash of a file, without the cost of reading it as a note. None if it cannot be read."""
        from secondbrain.core.hashing import content_hash

        try:
            data, status = self._open(path)
        except (OSError, InvalidError):
            return None
        return _settled_stamp(status, _SETTLE_SECONDS), content_hash(data)

    def document(self, path: str) -> Document:
        reading = self.reading(path)
        if reading is None:
            raise NotFoundError(f"{path} is no longer there. Find it again with: {advise('search')}")
        if reading.document is None:
            raise InvalidError(f"{path} {reading.problem}.")
        return reading.document

    def bytes_at(self, path: str) -> bytes | None:
        """What a write would replace, or None if nothing is there."""
        try:
            with open(_open_for_reading(self.full(path)), "rb") as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def check_writable(self, path: str, *, replaces: bool) -> None:
        """Refuse a path that leads out of the Bundle, or where the user has not allowed writing."""
        from .safe_paths import is_safe

        # Outside Windows, a backslash in a name is a letter like any other.
        if (_WINDOWS and ("\\" in path or ":" in path)) or not is_safe(path.replace("\\", "-")):
            raise RefusedError(f"{path} is not a place for notes in the Bundle. Choose another path.")
        parts, nearest = path.split("/"), self.root
        for depth in range(1, len(parts) + 1):
            step = self.full("/".join(parts[:depth]))
            if is_link(step):
                raise RefusedError(f"{step} is a symbolic link, and no write follows one. Use a real folder.")
            if os.path.exists(step) and os.path.isdir(step) != (depth < len(parts)):
                raise RefusedError(f"{step} is in the way of {path}. Move it, or choose another name.")
            nearest = step if os.path.isdir(step) else nearest
        for place in (nearest, self.full(path)) if replaces else (nearest,):
            if os.path.exists(place) and not (os.access(place, os.W_OK) and os.stat(place).st_mode & 0o222):
                raise _read_only(place)


def _open_for_reading(full: str) -> int:
    return files.with_retry(lambda: os.open(full, _READ)) if _WINDOWS else os.open(full, _READ)


def _why_unread(error: OSError) -> str:
    if files.is_held_open(error):
        return "is open in another program; close it there"
    return f"cannot be read: {error.strerror}; check its permissions"


def _may_hold_notes(entry: os.DirEntry[str]) -> bool:
    """Whether this is named as a note is, or is a link to a folder, which deserves a warning."""
    try:
        return entry.name.lower().endswith(NOTE_SUFFIXES) or entry.is_dir()
    except OSError:  # a loop of links
        return False


def _read_only(place: str) -> BrainError:
    import errno

    return storage_error(OSError(errno.EACCES, "it is read-only"), f"write to {place}")
