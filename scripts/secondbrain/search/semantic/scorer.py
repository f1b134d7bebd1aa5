"""How near each note comes to one question: a scan of the sketches, then exact scores for the few that matter."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from sqlite3 import Connection

from secondbrain.core.named_tuple import NamedTuple
from secondbrain.storage.index import select
from secondbrain.storage.vectors import packing
from secondbrain.storage.vectors.cache import Cache

from .model import Vector

_SHORTLIST = 64  # notes
_FEW = 2000
_PIECES_OF_A_NOTE = 8
_SAMPLE = 256
_YARDSTICK_COUNTS_AS = 8  # passages: it stands in for a brain that is too small to show what chance looks like
# To be relevant by meaning alone, in standard deviations: above the yardstick, and above the best that chance would
# give among this many passages.
_ABOVE_YARDSTICK, _ABOVE_CHANCE = 7.0, 0.5


class Similarity(NamedTuple):
    """A note's nearest piece."""

    lead: float  # over the usual passage, in standard deviations
    odds: float  # that it is relevant; 1 is a score of one half
    span: tuple[int, int]
    stands_out: bool  # enough to be shown though it has no word of the question


class _Spread(NamedTuple):
    mean: float
    variance: float

    def lead(self, similarity: float) -> float:
        return (similarity - self.mean) / max(math.sqrt(self.variance), 0.005)


def _spread(values: Sequence[float]) -> _Spread:
    mean = sum(values) / (len(values) or 1)
    return _Spread(mean, sum((value - mean) ** 2 for value in values) / (len(values) or 1))


class SimilarityScorer:
    """The cache must not change while this is in use. `question` is centred, and `weight` is its share in a ranking."""

    def __init__(self, cache: Cache, question: Vector, weight: float) -> None:
        self.weight = weight
        self._cache, self._question = cache, question
        self._notes, self._starts, sketches = cache.sketches()
        self._rough = packing.rough_scores(question, sketches)
        self._yardstick = _spread(packing.similarities(question, cache.fact("yardstick")))
        sample = _spread(packing.similarities(question, cache.sample(_SAMPLE)))
        own = len(self._notes) / (len(self._notes) + _YARDSTICK_COUNTS_AS)
        self._usual = _Spread(*(own * a + (1 - own) * b for a, b in zip(sample, self._yardstick, strict=True)))
        self._chance = math.sqrt(2 * math.log(max(len(self._notes), 2))) + _ABOVE_CHANCE
        self._scored: dict[int, Similarity] = {}

    def nearest(self, db: Connection, where: select.Filter, count: int) -> list[int]:
        """Up to `count` of the notes that pass, the nearest first."""
        ranked = _distinct(self._notes[place] for place in packing.highest_first(self._rough))
        first = list(islice(ranked, 2 * _SHORTLIST))
        passing = select.passing(db, first, where)
        shortlist = [number for number in first if number in passing][:_SHORTLIST]
        if len(shortlist) < _SHORTLIST < len(first):  # the filter hides most notes, so ask for all that it lets through
            allowed = {number for (number,) in db.execute(f"SELECT id FROM notes n WHERE {where.sql}", where.values)}
            if len(allowed) < _FEW:  # they would be found only far down the ranking
                ranked = iter(sorted(allowed.difference(first), key=self._best_rough, reverse=True))
            shortlist += islice(filter(allowed.__contains__, ranked), min(_SHORTLIST, len(allowed)) - len(shortlist))
        found = self.near(db, shortlist)
        ahead = [number for number in found if found[number].stands_out]
        return sorted(ahead, key=lambda number: -found[number].lead)[:count]

    def _places(self, number: int) -> range:
        return range(bisect_left(self._notes, number), bisect_left(self._notes, number + 1))

    def _best_rough(self, number: int) -> int:
        return max(map(self._rough.__getitem__, self._places(number)), default=0)

    def near(self, db: Connection, numbers: Sequence[int]) -> dict[int, Similarity]:
        """A note is left out if it has no vectors, or has changed since."""
        for number in self._cache.unchanged(db, set(numbers) - self._scored.keys()):
            if likeliest := sorted(self._places(number), key=self._rough.__getitem__, reverse=True)[:_PIECES_OF_A_NOTE]:
                self._scored[number] = max(self._scored_piece(number, self._starts[place]) for place in likeliest)
        return {number: self._scored[number] for number in numbers if number in self._scored}

    def _scored_piece(self, number: int, start: int) -> Similarity:
        stop, packed = self._cache.piece(number, start)
        similarity = packing.similarity(self._question, packed)
        lead = self._usual.lead(similarity)
        on_topic = self._yardstick.lead(similarity) / _ABOVE_YARDSTICK
        share = max(min(lead / self._chance, on_topic), 0)
        return Similarity(lead, share**2, (start, stop), share > 0 and max(lead, on_topic) >= 1)


def _distinct(numbers: Iterable[int]) -> Iterator[int]:
    seen = set()
    for number in numbers:
        if number not in seen:
            seen.add(number)
            yield number
