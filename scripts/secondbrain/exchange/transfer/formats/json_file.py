"""Write our JSON. Read it, mem0's, and the JSON Lines of the reference MCP memory server."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from secondbrain.core.errors import InvalidError, later_format_error
from secondbrain.exchange.transfer.source import ImportSource
from secondbrain.storage.okf.document import Document

from . import mem0, rows
from .graph import EntityGraph
from .unknown_fields import TEXT_NAMES, combine_fields, is_given

_FORMAT, _VERSION = "second-brain", 1
_LIST_KEYS = ("notes", "results", "memories", "entities", "relations")
_UNKNOWN = "it has no title or path, and is not a memory, an entity or a relation"
_HEADER_KEYS = ("format", "version", "next", "previous")
_BESIDE = "it is beside the list of records; to import it, make records of it"
_RECORD_KEYS = {
    "memory",
    "content",
    "entityType",
    "observations",
}  # an object with one of these is a record, not a wrapper


def encode(notes: Iterable[Document]) -> bytes:
    """Return the bytes of a JSON export."""
    whole = {"format": _FORMAT, "version": _VERSION, "notes": [rows.make_row(note) for note in notes]}
    return json.dumps(whole, ensure_ascii=False, indent=2).encode() + b"\n"


def read(source: ImportSource, text: str) -> None:
    """Add each record of a JSON or JSON Lines file to `source`. Raise if none is of a known kind."""
    graph, known = EntityGraph(), 0
    for place, record in _parse_records(source, text):
        with source.skip_on_error(place):
            if _add_record(source, graph, place, record):
                known += 1
    graph.add_to(source)
    if source.skipped and not known and all(one.reason in (_UNKNOWN, _BESIDE) for one in source.skipped):
        raise InvalidError(
            f"{source.path} is JSON, but holds no notes, mem0 memories or entities of the MCP memory server. "
            'A note needs a title or a path: give a list like [{"title": "Atlas", "content": "..."}].'
        )


def _add_record(source: ImportSource, graph: EntityGraph, place: str, record: Any) -> bool:
    """Add a record as the kind that its keys show. Return False if it is of no known kind."""
    keys = record.keys() if isinstance(record, dict) else set()
    if {"title", "path"} & set(map(rows.normalize_name, keys)) and not keys & {"memory", "entityType", "snippet"}:
        rows.add_row(source, combine_fields(*({rows.normalize_name(key): record[key]} for key in keys)))
    elif "memory" in keys:
        mem0.add_memory(source, record)
    elif "relationship" in keys:
        graph.add_relation(place, mem0.convert_relation(record))
    elif "relationType" in keys or (keys and record.get("type") == "relation"):
        graph.add_relation(place, record)
    elif "entityType" in keys or (keys and record.get("type") == "entity"):
        graph.add_entity(place, record)
    else:
        source.skip_unreadable(place, _UNKNOWN)
        return False
    return True


def _parse_records(source: ImportSource, text: str) -> Iterator[tuple[str, Any]]:
    """Yield each record, with its place in the file for messages."""
    try:
        whole = json.loads(text, object_pairs_hook=_build_object)
    except RecursionError:
        raise InvalidError(f"{source.path} is nested too deeply to be an export. Check the file.") from None
    except ValueError as error:
        yield from _parse_lines(source, text, error)
        return
    yield from ((f"record {number}", record) for number, record in enumerate(_unwrap(source, whole), 1))


def _build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, and refuse a repeated key. `json` would silently keep only the last value."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value and found[key] != value:
            raise ValueError(f"an object has the key {key[:40]!r} twice")
    return found


def _unwrap(source: ImportSource, whole: Any) -> list[Any]:
    """Return the records in a JSON value, which is a list, one record, or an object that wraps lists of them."""
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) else [whole]
    if whole.get("format") == _FORMAT and isinstance(whole.get("version"), int) and whole["version"] > _VERSION:
        raise later_format_error(source.path)
    lists = [whole[name] for name in _LIST_KEYS if isinstance(whole.get(name), list)]
    has_text = any(isinstance(whole.get(name), str) for name in TEXT_NAMES)
    has_records = any(isinstance(record, dict) for records in lists for record in records)
    if not lists or whole.keys() & _RECORD_KEYS or ("title" in whole and (has_text or not has_records)):
        return [whole]
    for key, value in whole.items():
        is_read = key in _HEADER_KEYS or (key in _LIST_KEYS and isinstance(value, list))
        has_words = isinstance(value, str) and re.search(r"[^\W\d]{3}", value)
        if not is_read and (has_words or (isinstance(value, (list, dict)) and is_given(value))):
            source.skip(f'"{key[:40]}"', _BESIDE)
    if whole.get("next"):
        source.warnings.append("This is one page of mem0's answer, and there are more. Save and import those too.")
    return [record for records in lists for record in records]


def _parse_lines(source: ImportSource, text: str, error: ValueError) -> Iterator[tuple[str, Any]]:
    """Yield the records of JSON Lines. Only a line feed ends a line, as JSON strings may hold other separators."""
    lines = [(f"line {number}", line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    parsed = [(place, _parse_object(line)) for place, line in lines]
    # A damaged array may have an object on each line too, but it does not start with one.
    if lines[0][1].strip() == "{" or lines[0][1].lstrip()[0] == "[" or all(one is None for _, one in parsed):
        raise InvalidError(f"{source.path} is not valid JSON: {error}. Mend it there, or export it again.")
    for place, record in parsed:
        if record is None:
            source.skip_unreadable(place, "it is not a JSON object, or has a key twice")
        else:
            yield from ((place, one) for one in _unwrap(source, record))


def _parse_object(line: str) -> dict[str, Any] | None:
    try:
        record = json.loads(line, object_pairs_hook=_build_object)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
