"""Cut a note into the pieces that are embedded."""

from __future__ import annotations

from collections.abc import Iterator

# A piece is a few short paragraphs, or one long one. Packing more measured worse, as each then mixes more subjects.
PACKED_FOR_MODEL, PACKED_FOR_TABLE = 300, 150  # characters
# 1,500 bytes of any script stay near a small model's 512 tokens.
_MAX_BYTES = 1500
_SHORTEST_SECTION = 200
_TITLE_CHARACTERS = 200
_BREAKS = ("\n", ". ", "? ", "! ", "。", "？", "！", " ")


def cut_into_spans(text: str, packed_chars: int = PACKED_FOR_MODEL) -> list[tuple[int, int]]:
    """Return the start and end of each piece.

    An edit moves no cut before it, and as a rule none after the next heading.
    """
    found: list[tuple[int, int]] = []
    for start, end in _split_paragraphs(text):
        last_length = found[-1][1] - found[-1][0] if found else 0
        opens_section = text.startswith("#", start) and last_length >= _SHORTEST_SECTION
        if found and not opens_section and (end - found[-1][0] <= packed_chars or last_length < _SHORTEST_SECTION // 2):
            found[-1] = found[-1][0], end
        else:
            found.append((start, end))
    return found or [(0, 0)]  # the title alone


def format_for_model(title: str, text: str, span: tuple[int, int]) -> str:
    """Return the text that the model embeds. The title tells it what a piece from the middle of a note is about."""
    return f"{title[:_TITLE_CHARACTERS]}\n\n{text[span[0] : span[1]]}".strip()


def _split_paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each paragraph, cutting any that has too many bytes."""
    start = 0
    for paragraph in text.split("\n\n"):
        if body := paragraph.strip():
            first = start + len(paragraph) - len(paragraph.lstrip())
            max_chars = _MAX_BYTES * len(body) // len(body.encode(errors="replace"))
            yield from _cut(text, first, first + len(body), max_chars)
        start += len(paragraph) + 2


def _cut(text: str, start: int, end: int, max_chars: int) -> Iterator[tuple[int, int]]:
    """Cut a span into about equal parts, at the end of a line, or else of a sentence, or else of a word."""
    while end - start > max_chars:
        parts = (end - start + max_chars - 1) // max_chars
        aim = start + (end - start) // parts
        ends = (text.rfind(mark, (start + aim) // 2, aim) + 1 for mark in _BREAKS)
        cut = next(filter(None, ends), aim)
        yield start, cut
        start = cut
    yield start, end
