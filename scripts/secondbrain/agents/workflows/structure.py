"""What several notes have in common: properties, headings, labelled lines, and how they open and close."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from statistics import mean, median
from typing import NamedTuple

from secondbrain.core.paths import fold
from secondbrain.storage.okf import markdown
from secondbrain.storage.okf.document import Document

_KEPT_FOR_YOU = ("type", "title", "generated", "verified", "sources")
_LABEL = r"(?m)^[ \t]*(?:[-*+] +)?(?:\*\*)?([^\W\d_][\w ]{1,30}?)(?:\*\*)?::?(?:\*\*)?(?=\s|\Z)"
_SHORT_LINE = 60


class Shared(NamedTuple):
    text: str
    notes: int


class Structure(NamedTuple):
    properties: list[Shared]
    parts: list[Shared]  # in their usual order
    words: int  # of the middle one


def _parts(note: Document) -> Iterator[tuple[int, str]]:
    for heading in markdown.headings(note.body, note.prose):
        yield heading.start, f"{'#' * heading.level} {heading.title[:100]}"
    yield from ((label.start(), f"{label[1]}:") for label in re.finditer(_LABEL, note.prose))
    lines = [line.strip() for line in note.prose.split("\n") if line.strip()]
    for place, line in [*((-1, line) for line in lines[:1]), *((len(note.body), line) for line in lines[1:][-2:])]:
        if len(line) <= _SHORT_LINE and line[0].isalpha() and ":" not in line and "\x1a" not in line:
            yield place, line


def _shared(lists: Sequence[Sequence[str]]) -> list[Shared]:
    """What at least half have, and at least two. Numbers vary, as in `Week 12`, and are not compared."""
    seen: dict[str, list[tuple[float, str]]] = {}
    for texts in lists:
        own: dict[str, tuple[float, str]] = {}
        for place, text in enumerate(texts):
            own.setdefault(re.sub(r"\d+", "0", fold(text).lstrip("# ").rstrip(": ")), (place / len(texts), text))
        for key, found in own.items():
            seen.setdefault(key, []).append(found)
    common = [found for found in seen.values() if len(found) >= max(2, len(lists) / 2)]
    common.sort(key=lambda found: mean(place for place, _ in found))
    return [Shared(_wording([text for _, text in found]), len(found)) for found in common]


def _wording(texts: list[str]) -> str:
    numbers = {tuple(re.findall(r"\d+", text)) for text in texts}
    return texts[0] if len(numbers) == 1 else re.sub(r"\d+(?:[-/.:]\d+)*", "{n}", texts[0])


def structure_of(notes: Sequence[Document]) -> Structure:
    keys = [[key for key in note.fields if key not in _KEPT_FOR_YOU and not key.startswith("sb_")] for note in notes]
    parts = [[text for _, text in sorted(_parts(note), key=lambda part: part[0])] for note in notes]
    return Structure(_shared(keys), _shared(parts), int(median(len(note.body.split()) for note in notes)))
