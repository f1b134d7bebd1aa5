"""Put the content that a caller sends into an existing note."""

from __future__ import annotations

from collections.abc import Sequence

from secondbrain.core.errors import RefusedError
from secondbrain.core.query import split_tags
from secondbrain.storage.okf import edit, sections
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.text import normalize_line_ends
from secondbrain.storage.okf.values import Value, items_of

from .content import Content
from .fields import build_frontmatter

_TAG_KEYS = ("tags", "tag")


def replace_text(note: Document, sent: Content, section: str | None) -> Document:
    """Replace the whole text, or one section."""
    if section is None:
        return edit.with_fields(_replace_whole_text(note, sent.text), sent.find_changed_keys(note))
    return _add_sent_keys(edit.with_content(note, sent.text, section), sent)


def append_text(note: Document, sent: Content, section: str | None) -> Document:
    """Add to the text, or to one section.

    If the caller sends the whole file back with more text, only that text is added.
    """
    if sent.is_file and section is None and _starts_with_note(sent.text, note):
        note = _replace_whole_text(note, sent.text)
    elif sent.text.strip():
        note = edit.append_content(note, sent.text, section)
    return _add_sent_keys(note, sent)


def keep_private(note: Document) -> Document:
    """Tag a note as private, unless it still is.

    Use this when the mark was in text that has been replaced, or in sent frontmatter that could not be applied.
    """
    if note.is_private:
        return note
    try:
        return edit.with_fields(note, build_frontmatter({"tags": [*note.own_tags, "private"]}, note))
    except RefusedError:
        from secondbrain.storage.okf.merge import mark_as_private

        return mark_as_private(note)


def _starts_with_note(text: str, note: Document) -> bool:
    """Tell whether `text` starts with the note's whole prose."""
    old = normalize_line_ends(note.content)
    prose = old[: sections.find_prose_end(old)].strip()
    return f"{normalize_line_ends(text).strip()}\n".startswith(f"{prose}\n")


def _replace_whole_text(note: Document, text: str) -> Document:
    plain = normalize_line_ends(text)
    fitted = sections.build_replacement(normalize_line_ends(note.content), plain)
    return edit.with_content(note, text if fitted == plain else fitted)


def _add_sent_keys(note: Document, sent: Content) -> Document:
    """Set the keys that were sent with a part of the text. They say nothing about the rest, so lists only grow."""
    keys = sent.find_changed_keys(note)
    for key, value in keys.items():
        old: Sequence[Value] = note.own_tags if key in _TAG_KEYS else items_of(note.fields.get(key))
        new: Sequence[Value] = split_tags(value) if key in _TAG_KEYS and isinstance(value, str) else items_of(value)
        if key in _TAG_KEYS or isinstance(value, list) or isinstance(note.fields.get(key), list):
            keys[key] = [*old, *(item for item in new if item not in old)]
    return edit.with_fields(note, keys)
