"""Write values as YAML that any reader, of version 1.1 or 1.2, reads back the same."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from datetime import date
from typing import Any

from secondbrain.core import limits
from secondbrain.core.errors import InvalidError, LimitError

from .values import Plain

_KEYWORDS = frozenset(["null", "true", "false", "yes", "no", "on", "off", "y", "n"])
_NUMBER_OR_DATE = r"[0-9][-+0-9_:.,eETtZ ]*|0[xob][0-9a-fA-F_]+"
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


def format_entry(key: str, value: Any) -> str:
    """Format a top-level key and its value, with a line end. A list of mappings gets a line for each item."""
    if isinstance(value, (list, tuple)) and any(isinstance(item, Mapping) for item in value):
        return f"{format_inline(key)}:\n" + "".join(f"  - {format_inline(item, 1)}\n" for item in value)
    return f"{format_inline(key)}: {format_inline(value)}\n"


def format_inline(value: Any, depth: int = 0) -> str:
    """Format a value on one line. `depth` is the number of collections around it."""
    if isinstance(value, str):
        return _format_scalar(value, in_flow=depth > 0)
    if isinstance(value, (Mapping, list, tuple)) and depth >= limits.FRONTMATTER_DEPTH:
        raise LimitError(f"A value is nested past the limit of {limits.FRONTMATTER_DEPTH} levels. Flatten it.")
    if isinstance(value, Mapping):
        pairs = ", ".join(
            f"{format_inline(str(key), 1)}: {format_inline(item, depth + 1)}" for key, item in value.items()
        )
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(format_inline(item, depth + 1) for item in value) + "]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")  # YAML 1.1 needs the dot
    if isinstance(value, date):
        return value.isoformat()
    raise InvalidError(f"{value!r} cannot be stored in frontmatter. Use text, a number, a list or a mapping.")


def _format_scalar(text: str, in_flow: bool) -> str:
    if isinstance(text, Plain):  # written bare, so it keeps whatever type YAML gives it
        if not text or re.fullmatch(r"~|[-+.]?[\w.][-+\w.:]*(?<!:)", text):
            return str(text) or "null"
    elif text.lower() in _KEYWORDS or (text[:1].isdigit() and re.fullmatch(_NUMBER_OR_DATE, text)):
        return quote_scalar(text)
    is_safe_unquoted = (
        (text[:1].isalnum() or text.startswith("/"))
        and text.isprintable()
        and not text.endswith((" ", ":"))
        and ": " not in text
        and " #" not in text
        and not (in_flow and any(mark in text for mark in ",[]{}?"))
    )
    return str(text) if is_safe_unquoted else quote_scalar(text)


def quote_scalar(text: str) -> str:
    """Format text as a double-quoted scalar."""
    return (
        '"'
        + "".join(_ESCAPES.get(char) or (char if char.isprintable() else _escape_code_point(char)) for char in text)
        + '"'
    )


def _escape_code_point(char: str) -> str:
    if "\ud800" <= char <= "\udfff":
        return char  # a lone surrogate is left for `check_text` to refuse
    return f"\\u{ord(char):04x}" if char <= "\uffff" else f"\\U{ord(char):08x}"
