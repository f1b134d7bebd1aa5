"""An OS lock on a file. It dies with its process, so no crash leaves it held."""

from __future__ import annotations

import os
import sys
import time

from .advice import advise
from .errors import BusyError

if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

else:
    import fcntl

    def _take(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


class Lock:
    """Held inside a `with` block. Raises BusyError after `wait` seconds. With no path there is nothing to lock."""

    def __init__(self, path: str | None, wait: float) -> None:
        self._path = path
        self._wait = wait
        self.descriptor: int | None = None

    def __enter__(self) -> bool:
        """Take the lock, and return whether there was anything to lock."""
        if self._path is None:
            return False
        self.descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o600)
        deadline = time.monotonic() + self._wait
        try:
            while not _take(self.descriptor):
                if time.monotonic() >= deadline:
                    raise BusyError(
                        f"Another process has held {self._path} for {self._wait:g} s. "
                        f"Try again, or wait longer with: {advise('config', 'lock_timeout', 'SECONDS')}"
                    )
                time.sleep(0.002 + os.urandom(1)[0] / 16_000)  # uneven, so that waiters do not wake in step
        except BaseException:
            self.__exit__()
            raise
        return True

    def __exit__(self, *_: object) -> None:
        if self.descriptor is not None:
            os.close(self.descriptor)
            self.descriptor = None
