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
    """JSON settings that remember which objects and lists we added, so that only those are removed later."""

    def __init__(self, text: str, file: str, made: set[str]) -> None:
        super().__init__(text)
        self._file = file
        self._made = made

    def _name_in_record(self, path: Path) -> str:
        """Return the name under which the plan records that we added the object or list at `path`."""
        return f"{self._file}#{'/'.join(map(str, path))}"

    def make(self, path: Path, empty: dict[str, Any] | list[Any]) -> None:
        """Add `empty` at `path`, with any objects on the way, unless a value of that type is already there."""
        if len(path) > 1:
            self.make(path[:-1], {})
        if path[-1] not in self.get(path[:-1]):
            self.set(path, empty)
            self._made.add(self._name_in_record(path))
        elif not isinstance(self.get(path), type(empty)):
            raise ValueError(f'"{path[-1]}" is not {"a list" if empty == [] else "an object"}')

    def prune(self, path: Path) -> None:
        """Remove the object or list at `path`, if we added it and it is empty."""
        if self._name_in_record(path) in self._made and not self.get(path):
            self._made.discard(self._name_in_record(path))
            if self.get(path) is not None:
                self.remove(path)


class _Draft:
    """The text of a file while it is being edited."""

    def __init__(self, text: str) -> None:
        self.text = text


@contextmanager
def _edit_text(plan: InstallPlan, file: str) -> Iterator[_Draft]:
    """Yield a file's text for editing, and plan to write it if it changed. A ValueError becomes a refusal."""
    data = plan.read(file) or b""
    byte_order_mark, encoding = find_mark(data)
    try:
        if encoding not in ("", "utf-8"):  # the hosts themselves read nothing else
            raise EncodingError(NOT_UTF8)
        old = decode(data)
        draft = _Draft(old)
        yield draft
        new = byte_order_mark + draft.text.encode()
    except EncodingError as error:
        raise RefusedError(f"{file} was left as it is: it {error}. Save it as UTF-8, and try again.") from None
    except ValueError as error:
        cause = "a path to go in it is not UTF-8" if isinstance(error, UnicodeError) else error
        raise RefusedError(f"{file} was left as it is: {cause}. Mend that, and try again.") from None
    if draft.text != old:
        plan.write(file, None if not new and os.path.realpath(file) in plan.made else new, mode=0o600)


@contextmanager
def edit_json(plan: InstallPlan, file: str, comments: bool) -> Iterator[Settings]:
    """Edit a JSON file within the plan. `comments` says whether its host can read comments."""
    real = os.path.realpath(file)
    root_mark = f"{real}#"  # recorded if we added the outermost object
    with _edit_text(plan, file) as draft:
        was_blank = not draft.text.strip()
        start = draft.text + _EMPTY if was_blank else draft.text
        settings = Settings(start, real, plan.made)
        if not settings.is_strict and not comments:
            raise ValueError("it has a comment or a comma before a closing bracket, which its host cannot read")
        yield settings
        if settings.text != start:
            if was_blank:
                plan.made.add(root_mark)
            draft.text = settings.text
            if root_mark in plan.made and draft.text.strip() == _EMPTY.strip():
                plan.made.discard(root_mark)
                draft.text = draft.text[: draft.text.index("{")]


@contextmanager
def edit_toml(plan: InstallPlan, file: str) -> Iterator[Toml]:
    """Edit a TOML file within the plan."""
    with _edit_text(plan, file) as draft:
        settings = Toml(draft.text)
        yield settings
        draft.text = settings.text
