"""Run each user's requests one at a time within a worker, in the order they came.

Threads that all read folders at once mostly hand the GIL back and forth. The Bundle's lock also serves its waiters in
no order, so under load some would time out.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Turn:
    def __init__(self) -> None:
        self.begun = threading.Event()
        self.ended = threading.Event()


class UserRequestQueue:
    """A first-in, first-out queue of one user's requests.

    After `max_wait` seconds the next request goes ahead anyway, as the one before may be indexing or waiting for a
    model.
    """

    def __init__(self, max_wait: float = 1.0) -> None:
        self._max_wait = max_wait
        self._last: _Turn | None = None
        self._lock = threading.Lock()

    @contextmanager
    def take_turn(self) -> Iterator[None]:
        """Wait for the request before this one, then run the block."""
        own = _Turn()
        with self._lock:
            before = self._last
            self._last = own
        try:
            if before:
                before.begun.wait()
                before.ended.wait(self._max_wait)
            own.begun.set()
            yield
        finally:
            own.begun.set()
            own.ended.set()
