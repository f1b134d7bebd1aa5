"""Cut a note into the pieces that are embedded."""

from __future__ import annotations

from collections.abc import Iterator

# A piece is a few short paragraphs, or one long one: packing 600 characters measured worse, as each then mixes more
# subjects. 1,500 bytes of any script stay near a small model's 512 tokens.
_PACKED, _LONGEST = 300, 1500
_SHORTEST_SECTION = 200
_TITLE_CHARACTERS = 200
_BREAKS = ("\n", ". ", "? ", "! ", "。", "？", "！", " ")


def spans(text: str) -> list[tuple[int, int]]:
    """Where each piece starts and ends. An edit moves no cut before it, and as a rule none after the next heading."""
    found: list[tuple[int, int]] = []
    for start, end in _paragraphs(text):
        held = found[-1][1] - found[-1][0] if found else 0
        opens_section = text.startswith("#", start) and held >= _SHORTEST_SECTION
        if found and not opens_section and (end - found[-1][0] <= _PACKED or held < _SHORTEST_SECTION // 2):
            found[-1] = found[-1][0], end
        else:
            found.append((start, end))
    return found or [(0, 0)]  # the title alone


def worded(title: str, text: str, span: tuple[int, int]) -> str:
    """What the model reads. The title says what a piece from the middle of a note is about."""
    return f"{title[:_TITLE_CHARACTERS]}\n\n{text[span[0] : span[1]]}".strip()


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for paragraph in text.split("\n\n"):
        if body := paragraph.strip():
            first = start + len(paragraph) - len(paragraph.lstrip())
            yield from _cut(text, first, first + len(body), _LONGEST * len(body) // len(body.encode(errors="replace")))
        start += len(paragraph) + 2


def _cut(text: str, start: int, end: int, longest: int) -> Iterator[tuple[int, int]]:
    """In about equal parts, at the end of a line, else of a sentence, else of a word."""
    while end - start > longest:
        aim = start + (end - start) // -((start - end) // longest)
        ends = (text.rfind(mark, (start + aim) // 2, aim) + 1 for mark in _BREAKS)
        cut = next(filter(None, ends), aim)
        yield start, cut
        start = cut
    yield start, end
