"""Check a skill folder: the Agent Skills rules, and that the links, commands and tools which it names exist."""

import argparse
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from secondbrain.agents.workflows.recipe import parse_recipe
from secondbrain.cli import arguments
from secondbrain.core.errors import BrainError
from secondbrain.registry import subcommands
from secondbrain.server.mcp.tools import TOOLS
from secondbrain.storage.okf.document import Document

_LONGEST = {"name": 64, "description": 1024, "compatibility": 500, "license": 1024, "allowed-tools": 1024}
_MOST_LINES = 500
_FENCE = r"(?ms)^```.*?^```"


def _frontmatter(text: str) -> tuple[dict[str, Any], list[str]]:
    """The plain YAML that every host reads: text, folded or not, and one level of keys below `metadata`."""
    fields: dict[str, Any] = {}
    problems = []
    for entry in re.split(r"\n(?=\S)", re.sub(r"(?m)^#.*", "", text).strip()):
        key, colon, value = entry.partition(":")
        value = value.strip()
        if not colon or key in fields:
            problems.append(f'The frontmatter line "{key}" is not a new key with a value.')
        elif value.startswith((">", "|")):
            fields[key] = " ".join(value.partition("\n")[2].split())
        elif re.fullmatch(r"""(?s)".*"|'.*'""", value):
            fields[key] = value[1:-1]
        elif key == "metadata" and re.fullmatch(r"metadata: *(\n +[^\s:-][^:\n]*: +[^\s\[{].*)+\s*", entry):
            fields[key] = {}
        else:
            fields[key] = " ".join(value.split())
            if value.startswith(("[", "{", "- ")) or re.search(r":\s", value):
                problems.append(f"{key} must be text. Quote it, or fold it with >-.")
    return fields, problems


def _field_problems(fields: dict[str, Any]) -> Iterator[str]:
    yield from (f"{key} is missing." for key in ("name", "description") if not fields.get(key))
    for key, value in fields.items():
        if key == "metadata":
            if value != {}:
                yield "metadata must be indented lines of key: text."
        elif key not in _LONGEST:
            yield f"{key} is not a key that a skill may have. Put it under metadata."
        elif len(value) > _LONGEST[key]:
            yield f"{key} has {len(value)} characters, and may have {_LONGEST[key]}."
    if fields.get("name") and not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", fields["name"]):
        yield "name must be lowercase letters and digits, with single hyphens between them."


def _link_problems(folder: Path, body: str) -> Iterator[str]:
    prose = re.sub(r"`[^`\n]*`", "", re.sub(_FENCE, "", body))
    links = [unquote(link.partition("#")[0]) for link in re.findall(r"\]\(([^)\s:]+)\)", prose)]
    for name in [*links, *re.findall(r"\bscripts/[\w/]+\.py", body)]:
        if not (folder / name).exists() or not (folder / name).resolve().is_relative_to(folder):
            yield f"{name} is not in the skill's folder."


def _command_problems(body: str) -> Iterator[str]:
    fenced = re.findall(r"(?m)^brain (.*)", "\n".join(re.findall(_FENCE, body)))
    for line in [*fenced, *re.findall(r"`brain ([^`]+)`", re.sub(_FENCE, "", body))]:
        try:
            name = arguments.parse(shlex.split(line, comments=True)).name
            if name and subcommands(name):
                yield f"brain {line}: {name} needs a second word."
        except (BrainError, ValueError) as error:
            yield f"brain {line}: {error}"
    for tool in re.findall(r"`brain_(\w+)`", body):
        if f"brain_{tool}" not in TOOLS:
            yield f"There is no tool brain_{tool}."


def _workflow_problems(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob("references/workflows/*.md")):
        try:
            recipe = parse_recipe(Document(path.relative_to(folder).as_posix(), path.read_bytes(), 0), is_users=False)
            yield from (f"{path.name}: {problem}" for problem in _command_problems(recipe.instructions))
        except BrainError as error:
            yield f"{path.name}: {error}"


def problems(folder: Path) -> list[str]:
    folder = folder.resolve()
    try:
        text = (folder / "SKILL.md").read_text(encoding="utf-8")
    except (OSError, UnicodeError) as error:
        return [f"SKILL.md cannot be read: {error}"]
    if not (parts := re.match(r"(?s)---\n(.*?)\n---\n(.*)", text)):
        return ["SKILL.md must start with frontmatter between two lines of ---, with no byte-order mark."]
    fields, found = _frontmatter(parts[1])
    found += [*_field_problems(fields), *_link_problems(folder, parts[2]), *_command_problems(parts[2])]
    found += _workflow_problems(folder)
    # A checkout may have any name, as installing copies it to a folder of the right one.
    if fields.get("name") not in (None, folder.name) and not (folder / "pyproject.toml").exists():
        found.append(f"name must be that of the folder, {folder.name}.")
    if parts[2].count("\n") > _MOST_LINES:
        found.append(f"The body is over {_MOST_LINES} lines. Move detail to references/.")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(__file__).parents[2])
    found = problems(parser.parse_args().folder)
    print("\n".join(f"error: {problem}" for problem in found) or "The skill is valid.")
    return 1 if found else 0
