"""Put the content that a caller sends into a note that exists."""

from __future__ import annotations

from collections.abc import Sequence

from secondbrain.core.errors import RefusedError
from secondbrain.core.query import split_tags
from secondbrain.storage.okf import edit, sections
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.text import plain_line_ends
from secondbrain.storage.okf.values import Value, items_of

from .content import Content
from .fields import frontmatter_for

_TAG_KEYS = ("tags", "tag")


def replace_text(note: Document, sent: Content, section: str | None) -> Document:
    """Replace the whole text, or one section."""
    if section is None:
        return edit.with_fields(_with_whole_text(note, sent.text), sent.changed_keys(note))
    return _with_added_keys(edit.with_content(note, sent.text, section), sent)


def append_text(note: Document, sent: Content, section: str | None) -> Document:
    """Add to the text, or to one section. Of a file that was read, added to and sent back, only the rest is new."""
    if sent.is_file and section is None and _repeats(sent.text, note):
        note = _with_whole_text(note, sent.text)
    elif sent.text.strip():
        note = edit.appended(note, sent.text, section)
    return _with_added_keys(note, sent)


def keep_private(note: Document) -> Document:
    """Tag a note whose private mark went with its old text, or came in frontmatter that could not be taken."""
    if note.is_private:
        return note
    try:
        return edit.with_fields(note, frontmatter_for({"tags": [*note.own_tags, "private"]}, note))
    except RefusedError:
        from secondbrain.storage.okf.merge import as_private

        return as_private(note)


def _repeats(text: str, note: Document) -> bool:
    """Whether `text` starts with all that the note says."""
    old = plain_line_ends(note.content)
    said = old[: sections.prose_end(old)].strip()
    return f"{plain_line_ends(text).strip()}\n".startswith(f"{said}\n")


def _with_whole_text(note: Document, text: str) -> Document:
    plain = plain_line_ends(text)
    fitted = sections.replacement(plain_line_ends(note.content), plain)
    return edit.with_content(note, text if fitted == plain else fitted)


def _with_added_keys(note: Document, sent: Content) -> Document:
    """Set the keys that came with a part of the text. That says nothing of the rest, so lists only grow."""
    keys = sent.changed_keys(note)
    for key, value in keys.items():
        old: Sequence[Value] = note.own_tags if key in _TAG_KEYS else items_of(note.fields.get(key))
        new: Sequence[Value] = split_tags(value) if key in _TAG_KEYS and isinstance(value, str) else items_of(value)
        if key in _TAG_KEYS or isinstance(value, list) or isinstance(note.fields.get(key), list):
            keys[key] = [*old, *(item for item in new if item not in old)]
    return edit.with_fields(note, keys)
