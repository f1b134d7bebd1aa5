"""Find where a question's terms stand in the notes that may answer it."""

import re
from collections.abc import Iterator, Sequence

from secondbrain.core.named_tuple import NamedTuple
from secondbrain.storage.index import folding, words

from . import question
from .lexicon import Lexicon
from .terms import Term

_MAX_POSITIONS = 2000  # of one term in one note; its score has long stopped rising by then
_WORD = re.compile(r"[^\0-/:-`{-\x7f]{1,64}")  # of text in lower case


class TermPosition(NamedTuple):
    """An occurrence of a term in a text."""

    start: int
    end: int
    term: int  # its index among the question's terms
    worth: float  # 1 for a form of the word, less for a looser match


def find_term_positions(texts: Sequence[str], terms: Sequence[Term], lexicon: Lexicon) -> list[list[TermPosition]]:
    """Return the positions of the terms in each text, in order. The texts are as the index stores them."""
    word_terms = [
        (term_index, term.starts)
        for term_index, term in enumerate(terms)
        if term.part.kind == question.WORD and term.notes
    ]
    other_terms = [
        (term_index, term) for term_index, term in enumerate(terms) if term.part.kind != question.WORD and term.notes
    ]
    stems = lexicon.stem_words(())
    spellings = [
        (text_index, spelling)
        for text_index, text in enumerate(texts)
        if text
        for spelling in folding.list_spellings(text)
    ]
    candidates = []
    for _, (cased, _) in spellings:
        lower = cased.lower()
        positions = [
            TermPosition(*span, term_index, 1.0)
            for term_index, term in other_terms
            for span in _find_spans(lower, term, stems)
        ]
        found_words = [
            (term_index, *word)
            for term_index, starts in word_terms
            for start in starts
            if start in lower
            for word in _find_words(cased, lower, start)
        ]
        candidates.append((positions, " the " in lower, found_words))
    stems = lexicon.stem_words(word for _, _, found_words in candidates for _, _, word in found_words)
    # All candidate words are now stemmed, in one query. Keep those that count as a form of their term.
    found: list[list[TermPosition]] = [[] for _ in texts]
    for (text_index, spelling), (positions, in_english, found_words) in zip(spellings, candidates, strict=True):
        last = None
        for term_index, at, word in found_words:
            if (term_index, at) != last and (worth := terms[term_index].weigh_word(word, stems[word], in_english)):
                positions.append(TermPosition(at, at + len(word), term_index, worth))
                last = term_index, at
        if spelling.uneven:
            source = spelling.source_offset
            positions = [TermPosition(source(start), source(end), term, worth) for start, end, term, worth in positions]
        found[text_index] = _merge_positions(found[text_index], positions) if found[text_index] else sorted(positions)
    return found


def _merge_positions(first: list[TermPosition], second: list[TermPosition]) -> list[TermPosition]:
    """Merge the positions found in two spellings of one text.

    Where both have a term at one place, the better match counts.
    """
    best = {
        (position.start, position.term): position
        for position in sorted(first + second, key=lambda position: position.worth)
    }
    return sorted(best.values())


def _find_offsets(lower: str, needle: str) -> Iterator[int]:
    at = -1
    for _ in range(_MAX_POSITIONS * 10):
        if (at := lower.find(needle, at + 1)) < 0:
            return
        yield at


def _begins_word(lower: str, at: int) -> bool:
    before = lower[at - 1] if at else " "
    return not before.isalnum() if before < "\x80" else words.is_unspaced(before)


def _find_words(cased: str, lower: str, start: str) -> list[tuple[int, str]]:
    """Find the words that begin with `start`, with their offsets.

    Each part of a camelCase word counts as a word too.
    """
    found = []
    for at in _find_offsets(lower, start):
        whole = _begins_word(lower, at)
        if not (whole or (cased[at].isupper() and not cased[at - 1 : at + 2].isupper())):
            continue
        match = _WORD.match(lower, at)
        word = match[0] if match else start
        if not word.isascii():
            word = question.split_words(word)[0]
        if whole:
            found.append((at, word))
        if not whole or cased[at + 1 : at + len(word)] != word[1:]:
            found.append((at, words.split_camel_case(cased[at : at + len(word)])[0].lower()))
        if len(found) >= _MAX_POSITIONS:
            break
    return found


def _find_spans(lower: str, term: Term, stems: dict[str, str]) -> list[tuple[int, int]]:
    """Find the spans of a term that is a literal, a symbol or a phrase."""
    text, kind = term.part.text, term.part.kind
    if kind != question.PHRASE:
        offsets = (at for at in _find_offsets(lower, text) if kind == question.LITERAL or _begins_word(lower, at))
        return [(at, at + len(text)) for at in offsets][:_MAX_POSITIONS]
    starts = [word if len(word) < 4 or not word.isascii() else stems.get(word, word)[:-1] for word in text.split()]
    if not all(start in lower for start in starts):
        return []
    spans = (
        (at, _find_phrase_end(lower, at, starts)) for at in _find_offsets(lower, starts[0]) if _begins_word(lower, at)
    )
    return [span for span in spans if span[1]][:_MAX_POSITIONS]


def _find_phrase_end(lower: str, at: int, starts: list[str]) -> int:
    """Return where a phrase ends, if words that begin with `starts` follow each other from `at`. Otherwise return 0."""
    at += len(starts[0])
    for start in starts[1:]:
        following = lower.find(start, at, at + 13 + len(start))
        if following < 0 or not re.fullmatch(r"[a-z]{0,9}[\W_]{0,4}", lower[at:following]):
            return 0
        at = following + len(start)
    return at + len(re.split("[^a-z]", lower[at : at + 9])[0])
