"""Frontmatter values. Scalars stay as they were written until someone asks for a type."""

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


def typed(value: Value) -> Any:
    """The value with JSON's types. Dates stay text."""
    if isinstance(value, list):
        return [typed(item) for item in value]
    if isinstance(value, dict):
        return {str(key): typed(item) for key, item in value.items()}
    if not isinstance(value, Plain):
        return value
    if value in NULLS:
        return None
    if number := re.fullmatch(_NUMBER, value):
        return float(value) if number[1] else int(value)
    return _BOOLEANS.get(value, str(value))


def hashable(value: Any) -> Hashable:
    """A stand-in for a value in a set. Those of two values are equal if the values are."""
    if isinstance(value, dict):
        return frozenset((key, hashable(item)) for key, item in value.items())
    return tuple(map(hashable, value)) if isinstance(value, (list, tuple)) else value


def text_of(value: Value | None) -> str:
    """A scalar as it was written; nothing for a collection or a null."""
    return "" if not isinstance(value, str) or (value in NULLS and isinstance(value, Plain)) else value.strip()


def items_of(value: Value | None) -> list[Value]:
    """A list as it is, and anything else as a list of one."""
    return (
        value if isinstance(value, list) else [value] if isinstance(value, dict) or (value and text_of(value)) else []
    )


def field_of(value: Value | None, key: str) -> str:
    return text_of(value.get(key)) if isinstance(value, dict) else ""


def is_set(value: Value | None) -> bool:
    """Whether a mark is on. Anything but a clear no counts, such as `yes` or a date."""
    return any(text.lower() not in ("false", "no", "off", "0") for text in texts_in(value))


def texts_in(value: Value | None) -> Iterator[str]:
    """Every scalar in a value, however deep."""
    if isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)
    elif text := text_of(value):
        yield text
