"""Values as YAML that any reader, of version 1.1 or 1.2, reads back the same."""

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


def entry(key: str, value: Any) -> str:
    """One top-level key, with its line end. A list of mappings gets a line for each, and all else one line."""
    if isinstance(value, (list, tuple)) and any(isinstance(item, Mapping) for item in value):
        return f"{inline(key)}:\n" + "".join(f"  - {inline(item, 1)}\n" for item in value)
    return f"{inline(key)}: {inline(value)}\n"


def inline(value: Any, depth: int = 0) -> str:
    """A value on one line, inside `depth` collections."""
    if isinstance(value, str):
        return _scalar(value, in_flow=depth > 0)
    if isinstance(value, (Mapping, list, tuple)) and depth >= limits.FRONTMATTER_DEPTH:
        raise LimitError(f"A value is nested past the limit of {limits.FRONTMATTER_DEPTH} levels. Flatten it.")
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{inline(str(key), 1)}: {inline(item, depth + 1)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(inline(item, depth + 1) for item in value) + "]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")  # 1.1 wants the dot
    if isinstance(value, date):
        return value.isoformat()
    raise InvalidError(f"{value!r} cannot be stored in frontmatter. Use text, a number, a list or a mapping.")


def _scalar(text: str, in_flow: bool) -> str:
    if isinstance(text, Plain):  # written bare, so it keeps whatever type YAML gives it
        if not text or re.fullmatch(r"~|[-+.]?[\w.][-+\w.:]*(?<!:)", text):
            return str(text) or "null"
    elif text.lower() in _KEYWORDS or (text[:1].isdigit() and re.fullmatch(_NUMBER_OR_DATE, text)):
        return quoted(text)
    bare = (
        (text[:1].isalnum() or text.startswith("/"))
        and text.isprintable()
        and not text.endswith((" ", ":"))
        and not any(mark in text for mark in (": ", " #", *(",[]{}?" if in_flow else "")))
    )
    return str(text) if bare else quoted(text)


def quoted(text: str) -> str:
    return '"' + "".join(_ESCAPES.get(char) or (char if char.isprintable() else _code(char)) for char in text) + '"'


def _code(char: str) -> str:
    if "\ud800" <= char <= "\udfff":
        return char  # no text at all: left for the check that every write passes
    return f"\\u{ord(char):04x}" if char <= "\uffff" else f"\\U{ord(char):08x}"
