"""Keep the fields of a record that we have no name for. Those that hold its text become the note's body."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from secondbrain.core.errors import InvalidError

PROPERTIES = ("description", "aliases", "status", "due", "stale_after")  # frontmatter keys that mean something to us
TEXT_NAMES = ("text", "body", "markdown", "md", "note", "notes", "contents", "textcontent", "text_content", "message")
_NEVER_TEXT = ("aliases", "status", "due", "stale_after", "private", "visibility", "created", "updated", "date")
_LONGEST_PROPERTY = 200  # characters
_LONGEST_STATUS = 4  # words, as in "waiting for a reply"
_MAX_DEPTH = 32


def is_given(value: object) -> bool:
    """Tell whether a value is neither null nor empty."""
    return value not in (None, "", [], {})


def split_text(fields: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """Return the body for a record that has no field for one, and the fields that stay as properties.

    The body is the field with a usual name for text. Failing that, it shows every field that holds words.
    """
    keys = [key for key, value in fields.items() if key.lower() in TEXT_NAMES and _collect_words(value)]
    is_named = bool(keys)
    if not is_named:
        candidates = (key for key in fields if key.lower() not in _NEVER_TEXT and not key.startswith("sb_"))
        keys = [key for key in candidates if _collect_words(fields[key])]
    texts = {key: _collect_words(fields[key]) for key in keys}
    moved = {key for key, text in texts.items() if isinstance(fields[key], str) and (is_named or _is_long(text))}
    if len(texts) == 1:
        [body] = texts.values()
    else:
        lines = [f"{key}: {text}" for key, text in texts.items() if not _is_long(text)]
        body = "\n\n".join(lines + [f"## {key}\n\n{text}" for key, text in texts.items() if _is_long(text)])
    return body, {key: value for key, value in fields.items() if key not in moved}


def find_prose_status(fields: Mapping[str, Any]) -> str:
    """Return a `status` that is a sentence, as in a social media post, or "". Search does not read that key."""
    status = fields.get("status")
    return status if isinstance(status, str) and len(status.split()) > _LONGEST_STATUS else ""


def combine_fields(*groups: Mapping[str, Any]) -> dict[str, Any]:
    """Join groups of frontmatter keys. Raises if two give one key different values, as one would be lost."""
    fields: dict[str, Any] = {}
    for group in groups:
        for key, value in group.items():
            if is_given(value) and is_given(fields.get(key)) and fields[key] != value:
                raise InvalidError(f'it has two values for "{key[:40]}"; rename or remove one')
            if not is_given(fields.get(key)):
                fields[key] = value
    return fields


def _is_long(text: str) -> bool:
    return "\n" in text or len(text) > _LONGEST_PROPERTY


def _collect_words(value: object) -> str:
    """Join the strings in a value, at any depth, that have a letter in them."""
    return "\n\n".join(text for text in _walk_strings(value, _MAX_DEPTH) if any(map(str.isalpha, text)))


def _walk_strings(value: object, depth: int) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)) and depth:  # what lies deeper is refused as frontmatter
        for item in value.values() if isinstance(value, dict) else value:
            yield from _walk_strings(item, depth - 1)
