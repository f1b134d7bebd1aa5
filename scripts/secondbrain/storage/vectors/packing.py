"""Vectors as bytes, and sums over them that are quick without a numeric library.

Each is kept twice: a byte for each dimension, to score it, and a sketch of one bit for each, to scan them all.
"""

from __future__ import annotations

import math
import struct
from array import array
from collections.abc import Callable, Iterator, Sequence
from operator import mul, sub

_SKETCHED = 512  # the leading dimensions, so that a scan costs the same with any model
_SCALE = struct.Struct("<f")

dot: Callable[[Sequence[float], Sequence[float]], float] = getattr(
    math, "sumprod", lambda one, other: sum(map(mul, one, other))
)


def centred(vector: Sequence[float], centre: Sequence[float]) -> list[float]:
    """Less what all of a model's vectors share. With that left in, a short, bland note is near every question."""
    rest = list(map(sub, vector, centre))
    length = math.hypot(*rest)
    return [number / length for number in rest]


def pack(vector: Sequence[float]) -> bytes:
    step = max(map(abs, vector)) / 127
    return _SCALE.pack(step) + array("b", [round(number / step) for number in vector]).tobytes()


def similarity(question: Sequence[float], packed: bytes) -> float:
    return float(_SCALE.unpack_from(packed)[0] * dot(question, array("b", packed[_SCALE.size :])))


def similarities(question: Sequence[float], joined: bytes) -> list[float]:
    size = _SCALE.size + len(question)
    return [similarity(question, joined[start : start + size]) for start in range(0, len(joined), size)]


def sketch(vector: Sequence[float]) -> bytes:
    sides = ["1" if number > 0 else "0" for number in vector[:_SKETCHED]]
    return int("".join(reversed(sides)), 2).to_bytes((len(sides) + 7) // 8, "little")


def rough_scores(question: Sequence[float], sketches: bytes) -> bytes:
    """A byte for each of the joined sketches: the higher, the likelier that it is near the question.

    One byte of every sketch is scored at once by `translate`, and those columns are added as big integers.
    """
    weights = question[:_SKETCHED]
    width = (len(weights) + 7) // 8
    scale = (255 - width / 2) / (sum(map(abs, weights)) or 1)  # with every column rounded up, a sum still fits a byte
    total = 0
    for column in range(width):
        sums = [0.0]
        for weight in weights[8 * column : 8 * column + 8]:
            unset, is_set = max(-weight, 0) * scale, max(weight, 0) * scale
            sums = [before + unset for before in sums] + [before + is_set for before in sums]
        table = bytes(map(round, sums)).ljust(256, b"\0")
        total += int.from_bytes(sketches[column::width].translate(table), "little")
    return total.to_bytes(len(sketches) // width, "little")


def highest_first(scores: bytes) -> Iterator[int]:
    """The places in `scores`."""
    for level in reversed(range(256)):
        place = -1
        while (place := scores.find(level, place + 1)) >= 0:
            yield place
