"""Put evidence on a scale from 0 to 1 that means the same for any question, in a brain of any size."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

from secondbrain.core.stopwords import EVERYDAY, FRAMING

from .lexicon import Lexicon
from .terms import Term

_EVERYDAY_WORTH, _NAME_WORTH = 0.25, 2.2
_GUESS_COST = 3
_FEW_TERMS = 4
_SMALL_BRAIN = 10


def expected(terms: Sequence[Term], named: Collection[int], lexicon: Lexicon, *, dated: bool) -> float:
    """The evidence that earns a score of one half. `named` are the terms in the best note's title or tags.

    It is about that of a note which holds the whole question once. Less is asked where a name matches and more where
    only everyday words do; less for a word that no note has, above all in a small brain; and less of a long prompt,
    which is about several things.
    """
    everyday = FRAMING | EVERYDAY
    missing = 0.5 + 0.3 * lexicon.notes / (lexicon.notes + _SMALL_BRAIN)
    total = present = telling = length = 0.0
    for number, term in enumerate(terms):
        word, weight = term.part.text, term.part.weight * lexicon.rarity(max(1, term.notes))
        weight *= _GUESS_COST if term.guessed else 1
        if term.part.counts and (term.notes or word not in FRAMING):
            total += weight if term.notes else weight * missing
            length += term.part.weight
        if term.notes:
            plain = any(word.removesuffix(ending) in everyday for ending in ("", "s", "ed", "ing"))
            present += weight
            telling += weight * (
                _EVERYDAY_WORTH if plain else _NAME_WORTH if term.part.is_name or number in named else 1
            )
    words = total * math.sqrt(_FEW_TERMS / max(length, _FEW_TERMS)) * (present / telling if present else 1)
    return words + lexicon.rarity(1) * (dated or not words)


def score(evidence: float, wanted: float) -> float:
    """Just under 1 at most, which is kept for an exact title."""
    return 0.999 * evidence / (evidence + wanted)
