"""Rename files without ever destroying one, and detect a program that is still writing to a file."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Callable
from functools import cache

from secondbrain.core import files

_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EPERM)
_AT_FDCWD = -100
_EXCHANGE = 2  # RENAME_EXCHANGE on Linux, and RENAME_SWAP on macOS
_NO_REPLACE = 4 if sys.platform == "darwin" else 1  # RENAME_EXCL and RENAME_NOREPLACE


def exchange(first: str, second: str) -> bool:
    """Swap two files in one step. Returns False, having done nothing, where the system cannot."""
    return _rename_with(_EXCHANGE, first, second)


def rename_new(source: str, target: str) -> None:
    """Rename a file, or raise FileExistsError if anything is at `target`."""
    if sys.platform == "win32":  # its rename never replaces
        files.with_retry(lambda: os.rename(source, target))
    elif _link(source, target):
        os.remove(source)
    elif not _rename_with(_NO_REPLACE, source, target):
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)
        os.rename(source, target)


def _link(source: str, target: str) -> bool:
    """Make a hard link. Returns False on a file system that has none, such as FAT."""
    try:
        os.link(source, target)
    except OSError as error:
        if error.errno not in (*_UNSUPPORTED, errno.EACCES, errno.EMLINK):
            raise
        return False
    return True


def _rename_with(flag: int, source: str, target: str) -> bool:
    """Rename with a flag of the system's own call. Returns False where the call or the flag is not supported."""
    if (rename := _system_rename()) is None:
        return False
    sys.audit("os.rename", source, target, -1, -1)
    error_code = rename(os.fsencode(source), os.fsencode(target), flag)
    if error_code and error_code not in _UNSUPPORTED:
        raise OSError(error_code, os.strerror(error_code), source, None, target)
    return not error_code


@cache
def _system_rename() -> Callable[[bytes, bytes, int], int] | None:
    """Find the C library's rename that takes flags, which `os` lacks. The function returns an errno, or 0."""
    if sys.platform not in ("linux", "darwin"):
        return None
    try:
        import ctypes

        library = ctypes.CDLL(None, use_errno=True)
        function = library.renamex_np if sys.platform == "darwin" else library.renameat2
    except (ImportError, OSError, AttributeError):
        return None
    folder = () if sys.platform == "darwin" else (_AT_FDCWD,)

    def rename(source: bytes, target: bytes, flag: int) -> int:
        return ctypes.get_errno() if function(*folder, source, *folder, target, flag) else 0

    return rename


def is_open_for_writing(path: str) -> bool:
    """Tell whether some program can still write to this file.

    Only Linux can tell, by refusing a lease on the file. Its network file systems refuse a lease for other reasons too.
    """
    if sys.platform != "linux":
        return False
    import fcntl
    import signal

    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # a broken lease would otherwise kill us with SIGIO
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return error.errno == errno.EAGAIN
    finally:
        os.close(descriptor)
    return False
