"""Tools, and what indexing them did."""

import json
from collections.abc import Iterator

from secondbrain.core.commands.output import Call, Renderer, flat
from secondbrain.core.records import Page
from secondbrain.reports import Tool, ToolsIndexed


def _indexed(call: Call, report: ToolsIndexed) -> Iterator[str]:
    counts = [f"{count:,} {name}" for name, count in report._asdict().items() if type(count) is int and count]
    lead = call.style("Nothing was written. Tools:", "yellow") if report.dry_run else call.style("Tools:", "green")
    yield f"{lead} {', '.join(counts)}."


def _found(call: Call, page: Page[Tool]) -> Iterator[str]:
    style = call.style
    for number, tool in enumerate(page.results):
        if number:
            yield ""
        flags = "".join(f"  [{flag}]" for flag in tool.flags)
        yield f"{style(tool.name, 'bold')}  {style(tool.server, 'cyan')}{style(flags, 'yellow')}"
        if tool.description:
            yield f"  {style(flat(tool.description))}"
        yield f"  {style(json.dumps(tool.input_schema, ensure_ascii=False), 'dim')}"
    if not page.results:
        yield call.hint("No tool matches.")


RENDERERS: dict[str, Renderer] = {"toolshed index": _indexed, "toolshed find": _found}
