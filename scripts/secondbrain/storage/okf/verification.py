"""Decide which of a note's verifications still count. Each covers only the text that was verified."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING

from secondbrain.core import clock
from secondbrain.core.errors import RefusedError
from secondbrain.core.hashing import content_hash

from .values import Value, field_of, items_of, texts_in

if TYPE_CHECKING:
    from .document import Document

VERIFIED, TEXT_HASH = "verified", "sb_text"
# These keys, and all that start with `sb_`, name, file or date a note. Any other is part of what the note says.
_FILING_KEYS = frozenset(
    [
        "title",
        "aliases",
        "alias",
        "type",
        "tags",
        "tag",
        "private",
        "status",
        "stale_after",
        "cssclasses",
        VERIFIED,
        "generated",
        "timestamp",
        "created",
        "updated",
        "modified",
        "date created",
        "date modified",
    ]
)


def text_hash(note: Document) -> str:
    """Hash what the note says: its body and its properties, whatever their line ends, order or quoting."""
    properties = {
        key: value
        for key, value in note.fields.items()
        if key not in _FILING_KEYS and not key.startswith("sb_") and any(texts_in(value))
    }
    return content_hash(json.dumps([properties, note.body.strip("\n")], sort_keys=True).encode())[:16]


def list_verifiers(note: Document) -> list[str]:
    """List those who have verified the note as it now stands."""
    events = _list_events(note)
    current = text_hash(note) if events else ""
    return [actor for event in events if (actor := field_of(event, "by")) and _is_current(event, note, current)]


def keep_verifications(before: Document, after: Document) -> Document:
    """Keep the valid verifications valid after an edit that does not change the meaning, such as a rename."""
    if VERIFIED not in before.fields:
        return after
    old, new = text_hash(before), text_hash(after)
    return _set_hash(after, new, lambda event: _is_current(event, before, old) and not _is_current(event, after, new))


def pin_verifications(before: Document, after: Document) -> Document:
    """If an edit changes the text, tie each verification that has no hash to the old text, so that it lapses."""
    if VERIFIED not in before.fields:
        return after
    old, new = text_hash(before), text_hash(after)
    if old == new:
        return after
    return _set_hash(after, old, lambda event: not field_of(event, TEXT_HASH) and _is_current(event, after, new))


def _list_events(note: Document) -> list[Value]:
    return items_of(note.fields.get(VERIFIED))


def _is_current(event: Value, note: Document, current_hash: str) -> bool:
    """Check whether a verification covers the note's current text.

    Other programs record no hash. Their verifications count unless the note says that it was changed later.
    """
    if recorded := field_of(event, TEXT_HASH):
        return recorded == current_hash
    written = field_of(event, "at")
    verified = clock.read_time(written)
    changed = note.edit_time
    if not (verified and changed):
        return True
    if ":" not in written:  # a day, which may mean any time of it
        return clock.local(changed).date() <= clock.local(verified).date()
    return clock.local(changed) <= clock.local(verified)


def _set_hash(note: Document, digest: str, is_chosen: Callable[[Value], bool]) -> Document:
    from .edit import with_fields

    old = _list_events(note)
    new = [event | {TEXT_HASH: digest} if isinstance(event, dict) and is_chosen(event) else event for event in old]
    if new == old:
        return note
    try:
        return with_fields(note, {VERIFIED: new if isinstance(note.fields[VERIFIED], list) else new[0]})
    except RefusedError:  # frontmatter that cannot be edited must not stop an edit of the body
        return note
