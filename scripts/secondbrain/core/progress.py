"""Report how far a long operation has got."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # is called with the work done, and the total


def ignore_progress(done: int, total: int) -> None:
    """Stand in for a caller who does not ask."""
