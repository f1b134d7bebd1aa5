"""Open a host's settings file for editing, within a plan."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from secondbrain.core.decoding import NOT_UTF8, EncodingError, decode, find_mark
from secondbrain.core.errors import RefusedError

from .jsonc import Json, Path
from .plan import InstallPlan
from .toml import Toml

_EMPTY = "{}\n"


class Settings(Json):
    """JSON that adds the objects and lists on the way to a value, and later removes just those."""

    def __init__(self, text: str, file: str, made: set[str]) -> None:
        super().__init__(text)
        self._file, self._made = file, made

    def _mark(self, path: Path) -> str:
        return f"{self._file}#{'/'.join(map(str, path))}"

    def make(self, path: Path, empty: dict[str, Any] | list[Any]) -> None:
        if len(path) > 1:
            self.make(path[:-1], {})
        if path[-1] not in self.get(path[:-1]):
            self.set(path, empty)
            self._made.add(self._mark(path))
        elif not isinstance(self.get(path), type(empty)):
            raise ValueError(f'"{path[-1]}" is not {"a list" if empty == [] else "an object"}')

    def prune(self, path: Path) -> None:
        if self._mark(path) in self._made and not self.get(path):
            self._made.discard(self._mark(path))
            if self.get(path) is not None:
                self.remove(path)


@contextmanager
def _editing(plan: InstallPlan, file: str) -> Iterator[list[str]]:
    """Yields the text in a list of one, for the caller to replace."""
    data = plan.read(file) or b""
    mark, marked = find_mark(data)
    try:
        if marked not in ("", "utf-8"):  # the hosts themselves read nothing else
            raise EncodingError(NOT_UTF8)
        old = decode(data)
        yield (text := [old])
        new = mark + text[0].encode()
    except EncodingError as error:
        raise RefusedError(f"{file} was left as it is: it {error}. Save it as UTF-8, and try again.") from None
    except ValueError as error:
        cause = "a path to go in it is not UTF-8" if isinstance(error, UnicodeError) else error
        raise RefusedError(f"{file} was left as it is: {cause}. Mend that, and try again.") from None
    if text[0] != old:
        plan.write(file, None if not new and os.path.realpath(file) in plan.made else new, mode=0o600)


@contextmanager
def json_settings(plan: InstallPlan, file: str, comments: bool) -> Iterator[Settings]:
    real = os.path.realpath(file)
    with _editing(plan, file) as text:
        start = text[0] if text[0].strip() else text[0] + _EMPTY
        settings = Settings(start, real, plan.made)
        if not settings.is_strict and not comments:
            raise ValueError("it has a comment or a comma before a closing bracket, which its host cannot read")
        yield settings
        if settings.text != start:
            if not text[0].strip():
                plan.made.add(f"{real}#")
            text[0] = settings.text
            if f"{real}#" in plan.made and text[0].strip() == _EMPTY.strip():
                plan.made.discard(f"{real}#")
                text[0] = text[0][: text[0].index("{")]


@contextmanager
def toml_settings(plan: InstallPlan, file: str) -> Iterator[Toml]:
    with _editing(plan, file) as text:
        yield (settings := Toml(text[0]))
        text[0] = settings.text
