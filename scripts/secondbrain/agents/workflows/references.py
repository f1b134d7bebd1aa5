"""The sections of this product's own references that bear on a question."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from secondbrain.storage.okf import markdown
from secondbrain.storage.okf.document import Document

from .catalog import our_pages
from .ranking import ranked

_SECTION_CHARACTERS = 900


class Section(NamedTuple):
    path: str
    heading: str
    text: str


def sections_for(words: str) -> list[Section]:
    """The best first."""
    sections = [section for page in our_pages("references") for section in _sections(page)]
    return [sections[place] for place in ranked([(section.heading, section.text) for section in sections], words)]


def _sections(page: Document) -> Iterator[Section]:
    """A long table comes a few rows at a time, so any row can be found."""
    headings = markdown.headings(page.body, page.prose)
    for heading, end in zip(headings, [*(heading.start for heading in headings[1:]), None], strict=False):
        part = ""
        for line in page.body[heading.end : end].strip().split("\n"):
            if len(part) > _SECTION_CHARACTERS and (not line or line.startswith("|")):
                yield Section(page.path, heading.title, part.strip())
                part = ""
            part += "" if line.startswith("<!--") else line + "\n"
        if part.strip():
            yield Section(page.path, heading.title, part.strip())
