"""Write and read a tool as a note.

The definition is a block of JSON, as YAML would not stay exact when an editor rewrites it.
"""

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


def make_title(entry: ToolDefinition) -> str:
    """Return the note's title. It names the server, so that a link to a user's note `search` never leads to a tool."""
    return f"{entry.name} ({entry.server})"


def read_key(note: Document) -> tuple[str, str]:
    """Return the server and the name of the tool in a note."""
    return note.field("sb_server"), note.field("sb_tool") or note.title


def create_note(path: str, entry: ToolDefinition, project: str | None) -> Document:
    """Create a tool's note. It has no id or date, so two devices that index one server write the same file."""
    head = {"type": roles.TOOL, "title": make_title(entry), "tags": [roles.TOOLSHED_TAG], **_build_search_fields(entry)}
    head |= {"sb_server": entry.server, "sb_tool": entry.name, "sb_project": project}
    return edit.new_document(path, head, _format_block(entry), time.time())


def update_note(note: Document, entry: ToolDefinition, project: str | None) -> Document:
    """Replace the definition in a tool's note, and keep what the user has added around it."""
    start = note.frontmatter.body_start
    if block := re.search(_BLOCK, note.body):
        note = edit.apply_splices(note, [Splice(start + block.start(), start + block.end(), _format_block(entry))])
    else:
        note = edit.append_content(note, _format_block(entry))
    return edit.with_fields(note, _build_search_fields(entry) | ({"sb_project": project} if project else {}))


def _format_block(entry: ToolDefinition) -> str:
    text = json.dumps(entry.definition, ensure_ascii=False, indent=2)
    return "```json\n" + re.sub(_UNSAFE, lambda char: f"\\u{ord(char[0]):04x}", text) + "\n```"


def _build_search_fields(entry: ToolDefinition) -> dict[str, Any]:
    """Return the frontmatter fields that say what the tool is for, so that a search finds it."""
    tool = entry.definition
    properties = _get_schema(tool).get("properties")
    parameters = [
        f"{name} {_clean_text(about.get('description')) if isinstance(about, dict) else ''}".strip()
        for name, about in (properties.items() if isinstance(properties, dict) else ())
    ]
    labels = [word for key in ("tags", "keywords") if isinstance(tool.get(key), list) for word in tool[key]]
    return {
        "description": _clean_text(tool.get("description")) or None,
        "keywords": _clean_text(", ".join(filter(None, map(_clean_text, [tool.get("title"), *labels])))) or None,
        "parameters": _clean_text("; ".join(parameters)) or None,
    }


def _clean_text(value: object) -> str:
    text = value[:_SEARCHED_CHARACTERS] if isinstance(value, str) else ""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def _get_schema(definition: dict[str, Any]) -> dict[str, Any]:
    return next((definition[key] for key in SCHEMA_KEYS if isinstance(definition.get(key), dict)), {})


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)


def read_tool(note: Document, hit: Hit) -> Tool:
    """Read the tool in a note. Raises InvalidError if the definition is missing or damaged."""
    block = re.search(_BLOCK, note.body)
    try:
        definition = json.loads(block[1], parse_constant=_refuse) if block else None
    except (ValueError, RecursionError):
        definition = None
    if not isinstance(definition, dict):
        raise InvalidError(f"{note.path} has no definition in a block of valid JSON. Index its server again.")
    server, name = read_key(note)
    shown = ("name", "server", "description", *SCHEMA_KEYS)
    return Tool(
        name=str(definition.get("name") or name),
        server=server,
        description=str(definition.get("description") or note.field("description")),
        input_schema=_get_schema(definition),
        details={key: value for key, value in definition.items() if key not in shown},
        path=hit.path,
        score=hit.score,
        flags=hit.flags,
    )
