"""A tool as a note. Its definition is a block of JSON, as no YAML that an editor rewrites would keep it exact."""

from __future__ import annotations

import json
import re
import time
from typing import Any, NoReturn

from secondbrain.core.errors import InvalidError
from secondbrain.core.records import Hit
from secondbrain.storage.okf import edit, roles
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.text import Splice

from .registry import SCHEMA_KEYS, ToolDefinition
from .results import Tool

FOLDER = "Toolshed"
_BLOCK = r"(?ms)^```json[ \t]*\n(.*?)^```[ \t]*$"
_UNSAFE = "[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff]"  # JSON allows these bare, but editors and UTF-8 do not keep them
_SEARCHED_CHARACTERS = 4000


def title_of(entry: ToolDefinition) -> str:
    """With its server, so that a link to the user's own note `search` never leads to a tool."""
    return f"{entry.name} ({entry.server})"


def key_of(note: Document) -> tuple[str, str]:
    return note.field("sb_server"), note.field("sb_tool") or note.title


def new_note(path: str, entry: ToolDefinition, project: str | None) -> Document:
    """It has no id and no date, so two devices that index one server write the same file, and sync sees one."""
    head = {"type": roles.TOOL, "title": title_of(entry), "tags": [roles.TOOLSHED_TAG], **_searched(entry)}
    head |= {"sb_server": entry.server, "sb_tool": entry.name, "sb_project": project}
    return edit.new_document(path, head, _block(entry), time.time())


def renewed(note: Document, entry: ToolDefinition, project: str | None) -> Document:
    """What the user has added around the definition stays."""
    start = note.frontmatter.body_start
    if block := re.search(_BLOCK, note.body):
        note = edit.spliced(note, [Splice(start + block.start(), start + block.end(), _block(entry))])
    else:
        note = edit.appended(note, _block(entry))
    return edit.with_fields(note, _searched(entry) | ({"sb_project": project} if project else {}))


def _block(entry: ToolDefinition) -> str:
    text = json.dumps(entry.definition, ensure_ascii=False, indent=2)
    return "```json\n" + re.sub(_UNSAFE, lambda char: f"\\u{ord(char[0]):04x}", text) + "\n```"


def _searched(entry: ToolDefinition) -> dict[str, Any]:
    """The words that say what it is for."""
    tool = entry.definition
    properties = _schema(tool).get("properties")
    parameters = [
        f"{name} {_words(about.get('description')) if isinstance(about, dict) else ''}".strip()
        for name, about in (properties.items() if isinstance(properties, dict) else ())
    ]
    labels = [word for key in ("tags", "keywords") if isinstance(tool.get(key), list) for word in tool[key]]
    return {
        "description": _words(tool.get("description")) or None,
        "keywords": _words(", ".join(filter(None, map(_words, [tool.get("title"), *labels])))) or None,
        "parameters": _words("; ".join(parameters)) or None,
    }


def _words(value: object) -> str:
    text = value[:_SEARCHED_CHARACTERS] if isinstance(value, str) else ""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def _schema(definition: dict[str, Any]) -> dict[str, Any]:
    return next((definition[key] for key in SCHEMA_KEYS if isinstance(definition.get(key), dict)), {})


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)


def as_tool(note: Document, hit: Hit) -> Tool:
    block = re.search(_BLOCK, note.body)
    try:
        definition = json.loads(block[1], parse_constant=_refuse) if block else None
    except (ValueError, RecursionError):
        definition = None
    if not isinstance(definition, dict):
        raise InvalidError(f"{note.path} has no definition in a block of valid JSON. Index its server again.")
    server, name = key_of(note)
    shown = ("name", "server", "description", *SCHEMA_KEYS)
    return Tool(
        name=str(definition.get("name") or name),
        server=server,
        description=str(definition.get("description") or note.field("description")),
        input_schema=_schema(definition),
        details={key: value for key, value in definition.items() if key not in shown},
        path=hit.path,
        score=hit.score,
        flags=hit.flags,
    )
