"""One user's requests take turns in a worker.

Threads that all read folders at once mostly hand Python's lock back and forth, and the Bundle's lock serves its waiters
in no order, so under load some would wait until they were refused.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Turn:
    def __init__(self) -> None:
        self.begun, self.ended = threading.Event(), threading.Event()


class UserRequestQueue:
    """After `patience` seconds the next goes ahead anyway: the one before may be waiting for a model, or indexing."""

    def __init__(self, patience: float = 1.0) -> None:
        self._patience = patience
        self._last: _Turn | None = None
        self._lock = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        own = _Turn()
        with self._lock:
            before, self._last = self._last, own
        try:
            if before:
                before.begun.wait()
                before.ended.wait(self._patience)
            own.begun.set()
            yield
        finally:
            own.begun.set()
            own.ended.set()
