"""The memories that mem0's `get_all` returns, from its platform or its open-source library."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from typing import Any

from secondbrain.core.errors import InvalidError
from secondbrain.core.paths import file_stem
from secondbrain.exchange.transfer.source import ImportSource, item_of
from secondbrain.storage.okf import edit
from secondbrain.storage.okf.text import check_text

from .rows import time_in
from .unknown_fields import combined

_FOLDER = "Memories"
_TITLE_CHARACTERS = 70
_MAPPED = ("id", "memory", "user_id", "categories", "created_at", "updated_at", "expiration_date", "metadata")
_PASSING = ("hash", "score")  # of the text, and of one search


def add_memory(source: ImportSource, record: Mapping[str, Any]) -> None:
    text, categories = record.get("memory"), record.get("categories") or []
    if not isinstance(text, str) or not text.strip():
        raise InvalidError("its memory has no text")
    check_text(text)
    title, created = _title(text), time_in(record, "created_at")
    updated = time_in(record, "updated_at") or created
    fields = {
        "type": "Memory",
        "title": title,
        "tags": _tags(categories if isinstance(categories, list) else [categories]) or None,
        "created": created,
        "generated": updated and {"by": "process:mem0", "at": updated},
        "sb_id": _text(record, "id"),
        "sb_subject": _text(record, "user_id"),
        "sb_valid_to": time_in(record, "expiration_date"),
        "sb_private": _is_marked_private(record) or None,
        "metadata": record.get("metadata") or None,
        "mem0": {k: v for k, v in record.items() if k not in _MAPPED + _PASSING and v not in (None, [], {})} or None,
    }
    note = edit.new_document(source.claim(f"{_FOLDER}/{file_stem(title)}.md"), fields, text, 0)
    source.items.append(item_of(note, None))


def as_relation(record: Mapping[str, Any]) -> dict[str, Any]:
    """One of graph memory's relations, as the MCP memory server would have it."""
    end = record.get("target") or record.get("destination")
    rest = {key: value for key, value in record.items() if key not in ("source", "relationship") and value != end}
    return combined({"from": record.get("source"), "to": end, "relationType": record.get("relationship")}, rest)


def _is_marked_private(record: Mapping[str, Any]) -> bool:
    """A mark beside the text or in the metadata is not at the top of the frontmatter, where it would count."""
    groups = ({key: value for key, value in record.items() if key != "memory"}, record.get("metadata"))
    return any(isinstance(group, dict) and edit.new_document("a.md", group, "", 0).is_private for group in groups)


def _text(record: Mapping[str, Any], name: str) -> str | None:
    return None if record.get(name) is None else str(record[name]).strip() or None


def _title(text: str) -> str:
    """A memory has none, so its first words serve."""
    line = text.strip().partition("\n")[0][: _TITLE_CHARACTERS * 2]
    return textwrap.wrap(" ".join(line.split()), _TITLE_CHARACTERS)[0].rstrip(".,;: ") or "Memory"


def _tags(categories: list[Any]) -> list[str]:
    if any(isinstance(category, (list, dict)) for category in categories):
        raise InvalidError("its categories are not a list of words")
    return ["-".join(str(category).split()) for category in categories if category]
