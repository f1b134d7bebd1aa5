"""Score one note against a question. docs/search.md says what each signal adds."""

import math
import operator
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise

from secondbrain.core.date_parsing import Period
from secondbrain.core.named_tuple import NamedTuple

from .lexicon import Lexicon
from .term_positions import TermPosition
from .terms import Term

# BM25F over the columns names, labels, headings and text: what a word there counts for, and how much length matters.
_BOOSTS = (2.0, 1.0, 1.0, 1.0)
_LENGTH_EFFECTS = (0.5, 0.5, 0.5, 0.9)
_NOTE_SATURATION = 2.0
_SATURATION = 1.2

# The share of each signal.
_WHOLE, _PASSAGE, _NEAR, _TITLE, _LEAD = 0.5, 0.5, 0.3, 0.25, 0.35
_VOUCHED = 0.15
_DATE, _DATE_FACTOR = 1.5, 0.3

_TRUST = {"human-reviewed": 1.15, "machine-confirmed": 1.05, "stale_after": 0.75, "deprecated": 0.5}

_REPETITION = 0.25
_PASSAGE_WORDS, _PASSAGE_SCALE, _FEW_PASSAGES = 80, 0.7, 8
_PASSAGE_CHARACTERS = 350
_WORD_CHARACTERS = 6
_LEAD_CHARACTERS = 200
_DAYS_BEFORE, _DAYS_AFTER = 3, 7  # people write of an event after it more often than before


class Columns(NamedTuple):
    """The spots in each column of a note, and each column's length in words."""

    spots: Sequence[Sequence[TermPosition]]
    lengths: Sequence[int]


class Window(NamedTuple):
    score: float
    start: int  # of its first spot
    end: int  # of its last


def reweighed(terms: Sequence[Term], texts: Sequence[Sequence[TermPosition]], lexicon: Lexicon) -> list[Term]:
    """Learn from the spots in some notes how often each term recurs in a note that has it.

    A subject recurs and a passing word does not, so the first gains weight. But it is also in more passages, and
    says less about which of them is meant.
    """
    spots, notes = [1] * len(terms), [1] * len(terms)
    for text in texts:
        for spot in text:
            spots[spot.term] += 1
        for number in {spot.term for spot in text}:
            notes[number] += 1
    # With the very few of a new brain, no word would seem rare.
    passages = max(_FEW_PASSAGES, lexicon.notes * max(1, lexicon.average_lengths[-1] / _PASSAGE_WORDS))
    return [
        term._replace(
            weight=term.weight * each**_REPETITION,
            passage_weight=_PASSAGE_SCALE * term.part.weight * math.log(1 + passages / (0.5 + term.notes * each)),
        )
        for term, each in zip(terms, map(operator.truediv, spots, notes), strict=True)
    ]


def _sum(weights: Iterable[float], counts: Sequence[float], saturation: float) -> float:
    pairs = zip(weights, counts, strict=True)
    return (saturation + 1) * sum(weight * count / (count + saturation) for weight, count in pairs if count)


def _whole_note(columns: Columns, terms: Sequence[Term], averages: Sequence[float]) -> float:
    counts = [0.0] * len(terms)
    for spots, length, average, boost, effect in zip(*columns, averages, _BOOSTS, _LENGTH_EFFECTS, strict=True):
        share = boost / (1 - effect + effect * length / average)
        for spot in spots:
            counts[spot.term] += share * spot.worth
    return _sum((term.weight for term in terms), counts, _NOTE_SATURATION)


def best_window(
    spots: Sequence[TermPosition], terms: Sequence[Term], width: int, shared: Sequence[TermPosition] = ()
) -> Window:
    """The first of the stretches of `width` characters that hold the most of the question. Each has `shared` too."""
    counts, k = [0.0] * len(terms), _SATURATION
    for spot in shared:
        counts[spot.term] = spot.worth
    best = total = _sum((term.passage_weight for term in terms), counts, k) / (k + 1) if shared else 0.0
    span, first = (0, 0), 0
    for start, end, number, worth in spots:
        while spots[first].start < start - width:
            _, _, leaving, lost = spots[first]
            before = counts[leaving]
            counts[leaving] = after = before - lost
            total += terms[leaving].passage_weight * (after / (after + k) - before / (before + k))
            first += 1
        before = counts[number]
        counts[number] = after = before + worth
        total += terms[number].passage_weight * (after / (after + k) - before / (before + k))
        if total > best + 1e-9:
            best, span = total, (spots[first].start, end)
    return Window(best * (k + 1), *span)


def _nearness(spots: Sequence[TermPosition], terms: Sequence[Term]) -> float:
    """A term gains from another beside it: less with the square of the gap, and no more than that other is worth."""
    gains = [0.0] * len(terms)
    for one, other in pairwise(spots):
        if one.term != other.term and other.start >= one.end:
            closeness = one.worth * other.worth / (1 + max(0, other.start - one.end - 1) / _WORD_CHARACTERS) ** 2
            ratio = terms[other.term].passage_weight / terms[one.term].passage_weight
            gains[one.term] += closeness * min(1, ratio)
            gains[other.term] += closeness * min(1, 1 / ratio)
    return _sum((term.passage_weight for term in terms), gains, _SATURATION)


def _earliness(spots: Sequence[TermPosition], terms: Sequence[Term], half_at: float) -> float:
    """Each term once, by how soon it first comes. A note names its subject at the start."""
    first = {spot.term: spot for spot in reversed(spots)}
    return sum(terms[number].weight * spot.worth / (1 + spot.start / half_at) for number, spot in first.items())


def timeliness(day: date, periods: Sequence[Period]) -> float:
    """1 for a day within one of the periods, and less with each day outside."""
    best = 0.0
    for start, end, any_year in periods:
        shift = round((day - start).days / 365.25) * 365.25 if any_year else 0
        early, late = (start - day).days + shift, (day - end).days + 1 - shift
        best = max(best, math.exp(-max(0, early) / _DAYS_BEFORE - max(0, late) / _DAYS_AFTER))
    return best


def evidence(columns: Columns, terms: Sequence[Term], lexicon: Lexicon, timely: float) -> float:
    names, labels, _, text = columns.spots
    total = (
        _WHOLE * _whole_note(columns, terms, lexicon.average_lengths)
        + _PASSAGE * best_window(text, terms, _PASSAGE_CHARACTERS, [*labels, *names]).score
        + _NEAR * _nearness(text, terms)
        + _TITLE * _earliness([*names, *labels], terms, math.inf)
        + _LEAD * _earliness(text, terms, _LEAD_CHARACTERS)
    )
    return total * (1 + _DATE_FACTOR * timely) + _DATE * timely * lexicon.rarity(1)


def with_trust(found: dict[int, float], standing: Iterable[tuple[int, str]]) -> dict[int, float]:
    """Enough to order notes that answer about equally well, and too little to hide the only one that does."""
    weighed = dict(found)
    for number, mark in standing:
        weighed[number] *= _TRUST[mark]
    return weighed


def with_links(found: dict[int, float], links: Iterable[tuple[int, int]]) -> dict[int, float]:
    """A note that matches gains from the best match that links to it. Links the other way measured no gain."""
    vouched: dict[int, float] = {}
    for source, dest in links:
        vouched[dest] = max(vouched.get(dest, 0), found[source])
    return {number: own and own + _VOUCHED * vouched.get(number, 0) for number, own in found.items()}
