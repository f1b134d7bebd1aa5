"""Score notes by the vectors that the index holds for them. docs/development/internals.md explains the signals."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from sqlite3 import Connection

from secondbrain.search.fusion import Similarity
from secondbrain.storage.index import nearness
from secondbrain.storage.index.select import Filter

_MAX_FOUND = 15  # notes; each costs time, and those further down are seldom right
_SPARE_CANDIDATES = 10  # as a sketch gives only a rough order

# The cosine at which a note is listed though it has no word of the question. A word or two come near more by chance.
_NEAR_QUESTION, _NEAR_KEYWORDS = 0.12, 0.3
_MAX_KEYWORD_ODDS = 0.95  # short of relevant, as "Tokyo" is as near to "Kyoto" as "bike" is to "bicycle"

_WHOLE_SHARE = 0.6  # of a note's cosine; the rest is that of its nearest piece
_LEAD_PER_COSINE = 4.0

# The cosine that makes a note relevant by meaning alone. Among more notes, some come nearer by chance.
_RELEVANT_COSINES = (0.5, 0.85)
_RELEVANT_BASE, _RELEVANT_PER_LOG_NOTES = 0.25, 0.056

_WEAK_WORD_ODDS = 0.6  # words with these odds count for half, as they are often shared by chance
_LONG_CHARACTERS = 5000  # past this, a note has ever more words by chance
_LENGTH_EFFECT = 0.2

_EXAMPLES = 3  # the best notes by words, whose subject is taken for the question's too
_EXAMPLE_COSINE_PER_ODDS = 0.06


class TableScorer:
    """Scores notes against the vector of one question, in a brain of this many `notes`.

    `understood` is the share of the question that the vector stands for. Codes and unknown names are left to the words.
    With `is_keywords`, the question is only a word or two.
    """

    def __init__(
        self,
        db: Connection,
        vector: Sequence[float],
        weight: float,
        understood: float,
        notes: int,
        *,
        is_keywords: bool,
    ) -> None:
        self.weight = weight
        self._probe = nearness.Probe(db, vector)
        self._min_cosine = _NEAR_KEYWORDS if is_keywords else _NEAR_QUESTION
        self._max_odds = _MAX_KEYWORD_ODDS if is_keywords else math.inf
        self._confidence = understood**2
        lowest, highest = _RELEVANT_COSINES
        by_chance = _RELEVANT_BASE + _RELEVANT_PER_LOG_NOTES * math.log(max(notes, 1))
        self._relevant_cosine = min(max(by_chance, lowest), highest)
        self._subject: nearness.Direction | None = None

    def find_nearest(self, db: Connection, where: Filter, count: int) -> list[int]:
        count = min(count, _MAX_FOUND)
        found = self._probe.measure(self._probe.find_likely(where, count + _SPARE_CANDIDATES))
        cosines = {rowid: self._mix_cosines(near) for rowid, near in found.items()}
        near_enough = [rowid for rowid in cosines if cosines[rowid] >= self._min_cosine]
        return sorted(near_enough, key=lambda rowid: -cosines[rowid])[:count]

    def _mix_cosines(self, near: nearness.Nearness) -> float:
        return self._confidence * max(0, _WHOLE_SHARE * near.whole + (1 - _WHOLE_SHARE) * near.piece)

    def score_notes(self, db: Connection, word_odds: Mapping[int, float]) -> dict[int, Similarity]:
        found = self._probe.measure(word_odds)
        odds = {
            rowid: word_odds[rowid] / max(1, near.characters / _LONG_CHARACTERS) ** _LENGTH_EFFECT
            for rowid, near in found.items()
        }
        if not found:
            return {}
        if self._subject is None:  # the first notes to be scored set it for all that follow
            self._subject = _find_subject(found, odds)
        scored = {}
        for rowid, near in found.items():
            cosine = self._mix_cosines(near)
            on_subject = self._confidence * self._subject.project(near.vector)
            scored[rowid] = Similarity(
                lead=_LEAD_PER_COSINE * (cosine + on_subject),
                odds=min((cosine / self._relevant_cosine) ** 2, self._max_odds),
                span=near.span,
                word_share=odds[rowid] ** 2 / (odds[rowid] + _WEAK_WORD_ODDS) / (word_odds[rowid] or 1),
            )
        return scored


def _find_subject(found: Mapping[int, nearness.Nearness], odds: Mapping[int, float]) -> nearness.Direction:
    """Add up the vectors of the best notes by words. The surer their words are, the longer the sum is."""
    best = sorted(found, key=lambda rowid: (odds[rowid], found[rowid].whole))[-_EXAMPLES:]
    scaled = [found[rowid].vector.scale_to(_EXAMPLE_COSINE_PER_ODDS * odds[rowid]) for rowid in best]
    return nearness.Direction([*map(sum, zip(*scaled, strict=True))])
