"""Measure how near notes are to a vector of the word table: a quick scan of sketches, then exact cosines for a few."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from sqlite3 import Connection

from secondbrain.core.named_tuple import NamedTuple
from secondbrain.storage.word_table.lanes import ZERO
from secondbrain.storage.word_table.layout import DIMENSIONS

from .note_vectors import NUMBER_BYTES, RECORD_BYTES, SIGN_BYTES, SKETCH_BYTES
from .select import Filter, format_rowids
from .sketches import SketchScorer, rank_positions

_NOTES_AT_ONCE = 5000  # bounds the memory of a scan
_PIECES_SCORED = 2  # of each note: those whose sketches are nearest
_ORIGIN = (float(ZERO),) * DIMENSIONS


class StoredVector(NamedTuple):
    """A vector as the index holds it: a point with a byte for each dimension, and its distance from the origin."""

    point: tuple[int, ...]
    length: float

    def scale_to(self, length: float) -> list[float]:
        factor = length / self.length
        return [(byte - ZERO) * factor for byte in self.point]


class Direction:
    """A vector of any length, to be multiplied with stored ones.

    `math.dist` is several times quicker than a sum of products, so products come from the law of cosines.
    """

    def __init__(self, vector: Sequence[float]) -> None:
        self._point = tuple([ZERO + number for number in vector])
        self._square = math.hypot(*vector) ** 2

    def project(self, stored: StoredVector) -> float:
        """Return the cosine with a stored vector, times this vector's length."""
        distance = math.dist(stored.point, self._point)
        return (stored.length**2 + self._square - distance**2) / (2 * stored.length)


class Nearness(NamedTuple):
    """The cosines between a probe and a note, from -1 to 1, and what else was read about the note."""

    whole: float
    piece: float  # for its nearest piece
    span: tuple[int, int]  # of that piece
    vector: StoredVector  # of the whole note
    characters: int  # in the text that the vectors cover


def read_whole_vector(db: Connection, rowid: int) -> StoredVector | None:
    """Return the vector of a whole note, if it has one."""
    row = db.execute(f"SELECT substr(records, 1, {DIMENSIONS}) FROM vectors WHERE id = ?", (rowid,)).fetchone()
    return _read_vector(row[0], 0) if row else None


class Probe:
    """A vector that notes are compared with."""

    def __init__(self, db: Connection, vector: Sequence[float]) -> None:
        self._db = db
        length = math.hypot(*vector) or 1
        self._direction = Direction([number / length for number in vector])
        self._sketch_scorer = SketchScorer(vector)
        self._measured: dict[int, Nearness] = {}

    def find_likely(self, where: Filter, count: int) -> list[int]:
        """Return about `count` notes that pass the filter, and are probably the nearest.

        Notes that tie with the last are returned too, so that the result does not depend on the order of the rows.
        """
        sql = f"SELECT signs FROM sketches CROSS JOIN notes n USING (id) WHERE {where.sql}"
        cursor = self._db.execute(sql, where.values)
        scores: dict[int, int] = {}
        while rows := cursor.fetchmany(_NOTES_AT_ONCE):
            scores |= _take_best(self._rank_sketches(b"".join(chain.from_iterable(rows))), count)
        return list(_take_best(sorted(scores.items(), key=lambda pair: -pair[1]), count))

    def _rank_sketches(self, sketches: bytes) -> Iterator[tuple[int, int]]:
        """Yield the note and the rough score of each of the joined sketches, the best first."""
        scores = self._sketch_scorer.score(sketches, SKETCH_BYTES)
        for position in rank_positions(scores):
            end = (position + 1) * SKETCH_BYTES
            yield int.from_bytes(sketches[end - SKETCH_BYTES + SIGN_BYTES : end], "little"), scores[position]

    def measure(self, rowids: Collection[int]) -> dict[int, Nearness]:
        """Compare these notes exactly. A note that has no vectors is left out."""
        among = f"WHERE id IN ({format_rowids(set(rowids) - self._measured.keys())}) ORDER BY id"
        sketches = b"".join(chain.from_iterable(self._db.execute(f"SELECT signs FROM sketches {among}")))
        scores = self._sketch_scorer.score(sketches, SKETCH_BYTES)
        first = 0
        for rowid, records in self._db.execute(f"SELECT id, records FROM vectors {among}"):
            end = first + len(records) // RECORD_BYTES
            self._measured[rowid] = self._measure_note(records, scores[first:end])
            first = end
        return {rowid: self._measured[rowid] for rowid in rowids if rowid in self._measured}

    def _measure_note(self, records: bytes, rough_scores: bytes) -> Nearness:
        vector = _read_vector(records, 0)
        whole = self._direction.project(vector)
        likeliest = sorted(range(1, len(rough_scores)), key=rough_scores.__getitem__, reverse=True)[:_PIECES_SCORED]
        pieces = [(self._direction.project(_read_vector(records, number)), number) for number in likeliest]
        piece, nearest = max(pieces, default=(whole, 0))
        _, characters = _read_span(records, len(rough_scores) - 1)
        return Nearness(whole, piece, _read_span(records, nearest), vector, characters)


def _read_vector(records: bytes, number: int) -> StoredVector:
    """Return one of a note's vectors."""
    point = tuple(records[number * RECORD_BYTES : number * RECORD_BYTES + DIMENSIONS])
    return StoredVector(point, math.dist(point, _ORIGIN) or 1)


def _read_span(records: bytes, number: int) -> tuple[int, int]:
    both = records[number * RECORD_BYTES + DIMENSIONS : (number + 1) * RECORD_BYTES]
    return int.from_bytes(both[:NUMBER_BYTES], "little"), int.from_bytes(both[NUMBER_BYTES:], "little")


def _take_best(ranked: Iterable[tuple[int, int]], count: int) -> dict[int, int]:
    """Return the best score of the first `count` distinct notes in a ranking, and of up to as many that tie."""
    best: dict[int, int] = {}
    last = None
    for rowid, score in ranked:
        if len(best) >= (2 * count if score == last else count):
            break
        best.setdefault(rowid, score)
        last = score
    return best
