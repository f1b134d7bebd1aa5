"""The commands for the Toolshed, and how a terminal shows their results."""

from __future__ import annotations

import json
from collections.abc import Iterator

from secondbrain.core.commands.model import AGENTS, SWITCH, Command, Param
from secondbrain.core.commands.output import Call, flat
from secondbrain.core.commands.params import DRY_RUN, FILTERS, PAGING, PRIVATE, select_params
from secondbrain.core.records import Page
from secondbrain.notes.params import FIELDS
from secondbrain.search.commands import warn_if_weak

from .api import ToolshedApi
from .results import Tool, ToolsIndexed


def _render_index(call: Call, report: ToolsIndexed) -> Iterator[str]:
    counts = [f"{count:,} {name}" for name, count in report._asdict().items() if type(count) is int and count]
    lead = call.style("Nothing was written. Tools:", "yellow") if report.dry_run else call.style("Tools:", "green")
    yield f"{lead} {', '.join(counts)}."


def _render_find(call: Call, page: Page[Tool]) -> Iterator[str]:
    warn_if_weak(page)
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


COMMANDS: tuple[Command, ...] = (
    Command(
        "toolshed index",
        AGENTS,
        "Keep the tools of a registry file or an MCP tools/list result",
        (
            Param("file", "A JSON file; - reads standard input", positional=True, required=True),
            Param("server", "Whose tools they are; by default as the file says, or its name", placeholder="NAME"),
            *select_params(FIELDS, "project"),
            Param("prune", "Move that server's other tools to the trash", SWITCH),
            DRY_RUN._replace(help="Only count what would change"),
        ),
        ToolshedApi.toolshed_index,
        read_only=False,
        examples=("toolshed index github.json", "toolshed index tools.json --server github --prune"),
        local=True,
        render=_render_index,
    ),
    Command(
        "toolshed find",
        AGENTS,
        "Find the few tools that fit a task, with their schemas",
        (
            Param("text", "The task, in a few words", positional=True, required=True),
            *select_params(FILTERS, "project"),
            PRIVATE,
            *PAGING,
        ),
        ToolshedApi.toolshed_find,
        read_only=True,
        examples=('toolshed find "open a pull request"',),
        render=_render_find,
    ),
)
