"""Durable file operations, and the differences between systems that they meet."""

from __future__ import annotations

import os
import sys
import time
from typing import TYPE_CHECKING, TypeVar

from .errors import storage_error

if TYPE_CHECKING:
    from collections.abc import Callable

Result = TypeVar("Result")
BINARY = getattr(os, "O_BINARY", 0)
MANY = 64  # from this many files on, flushing them together pays for the threads
DRAFT = r"\.[0-9a-f]{8}\.tmp"  # what `write_private` adds to the name of a file that it has not finished
_THREADS = 16
_RETRY_PAUSES = (0.01, 0.05, 0.2, 0.5)
_SHARING_VIOLATIONS = (32, 33)  # Windows' codes for a file that is open, or has a locked part, in another program


def is_held_open(error: OSError) -> bool:
    """Tell whether Windows refused because another program has the file open.

    For opening and for renaming over a file it only says that access is denied, as it does for a read-only file.
    """
    if getattr(error, "winerror", None) in _SHARING_VIOLATIONS:
        return True
    path = error.filename2 or error.filename
    if sys.platform != "win32" or not isinstance(error, PermissionError) or not isinstance(path, str):
        return False
    return os.path.isfile(path) and os.access(path, os.W_OK)


def with_retry(operation: Callable[[], Result]) -> Result:
    """Run a file operation, and try again for a moment while a virus scanner or an editor has the file open."""
    for pause in _RETRY_PAUSES:
        try:
            return operation()
        except OSError as error:
            if not is_held_open(error):
                raise
        time.sleep(pause)
    return operation()


def _flush(descriptor: int) -> None:
    if sys.platform == "darwin":  # there, fsync stops at the drive's cache
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError:  # network volumes lack it
            pass
    os.fsync(descriptor)


def read_given(path: str, name: str, max_bytes: int) -> bytes:
    """Read a file that the user names, or with `-` standard input. One byte over `max_bytes` means it is too large."""
    try:
        with with_retry(lambda: open(0 if path == "-" else path, "rb", closefd=path != "-")) as file:
            return file.read(max_bytes + 1)
    except OSError as error:
        raise storage_error(error, f"read {name}") from error


def read_or_empty(path: str) -> bytes:
    """Return a file's bytes, or none if it is missing or cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def write_new(path: str, *chunks: bytes, mode: int = 0o666, flush: bool = True) -> None:
    """Write a file that does not exist yet, and wait until its bytes are on the disk, or leave that to `flush_all`."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, mode), "wb") as file:
        file.writelines(chunks)
        if flush:
            file.flush()
            _flush(file.fileno())


def flush_all(paths: list[str]) -> None:
    """Wait until these files are on the disk. A file system serves the flushes that wait together with one write."""
    import threading

    waiting = list(paths)
    errors: list[OSError] = []

    def flush_waiting() -> None:
        while not errors:
            try:
                flush_file(waiting.pop())
            except IndexError:
                return
            except OSError as error:
                errors.append(error)

    helpers = []
    for _ in range(_THREADS if _has_room_for_threads() else 0):
        helper = threading.Thread(target=flush_waiting)
        try:
            helper.start()
        except RuntimeError:  # the system allows no more, so those that run do it all
            break
        helpers.append(helper)
    flush_waiting()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]


def flush_file(path: str) -> None:
    descriptor = with_retry(lambda: os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY))
    try:
        _flush(descriptor)
    finally:
        os.close(descriptor)


def _has_room_for_threads() -> bool:
    """Tell whether address space is unlimited. Each thread reserves megabytes that the work may need."""
    if sys.platform == "win32":
        return True
    import resource

    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return all(limit == resource.RLIM_INFINITY for limit in limits)


def append(path: str, data: bytes) -> None:
    """Add to the end of a file that exists, beside any other program that does so, and wait for the disk."""
    flags = os.O_WRONLY | os.O_APPEND | BINARY | getattr(os, "O_NOFOLLOW", 0)
    with open(with_retry(lambda: os.open(path, flags)), "ab") as file:
        file.write(data)
        file.flush()
        _flush(file.fileno())


def flush_folder(path: str) -> None:
    """Wait until the names in a folder are on the disk."""
    if sys.platform != "win32":  # Windows cannot open a folder, and NTFS journals its names
        import errno

        descriptor = os.open(path, os.O_RDONLY)
        try:
            _flush(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some network and FUSE mounts cannot
                raise
        finally:
            os.close(descriptor)


def replace(source: str, target: str) -> None:
    """Rename over `target`."""
    with_retry(lambda: os.replace(source, target))


def remove(path: str) -> None:
    """Remove a file, if it is there."""
    try:  # noqa: SIM105 (contextlib is not worth its import on this path)
        with_retry(lambda: os.remove(path))
    except FileNotFoundError:
        pass


def write_private(path: str, data: bytes) -> None:
    """Replace a file of ours in one step, readable by the user alone."""
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        write_new(temporary, data, mode=0o600)
        replace(temporary, path)
    finally:
        remove(temporary)
    flush_folder(os.path.dirname(path))


def make_private_folder(path: str) -> None:
    """Make a folder, and any that are missing above it, for the user alone."""
    if not os.path.isdir(path):
        if (parent := os.path.dirname(path)) != path:
            make_private_folder(parent)
        os.makedirs(path, 0o700, exist_ok=True)


def copy_access(source: str, target: str) -> None:
    """Give `target` the permissions of `source`, and its owner and extended attributes where the system allows."""
    status = os.stat(source)
    try:
        if sys.platform != "win32":
            os.chmod(target, status.st_mode & 0o777)
            os.chown(target, status.st_uid, status.st_gid)
        if sys.platform == "linux":
            for name in os.listxattr(source):
                os.setxattr(target, name, os.getxattr(source, name))
    except OSError:  # only root gives files away, and FAT has none of the three
        pass


def is_inside(path: str, folder: str) -> bool:
    """Tell whether the real path `path` is `folder` or lies below it."""
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))
