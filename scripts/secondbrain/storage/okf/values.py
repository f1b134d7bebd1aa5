"""Read frontmatter values. Scalars are kept as they were written until a caller asks for their type."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from typing import Any

Value = str | list["Value"] | dict[str, "Value"]

NULLS = ("", "~", "null", "Null", "NULL")
_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
# Only numbers that JSON gives back as they were: `007` and a 20-digit id stay text.
_NUMBER = r"[-+]?(?:0|[1-9][0-9]{0,14})((?:\.[0-9]+)?(?:[eE][-+][0-9]{1,2})?)"


class Plain(str):
    """A scalar without quotes, which YAML may take for a number, a date, a truth value or nothing."""

    __slots__ = ()


def to_json_value(value: Value) -> Any:
    """Convert a value to JSON's types. Dates stay text."""
    if isinstance(value, list):
        return [to_json_value(item) for item in value]
    if isinstance(value, dict):
        return {str(key): to_json_value(item) for key, item in value.items()}
    if not isinstance(value, Plain):
        return value
    if value in NULLS:
        return None
    if number := re.fullmatch(_NUMBER, value):
        return float(value) if number[1] else int(value)
    return _BOOLEANS.get(value, str(value))


def to_hashable(value: Any) -> Hashable:
    """Convert a value to a form that a set can hold. Equal values give equal results."""
    if isinstance(value, dict):
        return frozenset((key, to_hashable(item)) for key, item in value.items())
    return tuple(map(to_hashable, value)) if isinstance(value, (list, tuple)) else value


def text_of(value: Value | None) -> str:
    """Return a scalar as it was written, or "" for a collection or a null."""
    if not isinstance(value, str) or (value in NULLS and isinstance(value, Plain)):
        return ""
    return value.strip()


def items_of(value: Value | None) -> list[Value]:
    """Return a list as it is, a null or empty scalar as no items, and any other value as a list of one."""
    if isinstance(value, list):
        return value
    if isinstance(value, dict) or (value and text_of(value)):
        return [value]
    return []


def field_of(value: Value | None, key: str) -> str:
    """Return the text under `key` in a mapping, or "" if there is none."""
    return text_of(value.get(key)) if isinstance(value, dict) else ""


def is_set(value: Value | None) -> bool:
    """Check whether a flag is on. Anything but a clear no counts, such as `yes` or a date."""
    return any(text.lower() not in ("false", "no", "off", "0") for text in texts_in(value))


def texts_in(value: Value | None) -> Iterator[str]:
    """Yield every scalar in a value, however deeply nested."""
    if isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            if not isinstance(item, str):
                yield from texts_in(item)
            elif text := text_of(item):  # the usual case, which needs no generator of its own
                yield text
    elif text := text_of(value):
        yield text
