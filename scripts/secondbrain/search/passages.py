"""Cut the passage that best answers a question out of a note."""

from collections.abc import Sequence

from secondbrain.core.named_tuple import NamedTuple

from . import question
from .ranking import best_window
from .term_positions import TermPosition
from .terms import Term

_HEADING_CHARACTERS = 200
_STARTS = ("\n", ". ", "? ", "! ", "。", "？", "！")


class NoteText(NamedTuple):
    """A row of the table `texts`."""

    body_at: int
    outline: str
    names: str
    labels: str
    headings: str
    text: str


class Passage(NamedTuple):
    text: str  # with an ellipsis where a sentence was cut
    heading: str | None
    highlights: list[tuple[int, int]]


def best_passage(
    note: NoteText, spots: Sequence[TermPosition], terms: Sequence[Term], size: int, span: tuple[int, int] | None = None
) -> Passage:
    """Up to `size` characters around the best spots, or with none, the note's opening. All that within any `span`."""
    text = note.text
    if span:
        spots = [spot for spot in spots if span[0] <= spot.start < span[1]]
    _, first, last = best_window(spots, terms, size * 3 // 4)
    has_body = bool(text[note.body_at : note.body_at + 200].strip())
    if not spots:
        first = last = max(note.body_at if has_body else 0, span[0] if span else 0)
    starts = [note.body_at + int(offset) for offset in note.outline.split()]
    above = sum(start <= (first + last) // 2 for start in starts)
    floor, ceiling = note.body_at if first >= note.body_at and has_body else 0, len(text)
    if (spots or span) and ceiling - floor > size:  # stay in the section, unless the whole note fits
        floor = min(starts[above - 1], first) if above else floor
        ceiling = next((start for start in starts[above:] if start >= last), ceiling)
    start, cut_before = _opening(text, first, max(floor, last - size + 2))
    if ceiling - floor <= size:
        start, cut_before = floor, False
    end, cut_after = ceiling, False
    if ceiling - start > size - cut_before:
        end, cut_after = _ending(text, min(last, start + size - 2), start + size - 2, size)
    heading = note.headings.split("\n")[above - 1][:_HEADING_CHARACTERS] if above else ""
    if heading and start == starts[above - 1] and 0 < (line_end := text.find("\n", start, end)) < first:
        start = line_end  # the heading is given beside the passage
    while start < end and text[start].isspace():
        start += 1
    shift = start - cut_before
    marked = [spot for spot in spots if start <= spot.start and spot.end <= end and _is_shown(terms[spot.term])]
    return Passage(
        "…" * cut_before + text[start:end].rstrip() + "…" * cut_after,
        heading or None,
        [(spot.start - shift, spot.end - shift) for spot in marked],
    )


def _is_shown(term: Term) -> bool:
    return term.part.counts or term.part.kind != question.LITERAL


def _opening(text: str, first: int, earliest: int) -> tuple[int, bool]:
    """The start of the paragraph, else of the sentence, else of a word, between `earliest` and `first`."""
    earliest = min(earliest, first)
    for marks in (("\n\n",), _STARTS):
        found = [at + len(mark) for mark in marks if (at := text.rfind(mark, max(0, earliest - len(mark)), first)) >= 0]
        if found:
            return max(found), False
        if earliest == 0:
            return 0, False
    earliest = max(earliest, first - 60)
    return (text.find(" ", earliest, first) + 1) or earliest, True


def _ending(text: str, last: int, latest: int, size: int) -> tuple[int, bool]:
    """The end of a sentence near `latest`, else of a word, and not before `last`."""
    earliest = max(last, latest - size // 2)
    if found := [at + 1 for mark in _STARTS if (at := text.rfind(mark, earliest, latest)) >= 0]:
        return max(found), False
    return text.rfind(" ", earliest, latest) + 1 or latest, True


def on_one_line(passage: Passage) -> Passage:
    """The passage with each run of white space as one space, and its highlights moved to match."""

    def moved(offset: int) -> int:
        return len(" ".join((passage.text[:offset] + ".").split())) - 1

    return Passage(
        " ".join(passage.text.split()), passage.heading, [(moved(a), moved(b)) for a, b in passage.highlights]
    )
