"""The files that a copy of the package names, and lacks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

_READ_AS_DATA = ("hosts/opencode.js", "server/web/index.html")


def lost_files(package: Path) -> list[str]:
    needed = {package / name for name in _READ_AS_DATA}
    needed.update(_of_areas(package), _of_the_page(package / "server" / "web"))
    needed.update(path for module in package.rglob("*.py") for path in _imported(module))
    return sorted(path.relative_to(package).as_posix() for path in needed if not path.is_file())


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""


def _imported(module: Path) -> Iterator[Path]:
    for dots, source, names in re.findall(r"(?m)^ *from (\.+)([\w.]*) import ([\w, ]*)", _text(module)):
        base = module.parents[len(dots) - 1]
        for name in [source] if source else [name.split()[0] for name in names.split(",") if name.strip()]:
            path = base.joinpath(*name.split("."))
            if source or not re.search(rf"(?m)^(?:class |def )?{name}\b", _text(base / "__init__.py")):
                yield path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _of_areas(package: Path) -> Iterator[Path]:
    """No import names an area's commands or its renderers, but each file implies the other."""
    commands, renderers = package / "commands", package / "cli" / "render"
    for folder, table, other in ((commands, "COMMANDS: tuple", renderers), (renderers, "RENDERERS: dict", commands)):
        yield from (other / file.name for file in folder.glob("*.py") if f"\n{table}" in _text(file))


def _of_the_page(folder: Path) -> Iterator[Path]:
    for file in folder.glob("*"):
        yield from (folder / name for name in re.findall(r'(?:from "\./|="static/)([\w.-]+)"', _text(file)))
