"""The next step that a message offers. It is held as data, and worded by the surface that the caller is using.

Call `advise` and `option` when the message is made, never at import: only then is the surface known.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from contextvars import ContextVar

from .named_tuple import NamedTuple
from .quoting import shell_word


class Advice(NamedTuple):
    """A command to offer, with its arguments."""

    command: str
    arguments: Sequence[str] = ()
    options: Mapping[str, str | bool] = {}  # by the parameter's name; True is a switch that is on


class Terminal:
    """Words advice as a command line that is safe to paste, and that acts on the brain which is in use.

    Inside a `with` block it words all advice. Other surfaces derive from it.
    """

    def __init__(self, bundle: str | None = None, db: str | None = None) -> None:
        self._place = {name: path for name, path in (("bundle", bundle), ("db", db)) if path}

    def __enter__(self) -> None:
        self._token = _SURFACE.set(self)

    def __exit__(self, *_: object) -> None:
        _SURFACE.reset(self._token)

    def word_command(self, advice: Advice) -> str:
        arguments, options = [*map(shell_word, advice.arguments)], _word_options(advice.options)
        if any(argument.startswith("-") for argument in advice.arguments):
            rest = [*options, "--", *arguments]
        else:
            rest = [*arguments, *options]
        return " ".join(filter(None, ["brain", *_word_options(self._place), advice.command, *rest]))

    def word_option(self, name: str) -> str:
        return _flag(name)


_SURFACE: ContextVar[Terminal | None] = ContextVar("surface", default=None)


def current_surface() -> Terminal | None:
    return _SURFACE.get()


def advise(command: str, /, *arguments: str, **options: str | bool) -> str:
    """Offer a command, as in `advise("update", title, valid_to="now")`."""
    return (current_surface() or Terminal()).word_command(Advice(command, arguments, options))


def option(name: str) -> str:
    """Name a parameter as the caller would give it: `--as-of` in a terminal, and `as_of` to a tool."""
    return (current_surface() or Terminal()).word_option(name)


def _flag(name: str) -> str:
    return "--" + name.rstrip("_").replace("_", "-")


def _word_options(options: Mapping[str, str | bool]) -> list[str]:
    words = []
    for name, value in options.items():
        if value is True:
            words.append(_flag(name))
        elif value is not False:
            words += [_flag(name), shell_word(value)]
    return words


def pip_install(package: str) -> str:
    """Offer to install a package. The `pip` on PATH often belongs to another Python than the one that runs us."""
    call = "& " if os.name == "nt" else ""
    return f"{call}{shell_word(sys.executable)} -m pip install {shell_word(package)}"
