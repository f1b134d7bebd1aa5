#!/usr/bin/env python3
"""Write the generated parts of references/commands.md from the code, and the snapshot of the public names."""

import json
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import secondbrain
from secondbrain.cli.arguments import GLOBAL, params_of
from secondbrain.cli.help import format_param
from secondbrain.core import records
from secondbrain.core.commands.model import GROUPS, Command, Param
from secondbrain.core.commands.params import FILTERS
from secondbrain.core.config import SETTINGS, variable
from secondbrain.core.errors import BrainError
from secondbrain.notes.params import FIELDS
from secondbrain.registry import COMMANDS

REFERENCE = Path(__file__).resolve().parents[2] / "references" / "commands.md"
_SHARED = {"Filters": FILTERS, "Fields": FIELDS}


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (columns, *rows)]
    head, *body = (f"| {line} |" for line in lines)
    return "\n".join([head, "|---" * len(columns) + "|", *body])


def _params(params: Iterable[Param]) -> str:
    return _table(("Argument", "Meaning"), ((f"`{format_param(param)}`", param.help) for param in params))


def _command(command: Command) -> Iterator[str]:
    params = params_of(command)
    shared = [title for title, group in _SHARED.items() if set(group) <= set(params)]
    own = [param for param in params if not any(param in _SHARED[title] for title in shared)]
    result = command.handler.__annotations__["return"]
    shape = re.sub(r"Page\[(\w+)\]", r"Page of \1", result) if result[0].isupper() else "an object"
    takes = "".join(f" Takes the [{title.lower()}](#{title.lower()})." for title in shared)
    yield f"### {command.name}"
    yield f"{command.summary}.{takes} [JSON](#json): {shape}."
    yield "\n".join(["```sh", *(f"brain {example}" for example in command.examples), "```"])
    if own:
        yield _params(own)


def _commands() -> Iterator[str]:
    for group in GROUPS:
        yield f"## {group}"
        for command in COMMANDS.values():
            if command.group == group:
                yield from _command(command)


def _shapes() -> Iterator[tuple[str, str]]:
    """Yield each record's name and JSON fields. A field is optional if a record with only defaults leaves it out."""
    for name, record in ((name, getattr(secondbrain, name)) for name in secondbrain.__all__):
        if name in secondbrain.__all__ and hasattr(record, "_fields"):
            full = records.to_json(record(*[()] * len(record._fields)))
            defaults = getattr(record, "_field_defaults", {})
            least = records.to_json(record(*[()] * (len(record._fields) - len(defaults))))
            yield name, ", ".join(f"`{field}`" if field in least else f"`{field}?`" for field in full)


def _parts() -> dict[str, str]:
    errors = (
        (f"`{kind.code}`", f"`{kind.__name__}`" if kind.__name__ in secondbrain.__all__ else "", str(kind.__doc__))
        for kind in BrainError.__subclasses__()
        if kind.__module__ == BrainError.__module__  # the server has one of its own, whether or not it is loaded
    )
    settings = (
        (f"`{key}`", f"`{variable(key)}`", "" if default is None else f"`{json.dumps(default)}`", meaning)
        for key, (_, default, meaning, *_) in SETTINGS.items()
    )
    return {
        "global": _params(GLOBAL),
        "commands": "\n\n".join(_commands()),
        "filters": _params(FILTERS),
        "fields": _params(FIELDS),
        "shapes": _table(("Shape", "Fields"), _shapes()),
        "errors": _table(("Code", "Python class", "Meaning"), errors),
        "settings": _table(("Key", "Variable", "Default", "Meaning"), settings),
    }


def regenerate(page: str) -> str:
    for name, text in _parts().items():
        opening, closing = f"<!-- generated: {name} -->\n", "<!-- end -->"
        start = page.index(opening) + len(opening)
        page = f"{page[:start]}\n{text}\n\n{page[page.index(closing, start) :]}"
    return page


if __name__ == "__main__":
    REFERENCE.write_bytes(regenerate(REFERENCE.read_text(encoding="utf-8")).encode())
    subprocess.run([sys.executable, REFERENCE.parents[1] / "tests" / "compat" / "surface.py"], check=True)
