"""What a word that no note holds may have been meant as: one slip away from a word, or the start or end of one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from . import forms, question
from .lexicon import Lexicon
from .terms import Term, weighed

_DOUBT = 0.6
_MOST_WORDS = 3
_SCANNED_NOTES = 5000
_LENGTHS = range(3, 31)
_SHORTEST_SLIP = 4  # nearly every shorter word is one slip from another
_SHORTEST_SURE = 8  # a word this long is seldom one slip from another by chance
_LATIN, _CYRILLIC = "abcdefghijklmnopqrstuvwxyz", "абвгдежзийклмнопрстуфхцчшщъыьэюя"


def with_guesses(terms: Sequence[Term], lexicon: Lexicon, *, aggressive: bool) -> list[Term]:
    """`boldly` is for when nothing else matches. Otherwise a missing word is more likely just missing."""
    missing = [
        term
        for term in terms
        if not term.notes and term.part.kind == question.WORD and term.part.counts and term.part.text.isalpha()
        if len(term.part.text) in _LENGTHS and (aggressive or len(term.part.text) >= _SHORTEST_SURE)
    ][:_MOST_WORDS]
    return [(term in missing and _guess(term, lexicon, aggressive)) or term for term in terms]


def _guess(term: Term, lexicon: Lexicon, aggressive: bool) -> Term | None:
    word = term.part.text
    bases = [word] if aggressive and lexicon.count(f'"{word}"*') else []
    meant = list(_slips(word)) if len(word) >= _SHORTEST_SLIP and not bases else []
    if aggressive:  # the index holds `configur`, which `configurat` is not the start of
        meant += [word[:-cut] for cut in (1, 2, 3) if len(word) - cut >= 6]
    stems = lexicon.stems(meant)
    spelt = {stems[form]: form for form in meant}
    known = lexicon.known(spelt)
    if aggressive and not known and len(word) > _SHORTEST_SLIP and lexicon.notes <= _SCANNED_NOTES:
        known = lexicon.ending_in(lexicon.stems([word])[word])  # the Vertrag of Mietvertrag
    likeliest = sorted(known, key=lambda stem: (-known[stem], stem))[:5]
    if not bases and not likeliest:
        return None
    match = question.any_of([*(f'"{base}"*' for base in bases), *(f'"{spelt.get(stem, stem)}"' for stem in likeliest)])
    part = term.part._replace(weight=term.part.weight * _DOUBT)
    return weighed(Term(part, match, dict.fromkeys(likeliest, 1.0), bases, guessed=True), lexicon)


def _slips(word: str) -> Iterator[str]:
    """A letter missed, doubled, wrong or swapped. People seldom get the first one wrong."""
    letters = _CYRILLIC if forms.is_cyrillic(word) else _LATIN
    yield word[1] + word[0] + word[2:]
    for at in range(1, len(word)):
        head, tail = word[:at], word[at:]
        yield from (head + tail[1:], head + tail[1:2] + tail[0] + tail[2:])
        yield from (head + letter + rest for letter in letters for rest in (tail, tail[1:]))
