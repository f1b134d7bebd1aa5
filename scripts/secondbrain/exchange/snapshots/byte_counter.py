"""Report the progress of a copy, in megabytes."""

from secondbrain.core.progress import Progress


class ByteCounter:
    """Adds up the byte counts that it is called with, and reports each new whole megabyte."""

    def __init__(self, progress: Progress, total: int) -> None:
        self._progress = progress
        self._total = total
        self._done = 0
        self._reported = -1

    def __call__(self, size: int) -> None:
        self._done += size
        done = _count_megabytes(min(self._done, self._total))
        if done != self._reported:
            self._reported = done
            self._progress(done, _count_megabytes(self._total))


def _count_megabytes(size: int) -> int:
    """Convert bytes to megabytes, rounding up."""
    return -(-size // 2**20)
