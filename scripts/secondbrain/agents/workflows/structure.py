"""Find what several notes have in common: properties, headings, labelled lines, and opening and closing lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from statistics import mean, median
from typing import NamedTuple

from secondbrain.core.paths import fold
from secondbrain.storage.okf import markdown
from secondbrain.storage.okf.document import Document

_AUTOMATIC_KEYS = ("type", "title", "generated", "verified", "sources")
_LABEL = r"(?m)^[ \t]*(?:[-*+] +)?(?:\*\*)?([^\W\d_][\w ]{1,30}?)(?:\*\*)?::?(?:\*\*)?(?=\s|\Z)"
_SHORT_LINE = 60


class Shared(NamedTuple):
    """A property or part, and the number of notes that have it."""

    text: str
    notes: int


class Structure(NamedTuple):
    """The properties and parts that some notes share."""

    properties: list[Shared]
    parts: list[Shared]  # in their usual order
    words: int  # the median length


def _find_parts(note: Document) -> Iterator[tuple[int, str]]:
    """Yield the position and text of a note's headings, labels, and short opening and closing lines."""
    for heading in markdown.list_headings(note.body, note.prose):
        yield heading.start, f"{'#' * heading.level} {heading.title[:100]}"
    yield from ((label.start(), f"{label[1]}:") for label in re.finditer(_LABEL, note.prose))
    lines = [line.strip() for line in note.prose.split("\n") if line.strip()]
    opening = [(-1, line) for line in lines[:1]]
    closing = [(len(note.body), line) for line in lines[1:][-2:]]
    for place, line in opening + closing:
        if len(line) <= _SHORT_LINE and line[0].isalpha() and ":" not in line and "\x1a" not in line:
            yield place, line


def _find_shared(lists: Sequence[Sequence[str]]) -> list[Shared]:
    """Return the texts that are in half the lists or more, and in at least two.

    Numbers, as in `Week 12`, are ignored.
    """
    seen: dict[str, list[tuple[float, str]]] = {}
    for texts in lists:
        own: dict[str, tuple[float, str]] = {}
        for place, text in enumerate(texts):
            own.setdefault(re.sub(r"\d+", "0", fold(text).lstrip("# ").rstrip(": ")), (place / len(texts), text))
        for key, found in own.items():
            seen.setdefault(key, []).append(found)
    common = [found for found in seen.values() if len(found) >= max(2, len(lists) / 2)]
    common.sort(key=lambda found: mean(place for place, _ in found))
    return [Shared(_generalise([text for _, text in found]), len(found)) for found in common]


def _generalise(texts: list[str]) -> str:
    """Return the first text, with `{n}` in place of its numbers if they vary."""
    numbers = {tuple(re.findall(r"\d+", text)) for text in texts}
    return texts[0] if len(numbers) == 1 else re.sub(r"\d+(?:[-/.:]\d+)*", "{n}", texts[0])


def find_common_structure(notes: Sequence[Document]) -> Structure:
    keys = [[key for key in note.fields if key not in _AUTOMATIC_KEYS and not key.startswith("sb_")] for note in notes]
    parts = [[text for _, text in sorted(_find_parts(note), key=lambda part: part[0])] for note in notes]
    return Structure(_find_shared(keys), _find_shared(parts), int(median(len(note.body.split()) for note in notes)))
