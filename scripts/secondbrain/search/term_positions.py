"""Find where a question's terms stand in the notes that may answer it."""

import re
from collections.abc import Iterator, Sequence

from secondbrain.core.named_tuple import NamedTuple
from secondbrain.storage.index import folding, words

from . import question
from .lexicon import Lexicon
from .terms import Term

_MOST = 2000  # of one term in one note: its score has long stopped rising by then
_WORD = re.compile(r"[^\0-/:-`{-\x7f]{1,64}")  # of text in lower case


class TermPosition(NamedTuple):
    start: int
    end: int
    term: int
    worth: float


def find_term_positions(texts: Sequence[str], terms: Sequence[Term], lexicon: Lexicon) -> list[list[TermPosition]]:
    """For each text, as the index stores it, the spots in order."""
    starts = [
        (number, term.starts) for number, term in enumerate(terms) if term.part.kind == question.WORD and term.notes
    ]
    others = [(number, term) for number, term in enumerate(terms) if term.part.kind != question.WORD and term.notes]
    stems = lexicon.stems(())
    spelt = [(place, spelling) for place, text in enumerate(texts) for spelling in folding.spellings(text)]
    candidates = []
    for _, (cased, _) in spelt:
        lower = cased.lower()
        spots = [TermPosition(*span, number, 1.0) for number, term in others for span in _spans(lower, term, stems)]
        seen = [(number, *word) for number, known in starts for start in known for word in _words(cased, lower, start)]
        candidates.append((spots, " the " in lower, seen))
    stems = lexicon.stems(word for _, _, seen in candidates for _, _, word in seen)
    found: list[list[TermPosition]] = [[] for _ in texts]
    for (place, spelling), (spots, in_english, seen) in zip(spelt, candidates, strict=True):
        last = None
        for number, at, word in seen:
            if (number, at) != last and (worth := terms[number].worth(word, stems[word], in_english)):
                spots.append(TermPosition(at, at + len(word), number, worth))
                last = number, at
        if spelling.uneven:
            source = spelling.source_offset
            spots = [TermPosition(source(start), source(end), term, worth) for start, end, term, worth in spots]
        found[place] = _joined(found[place], spots) if found[place] else sorted(spots)
    return found


def _joined(first: list[TermPosition], second: list[TermPosition]) -> list[TermPosition]:
    """The spots in two spellings of one text. Where both have a term at one place, the better spot counts."""
    best = {(spot.start, spot.term): spot for spot in sorted(first + second, key=lambda spot: spot.worth)}
    return sorted(best.values())


def _places(lower: str, needle: str) -> Iterator[int]:
    at = -1
    for _ in range(_MOST * 10):
        if (at := lower.find(needle, at + 1)) < 0:
            return
        yield at


def _begins_word(lower: str, at: int) -> bool:
    before = lower[at - 1] if at else " "
    return not before.isalnum() if before < "\x80" else words.is_unspaced(before)


def _words(cased: str, lower: str, start: str) -> list[tuple[int, str]]:
    """The words that begin with `start`. A hump of a camelCase word begins one too."""
    found = []
    for at in _places(lower, start):
        whole = _begins_word(lower, at)
        if not (whole or (cased[at].isupper() and not cased[at - 1 : at + 2].isupper())):
            continue
        match = _WORD.match(lower, at)
        word = match[0] if match else start
        if not word.isascii():
            word = question.pieces(word)[0]
        if whole:
            found.append((at, word))
        if not whole or cased[at + 1 : at + len(word)] != word[1:]:
            found.append((at, words.split_humps(cased[at : at + len(word)])[0].lower()))
        if len(found) >= _MOST:
            break
    return found


def _spans(lower: str, term: Term, stems: dict[str, str]) -> list[tuple[int, int]]:
    text, kind = term.part.text, term.part.kind
    if kind != question.PHRASE:
        places = (at for at in _places(lower, text) if kind == question.LITERAL or _begins_word(lower, at))
        return [(at, at + len(text)) for at in places][:_MOST]
    starts = [word if len(word) < 4 or not word.isascii() else stems.get(word, word)[:-1] for word in text.split()]
    if not all(start in lower for start in starts):
        return []
    spans = ((at, _phrase_end(lower, at, starts)) for at in _places(lower, starts[0]) if _begins_word(lower, at))
    return [span for span in spans if span[1]][:_MOST]


def _phrase_end(lower: str, at: int, starts: list[str]) -> int:
    """Where words that begin with `starts` end, if they follow each other from `at`. Otherwise 0."""
    at += len(starts[0])
    for start in starts[1:]:
        following = lower.find(start, at, at + 13 + len(start))
        if following < 0 or not re.fullmatch(r"[a-z]{0,9}[\W_]{0,4}", lower[at:following]):
            return 0
        at = following + len(start)
    return at + len(re.split("[^a-z]", lower[at : at + 9])[0])
