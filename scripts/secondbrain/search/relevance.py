"""Put evidence on a scale from 0 to 1 that means the same for any question, in a brain of any size."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

from secondbrain.core.stopwords import EVERYDAY, FRAMING

from .lexicon import Lexicon
from .terms import Term

_EVERYDAY_WORTH = 0.25
_NAME_WORTH = 2.2
_GUESS_COST = 3
_FEW_TERMS = 4
_SMALL_BRAIN = 10
_EVERYDAY_WORDS = FRAMING | EVERYDAY


def is_everyday(word: str) -> bool:
    """Tell whether a word is one of asking, or of giving an agent work, and so says little about the subject."""
    return any(word.removesuffix(ending) in _EVERYDAY_WORDS for ending in ("", "s", "ed", "ing"))


def estimate_half_evidence(terms: Sequence[Term], named: Collection[int], lexicon: Lexicon, *, dated: bool) -> float:
    """Estimate the evidence that earns a score of 0.5. `named` indexes the terms in the best note's title or tags.

    This is about the evidence of a note that holds the whole question once. It is lower where a name matches, and
    higher where only everyday words do. It is lower for a word that no note has, above all in a small brain, and for
    a long prompt, which is about several things.
    """
    missing_share = 0.5 + 0.3 * lexicon.notes / (lexicon.notes + _SMALL_BRAIN)
    total = present = distinctive = length = 0.0
    for index, term in enumerate(terms):
        word = term.part.text
        weight = term.part.weight * lexicon.measure_rarity(max(1, term.notes))
        if term.guessed:
            weight *= _GUESS_COST
        if term.part.counts and (term.notes or word not in FRAMING):
            total += weight if term.notes else weight * missing_share
            length += term.part.weight
        if not term.notes:
            continue
        present += weight
        if is_everyday(word):
            distinctive += weight * _EVERYDAY_WORTH
        elif term.part.is_name or index in named:
            distinctive += weight * _NAME_WORTH
        else:
            distinctive += weight
    evidence = total * math.sqrt(_FEW_TERMS / max(length, _FEW_TERMS))
    if present:
        evidence *= present / distinctive
    if dated or not evidence:
        evidence += lexicon.measure_rarity(1)
    return evidence


def scale_score(evidence: float, half_evidence: float) -> float:
    """Turn evidence into a score below 1. A score of exactly 1 is reserved for an exact title."""
    return 0.999 * evidence / (evidence + half_evidence)
