"""Join what a note's words say for it with how near it comes in meaning. Both are odds: 1 is a score of one half."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from secondbrain.core.named_tuple import NamedTuple

if TYPE_CHECKING:
    from .semantic.scorer import Similarity

_GAIN = 0.75  # what a lead of one standard deviation is worth, where words and meaning weigh the same
_MOST_LIFT = 2  # so that a far note is not carried along by a best note that scores high
_JUST_RELEVANT = 1.01


class Fused(NamedTuple):
    odds: dict[int, float]
    spans: dict[int, tuple[int, int]]  # the nearest piece of each note that has more from meaning than from words


class Fusion:
    """For one question. The first notes that it is given set the scale for all that follow."""

    def __init__(self, weight: float) -> None:
        self._weight = weight
        self._scale: float | None = None

    def join(self, words: Mapping[int, float], near: Mapping[int, Similarity], trust: Mapping[int, float]) -> Fused:
        """A note with no vector keeps what its words earn."""
        joined = {number: (1 - self._weight) * odds for number, odds in words.items()}
        most = dict(words)
        for number, found in near.items():
            joined[number] += self._weight * _GAIN * max(found.lead, 0) * trust[number]
            most[number] += _MOST_LIFT * found.odds * trust[number]
        if self._scale is None:
            self._scale = _scale(words, near, joined)
        odds = {number: min(self._scale * joined[number], most[number]) for number in words}
        return Fused(odds, {number: found.span for number, found in near.items() if found.odds > words[number]})


def _scale(words: Mapping[int, float], near: Mapping[int, Similarity], joined: Mapping[int, float]) -> float:
    """Some note is always the nearest, so the best gets only what words or meaning would give a note alone.

    Two weak signs thus never break a hook's silence.
    """
    by_words = max(words, key=words.__getitem__)
    scale = max([words[by_words], *(found.odds for found in near.values())]) / (max(joined.values()) or math.inf)
    if words[by_words] > _JUST_RELEVANT and joined[by_words]:  # a model that knows no such name or code has no veto
        return max(scale, _JUST_RELEVANT / joined[by_words])
    return scale
