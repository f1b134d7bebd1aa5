"""Find the sections of second-brain's own references that match a question."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from secondbrain.storage.okf import markdown
from secondbrain.storage.okf.document import Document

from .catalog import read_skill_pages
from .routing import rank_texts

_SECTION_CHARACTERS = 900


class Section(NamedTuple):
    """A section of a reference page, or a few rows of a long table."""

    path: str
    heading: str
    text: str


def find_sections(words: str) -> list[Section]:
    """Return the sections that share a word with `words`, best first."""
    sections = [section for page in read_skill_pages("references") for section in _split_sections(page)]
    return [sections[place] for place in rank_texts([(section.heading, section.text) for section in sections], words)]


def _split_sections(page: Document) -> Iterator[Section]:
    """Split a page at its headings. A long table is split every few rows, so that any row can be found."""
    headings = markdown.list_headings(page.body, page.prose)
    for heading, end in zip(headings, [*(heading.start for heading in headings[1:]), None], strict=False):
        part = ""
        for line in page.body[heading.end : end].strip().split("\n"):
            if len(part) > _SECTION_CHARACTERS and (not line or line.startswith("|")):
                yield Section(page.path, heading.title, part.strip())
                part = ""
            if not line.startswith("<!--"):
                part += line + "\n"
        if part.strip():
            yield Section(page.path, heading.title, part.strip())
