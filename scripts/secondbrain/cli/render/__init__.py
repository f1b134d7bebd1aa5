"""Results as text for a person. Each area's file has the renderers of its commands, and a command needs none."""

from collections.abc import Iterator
from typing import Any

from secondbrain.core.commands.output import Call, Renderer, fields, flat, headline
from secondbrain.core.records import Hit, Note, Page, to_json
from secondbrain.registry import area_of

__all__ = ["Call", "result"]


def result(call: Call, value: Any) -> str:
    area = __import__(f"{__name__}.{area_of(call.name)}", fromlist=["RENDERERS"])
    render: Renderer = area.RENDERERS.get(call.name, _plain)
    lines = list(render(call, value))
    if isinstance(value, Page) and call.arguments.get("format", "tree") == "tree":
        if not lines:
            lines = [call.hint("None.")]
        if value.next_offset is not None:
            lines.append(call.style(f"There are more. Read on with --offset {value.next_offset}", "dim"))
    return "\n".join(lines)


def _plain(call: Call, value: Any) -> Iterator[str]:
    if not isinstance(value, (Page, Note)):
        yield from fields(call, value)
        return
    for item in value.results if isinstance(value, Page) else [value]:
        yield headline(call.style, item) if isinstance(item, (Hit, Note)) else call.style(flat(to_json(item)))
