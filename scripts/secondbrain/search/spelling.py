"""Guess what a word that no note holds was meant to be: a typo of another word, or the start or end of one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from . import forms, question
from .lexicon import Lexicon
from .terms import Term, weigh_term

_GUESS_WEIGHT = 0.6  # a guess's weight, against that of the word as typed
_MAX_GUESSES = 3
_MAX_SCANNED_NOTES = 5000
_LENGTHS = range(3, 31)
_MIN_TYPO_LENGTH = 4  # nearly every shorter word is one typo away from another
_MIN_SURE_LENGTH = 8  # a word this long is seldom one typo away from another by chance
_LATIN = "abcdefghijklmnopqrstuvwxyz"
_CYRILLIC = "абвгдежзийклмнопрстуфхцчшщъыьэюя"


def correct_spelling(terms: Sequence[Term], lexicon: Lexicon, *, aggressive: bool) -> list[Term]:
    """Replace the first few terms that no note holds with guesses at what was meant.

    `aggressive` is for when nothing else matches. Otherwise a missing word is more likely to be just missing.
    """
    missing = [
        term
        for term in terms
        if not term.notes and term.part.kind == question.WORD and term.part.counts and term.part.text.isalpha()
        if len(term.part.text) in _LENGTHS and (aggressive or len(term.part.text) >= _MIN_SURE_LENGTH)
    ][:_MAX_GUESSES]
    corrected = []
    for term in terms:
        guess = _guess(term, lexicon, aggressive) if term in missing else None
        corrected.append(guess or term)
    return corrected


def _guess(term: Term, lexicon: Lexicon, aggressive: bool) -> Term | None:
    word = term.part.text
    prefixes = [word] if aggressive and lexicon.count(f'"{word}"*') else []
    guesses = list(_generate_corrections(word)) if len(word) >= _MIN_TYPO_LENGTH and not prefixes else []
    if aggressive:  # the index holds `configur`, which `configurat` is not the start of
        guesses += [word[:-cut] for cut in (1, 2, 3) if len(word) - cut >= 6]
    stems = lexicon.stem_words(guesses)
    form_by_stem = {stems[form]: form for form in guesses}
    known = lexicon.count_known(form_by_stem)
    if aggressive and not known and len(word) > _MIN_TYPO_LENGTH and lexicon.notes <= _MAX_SCANNED_NOTES:
        known = lexicon.find_ending_in(lexicon.stem_words([word])[word])  # the Vertrag of Mietvertrag
    likeliest = sorted(known, key=lambda stem: (-known[stem], stem))[:5]
    if not prefixes and not likeliest:
        return None
    match = question.match_any(
        [*(f'"{base}"*' for base in prefixes), *(f'"{form_by_stem.get(stem, stem)}"' for stem in likeliest)]
    )
    part = term.part._replace(weight=term.part.weight * _GUESS_WEIGHT)
    return weigh_term(Term(part, match, dict.fromkeys(likeliest, 1.0), prefixes, guessed=True), lexicon)


def _generate_corrections(word: str) -> Iterator[str]:
    """Yield the word with one letter dropped, swapped, added or changed.

    The first letter is only swapped, since people seldom get it wrong.
    """
    letters = _CYRILLIC if forms.is_cyrillic(word) else _LATIN
    yield word[1] + word[0] + word[2:]
    for at in range(1, len(word)):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[0] + tail[2:]
        yield from (head + letter + rest for letter in letters for rest in (tail, tail[1:]))
