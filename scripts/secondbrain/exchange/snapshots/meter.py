"""Progress through some bytes."""

from secondbrain.core.progress import Progress


class ByteCounter:
    """Called with each number of bytes that is done. It reports whole megabytes."""

    def __init__(self, progress: Progress, total: int) -> None:
        self._progress = progress
        self._total = total
        self._done = 0
        self._reported = -1

    def __call__(self, size: int) -> None:
        self._done += size
        if (done := _megabytes(min(self._done, self._total))) != self._reported:
            self._reported = done
            self._progress(done, _megabytes(self._total))


def _megabytes(size: int) -> int:
    return -(-size // 2**20)
