"""Compare one vector with many "sketches" at once. A sketch has a bit for the sign of each of a vector's dimensions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence


def _mark_bytes(bit: int, lanes: bytes) -> int:
    """Return a big integer with a lane of 16 bits for each value of a byte, which depends on one bit of that value."""
    return int.from_bytes((lanes[:2] * 2**bit + lanes[2:] * 2**bit) * (128 >> bit), "little")


_WHERE_CLEAR = [_mark_bytes(bit, b"\1\0\0\0") for bit in range(8)]
_WHERE_SET = [_mark_bytes(bit, b"\0\0\1\0") for bit in range(8)]
_HALVES = 128 * (_WHERE_CLEAR[0] + _WHERE_SET[0])


class SketchScorer:
    """Scores a sketch by the total size of the vector's dimensions whose sign it shares.

    `translate` scores one byte of every sketch at once, and those columns are added as big integers.
    """

    def __init__(self, vector: Sequence[float]) -> None:
        columns = range(0, len(vector), 8)
        # With every column rounded up, a sum still fits a byte. Each table is added up in 256ths.
        scale = 256 * (255 - len(columns) / 2) / (sum(map(abs, vector)) or 1)
        self._tables = []
        for first in columns:
            total = _HALVES
            for bit, number in enumerate(vector[first : first + 8]):
                total += (_WHERE_SET if number > 0 else _WHERE_CLEAR)[bit] * int(abs(number) * scale)
            self._tables.append(total.to_bytes(512, "little")[1::2])

    def score(self, sketches: bytes, stride: int | None = None) -> bytes:
        """Give each of the joined sketches a byte. The higher it is, the likelier its vector is near.

        `stride` is the distance between the starts of two sketches, if something lies between them.
        """
        stride = stride or len(self._tables)
        total = 0
        for column, table in enumerate(self._tables):
            total += int.from_bytes(sketches[column::stride].translate(table), "little")
        return total.to_bytes(len(sketches) // stride, "little")


def rank_positions(scores: bytes) -> Iterator[int]:
    """Yield the positions in `scores`, from the highest score to the lowest."""
    for level in reversed(range(256)):
        position = -1
        while (position := scores.find(level, position + 1)) >= 0:
            yield position
