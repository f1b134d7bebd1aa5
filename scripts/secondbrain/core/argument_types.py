"""Check the arguments of a call against the method's annotations, so that a wrong type is named and not acted on.

Python would take `hard="no"` for true, and SQLite would blame the index for `limit=2.5`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .errors import InvalidError
from .query import Query

_DATES = ("since", "until", "as_of", "before", "valid_from", "valid_to", "stale_after")  # a `date` or a year will do


def _is_texts(value: object) -> bool:
    return isinstance(value, (list, tuple, set, frozenset)) and all(isinstance(item, str) for item in value)


_TYPES: dict[str, tuple[str, Callable[[object], bool]]] = {
    "str": ("text", lambda value: isinstance(value, str)),
    "int": ("a whole number", lambda value: type(value) is int),
    "float": ("a number", lambda value: type(value) in (int, float)),
    "bool": ("True or False", lambda value: value in (True, False, None)),
    "Sequence[str]": ("a list of texts", _is_texts),
    "Query": ("a Query", lambda value: isinstance(value, Query)),
    "Mapping[str, Any]": ("a dictionary", lambda value: isinstance(value, Mapping)),
}


def check_arguments(method: Callable[..., Any], arguments: Sequence[object], options: Mapping[str, object]) -> None:
    """Raise if an argument has the wrong type. `arguments` follow `self`. Unlisted types are not checked."""
    annotations = method.__annotations__
    positional = method.__code__.co_varnames[1 : method.__code__.co_argcount]
    for name, value in (*zip(positional, arguments, strict=False), *options.items()):
        choices = (annotations.get(name) or _annotation_of_option(method, name)).split(" | ")
        if (value is None and "None" in choices) or name in _DATES or not set(choices) <= {*_TYPES, "None"}:
            continue
        types = [_TYPES[choice] for choice in choices if choice != "None"]
        if not any(fits(value) for _, fits in types):
            expected = " or ".join(words for words, _ in types)
            raise InvalidError(f"{name} takes {expected}, not {repr(value)[:80]}.")


def _annotation_of_option(method: Callable[..., Any], name: str) -> str:
    from .keyword_types import Fields, Filters

    options = Fields if "fields" in method.__annotations__ else Filters
    annotation = options.__annotations__.get(name)
    return str(getattr(annotation, "__forward_arg__", "Any"))
