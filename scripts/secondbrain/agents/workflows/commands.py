"""The commands for workflows, and how a terminal shows their results."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from secondbrain.core.advice import advise
from secondbrain.core.commands.model import AGENTS, INTEGER, SWITCH, Command, Param
from secondbrain.core.commands.output import Call
from secondbrain.core.commands.params import FILTERS, PRIVATE, select_params
from secondbrain.core.commands.terminal import escape_control_characters
from secondbrain.core.errors import UsageError
from secondbrain.core.records import Page

from .api import WorkflowsApi
from .results import Workflow, WorkflowResult


def run_or_list(brain: WorkflowsApi, name: str = "", **options: Any) -> WorkflowResult | Page[Workflow]:
    """Run the named workflow, or list them all if none is named."""
    if name:
        return brain.workflow(name, **options)
    if options.get("run") or options.get("content"):
        raise UsageError(f"No workflow was named. To have one chosen, use: {advise('workflow', 'route', '...')}")
    return brain.workflows(project=options.get("project"), private=options.get("private", False))


def _render(call: Call, value: WorkflowResult | Page[Workflow]) -> Iterator[str]:
    style = call.style
    if isinstance(value, Page):
        width = max(len(workflow.name) for workflow in value.results)
        for workflow in value.results:
            about = style("".join(f"  [{fact}]" for fact in (workflow.path, *workflow.flags) if fact), "dim")
            yield f"{style(workflow.name.ljust(width), 'bold')}  {style(workflow.description)}{about}"
    elif value.saved or value.reinforced:
        yield from (f"{style('Saved a draft:', 'green')} {style(path)}" for path in value.saved)
        yield from (f"{style('Reinforced:', 'green')} {style(path)}" for path in value.reinforced)
        yield call.hint(f"A model wrote this, so check it. Take it all back with: {advise('undo')}")
    else:
        yield escape_control_characters(value.prompt if value.answer is None else value.answer)


COMMANDS: tuple[Command, ...] = (
    Command(
        "workflow",
        AGENTS,
        "Gather what a task needs into a prompt, or list the workflows",
        (
            Param("name", "Such as ask, learn, review or route; with none, list them", positional=True),
            Param(
                "content", "The question, request or text; [[Title]] is that note", placeholder="INPUT", positional=True
            ),
            Param("run", "Send the prompt to the chat endpoint, and give its answer", SWITCH),
            Param("source", "Where the input comes from, for the notes that learn --run saves"),
            *select_params(FILTERS, "project"),
            PRIVATE,
            Param("max_chars", "The most characters to gather; 6,000 by default", INTEGER, "N"),
        ),
        run_or_list,
        read_only=False,
        examples=(
            'workflow ask "why did we choose Markdown?"',
            "workflow",
            "workflow learn --content-file notes.txt --run",
        ),
        render=_render,
    ),
)
