"""Keep a stranger's text from tagging itself into every conversation. Only the user can do that, with `--tags`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise

from secondbrain.core.paths import fold
from secondbrain.storage.okf import edit, markdown
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.roles import STANDING_TAGS

from .readers.prose import fenced


def is_standing(tag: str) -> bool:
    return fold(tag) in STANDING_TAGS


def as_note(text: str) -> Document:
    return edit.new_document("a.md", {"type": "Note"}, text, 0)


def promotes_itself(note: Document) -> bool:
    """Tell whether a text puts its note into every conversation, or gives it a name that another note may have."""
    return any(map(is_standing, note.inline_tags)) or bool(note.aliases)


def unpinned(text: str) -> str:
    """Escape each standing tag and alias. Should one be left all the same, show the whole text as code."""
    tags = re.finditer(r"(?<![^\s*(])(?<!\]\()#[^\s#]+", markdown.without_code(text))
    text = _escaped(text, (tag.start() for tag in tags if any(map(is_standing, markdown.inline_tags(tag[0])))))
    if promotes_itself(as_note(text)):  # in Logseq's forms: `tags:: pinned`, `#[[pinned]]` and `alias:: Atlas`
        forms = re.finditer(r"(?<=:)(?=:)|(?<=#)(?=\[\[)", markdown.without_code(text))
        text = _escaped(text, (found.start() for found in forms))
    return fenced(text) if promotes_itself(as_note(text)) else text


def _escaped(text: str, offsets: Iterable[int]) -> str:
    return "\\".join(text[start:end] for start, end in pairwise([0, *offsets, len(text)]))
