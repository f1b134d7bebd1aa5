"""Results that every host shows whole. Past its limit a host cuts the text anywhere, and the JSON with it.

Sizes are bytes of UTF-8, which are never fewer than the characters, however a host counts those.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, TypeVar

from secondbrain.core.advice import advise
from secondbrain.core.errors import BrainError

from . import rpc
from .rpc import Json

Part = TypeVar("Part", str, list[Any])

ROOM = 7800
_NOTICE_ROOM = 300  # kept back for saying what was cut
_ECHO_ROOM = 600
_WARNING_ROOM, _WARNINGS_ROOM = 600, 1300
# The fields of a note or of a hit add up to well under ROOM, so that each result gets some way forward.
_FIELD_ROOM = {
    "id": 600,
    "path": 1000,
    "via": 600,
    "title": 400,
    "collection": 400,
    "tags": 400,
    "sources": 500,
    "metadata": 900,
    "chain": 600,
    "similar": 600,
    "snippet": 1200,
    "paths": 4000,
    "bundle": 1500,
    "db": 1500,
}
_OTHER_FIELD_ROOM = 200
_NEVER_CUT = ("flags", "content", "warnings")  # capture looks for `private` in the first; the others have own rules


def size(value: object) -> int:
    return len(rpc.encode(value))


def start_of(whole: Part, room: int) -> Part:
    """The longest start of a text or a list that fits."""
    lengths: Sequence[int] = range(1, min(len(whole), room) + 1)
    return whole[: bisect_right(lengths, room, key=lambda length: size(whole[:length]))]


def explained(error: BrainError) -> str:
    return _shortened(str(error), 3000)


def failure(error: BrainError) -> Json:
    return {"error": {"code": error.code, "message": explained(error)}}


def report(value: Json) -> Json:
    """A flat result. What it has no room for is named in a warning."""
    if size(value) <= ROOM:
        return value
    trimmed = _trimmed(value)
    has_content = "content" in value
    room = _WARNINGS_ROOM if has_content else ROOM - 2 * _NOTICE_ROOM - size(trimmed | {"warnings": []})
    cut = [name for name in value if trimmed[name] != value[name]]
    notices = [f"Too long to show whole here: {', '.join(cut)}."] if cut else []
    return trimmed | {"warnings": _warnings(value["warnings"], room) + notices}


def note(value: Json, offset: int) -> Json:
    """A note whose content starts at `offset`."""
    value = report(value)
    if size(value) <= ROOM:
        return value
    content = start_of(value["content"], ROOM - _NOTICE_ROOM - size(value | {"content": ""}))
    return _continued(value, "content", content, offset)


def written(value: Json) -> Json:
    """The writer knows what it wrote, so the start is enough."""
    content = start_of(value["content"], _ECHO_ROOM)
    if similar := [{name: hit[name] for name in ("path", "title", "snippet", "score")} for hit in value["similar"]]:
        value = value | {"similar": similar}
        if value["commit"]:
            undo = advise("undo", value["commit"])
            notice = f"If a note in similar is the same fact, call {undo}, then update or supersede that note."
            value["warnings"] = [*value["warnings"], notice]
    if content != value["content"]:
        notice = "content shows only the start of the note. brain_show reads it all."
        value = value | {"content": content, "next_offset": len(content), "warnings": [*value["warnings"], notice]}
    return report(value)


def page(value: Json, offset: int) -> Json:
    """A page of hits that starts at `offset`."""
    if size(value) <= ROOM:
        return value
    value = _with_trimmed_hits(value)
    hits = start_of(value["results"], ROOM - _NOTICE_ROOM - size(value | {"results": []}))
    return _continued(value, "results", hits, offset)


def tools(value: Json, offset: int) -> Json:
    """A page of tools. Part of a schema would be a wrong schema, so one that cannot fit is left out whole."""
    if size(value) <= ROOM:
        return value
    value = value | {"warnings": _warnings(value["warnings"], _WARNING_ROOM)}
    room = ROOM - 2 * _NOTICE_ROOM - size(value | {"results": []})
    if not (shown := start_of(value["results"], room)) and value["results"]:
        first, *rest = value["results"]
        shown = [_trimmed(first | {"input_schema": None}) | {"input_schema": first["input_schema"]}]
        if size(shown) > room:
            shown[0]["input_schema"] = None
        notice = "This tool is too long to show whole here. Read its definition with brain_show, by its path."
        value |= {"results": [*shown, *rest], "warnings": [*value["warnings"], notice]}
    return _continued(value, "results", shown, offset)


def context(value: Json) -> Json:
    """Its text already holds the passages, so the hits go without their snippets."""
    return _with_trimmed_hits(value | {"results": [hit | {"snippet": ""} for hit in value["results"]]})


def _continued(value: Json, key: str, part: Part, offset: int) -> Json:
    if len(part) == len(value[key]):
        return value
    end = offset + len(part)
    notice = f"There is more. To read on, call again with offset {end}."
    return value | {key: part, "next_offset": end, "warnings": [*value["warnings"], notice]}


def _with_trimmed_hits(value: Json) -> Json:
    hits = [_trimmed(hit) for hit in value["results"]]
    notices = ["Some very long fields are shortened."] if hits != value["results"] else []
    return value | {"results": hits, "warnings": _warnings(value["warnings"], _WARNINGS_ROOM) + notices}


def _trimmed(record: Json) -> Json:
    return {
        name: value if name in _NEVER_CUT else _cut(value, _FIELD_ROOM.get(name, _OTHER_FIELD_ROOM))
        for name, value in record.items()
    }


def _cut(value: Any, room: int) -> Any:
    if size(value) <= room:
        return value
    if isinstance(value, str):
        return _shortened(value, room)
    if isinstance(value, dict):  # the short keys say the most for their room
        kept = dict(start_of(sorted(value.items(), key=size), room))
        return {key: item for key, item in value.items() if key in kept}
    return start_of(value, room) if isinstance(value, list) else value


def _shortened(text: str, room: int) -> str:
    """The middle goes, as advice stands at the end."""
    if size(text) <= room:
        return text
    half = (room - size("…")) // 2
    return f"{start_of(text, half)}…{start_of(text[-half:][::-1], half)[::-1]}"


def _warnings(warnings: list[str], room: int) -> list[str]:
    kept = start_of([_shortened(warning, _WARNING_ROOM) for warning in warnings[:room]], room)
    left_out = len(warnings) - len(kept)
    return kept + [f"{left_out:,} more warnings are left out. The command line shows them all."] * bool(left_out)
