"""Add vectors quickly with no numeric library, by holding each as one big integer with 16 bits for each dimension.

Adding two such integers adds every dimension at once. A negative lane borrows from the next, and the borrowing is
undone when the lanes are read, so only the final sum of each lane has to fit.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .layout import DIMENSIONS, LEVEL_BITS, MAX_LEVEL, MAX_WEIGHT, VECTOR_BYTES

ZERO = 128
_MIDDLE = 0x8000
MAX_SUMMED_WORDS = 150  # times MAX_LEVEL and MAX_WEIGHT, this still fits a lane
_MAX_AVERAGED = 32
_AVERAGE_SHIFT = 5

_ONES = int.from_bytes(b"\1\0" * DIMENSIONS, "little")
_COPY_SHIFT = 8 * VECTOR_BYTES - LEVEL_BITS
_LEVEL_MASK = MAX_LEVEL * _ONES
_OFFSETS = [weight * _LEVEL_MASK for weight in range(MAX_WEIGHT + 1)]  # centre the levels on zero
# For each shift: what to add to make every lane positive, and the bits that are then set only in a lane too large.
_BYTE_RANGES = [((ZERO << shift) * _ONES, (0xFFFF & (0xFF00 << shift)) * _ONES) for shift in range(9)]


def unpack(packed: bytes, weight: int) -> int:
    """Turn a vector from a row of the table into lanes."""
    levels = int.from_bytes(packed, "little")
    # Lay five copies end to end, each a level lower than the last, so that every level is lowest in some lane.
    copies = levels | levels << _COPY_SHIFT
    copies |= copies << 2 * _COPY_SHIFT | levels << 4 * _COPY_SHIFT
    return (copies & _LEVEL_MASK) * (2 * weight) - _OFFSETS[weight]


def average(sums: Sequence[int]) -> int:
    """Return a vector in the direction of the mean of the sums. Only the first 32 count."""
    offset = (_MIDDLE + _MAX_AVERAGED // 2) * _ONES  # makes every lane positive, and rounds it
    kept_bits = (0xFFFF >> _AVERAGE_SHIFT) * _ONES
    shares = [(lanes + offset) >> _AVERAGE_SHIFT & kept_bits for lanes in sums[:_MAX_AVERAGED]]
    return sum(shares) - len(shares) * (_MIDDLE >> _AVERAGE_SHIFT) * _ONES


def to_bytes(lanes: int) -> bytes:
    """Return the vector's direction with a byte for each dimension, in which ZERO stands for 0.

    The numbers are halved as often as it takes to fit.
    """
    for shift, (offset, overflow) in enumerate(_BYTE_RANGES):
        if not (positive := lanes + offset) & overflow:
            return (positive >> shift).to_bytes(2 * DIMENSIONS, "little")[::2]
    raise AssertionError("the last range holds any lane")


def to_numbers(lanes: int) -> Iterable[int]:
    """Return the exact value of each dimension."""
    offset = _BYTE_RANGES[-1][0]
    return memoryview(((lanes + offset) ^ offset).to_bytes(2 * DIMENSIONS, "little")).cast("h")
