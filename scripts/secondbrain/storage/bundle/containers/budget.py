"""Bound the work of unpacking a file, as a few bytes may unpack to gigabytes."""

from __future__ import annotations

from collections.abc import Callable

_BASE_BYTES = 32 * 2**20
_TIMES_THE_SIZE = 50  # text seldom packs tighter than twenty to one

Read = Callable[[int], bytes]


class UnsearchableError(Exception):
    """A part of a file cannot be searched, though whoever gets the file could read it."""


class Budget:
    """The bytes that may still be unpacked from one file, at all its levels together."""

    def __init__(self, size: int) -> None:
        self.left = _BASE_BYTES + _TIMES_THE_SIZE * size

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise UnsearchableError


class Unpacked:
    """A stream that is read once, and whose first bytes are known beforehand. Every byte is charged to the budget."""

    def __init__(self, read: Read, budget: Budget, head_bytes: int) -> None:
        self._read = read
        self._budget = budget
        self._unread = b""
        self.head = self._unread = self.read(head_bytes)

    def read(self, size: int) -> bytes:
        data, self._unread = self._unread[:size], self._unread[size:]
        more = self._read(size - len(data)) if len(data) < size else b""
        self._budget.spend(len(more))
        return data + more
