"""The commands on workflows and patterns."""

from __future__ import annotations

from typing import Any

from secondbrain.brain import Brain
from secondbrain.core.advice import advise
from secondbrain.core.commands.model import AGENTS, INTEGER, SWITCH, WRITE, Command, Param
from secondbrain.core.commands.params import FILTERS, PRIVATE, REF, named
from secondbrain.core.errors import UsageError
from secondbrain.core.records import Page
from secondbrain.reports import Workflow, WorkflowResult


def workflow(brain: Brain, name: str = "", **options: Any) -> WorkflowResult | Page[Workflow]:
    if name:
        return brain.workflow(name, **options)
    if options.get("run") or options.get("content"):
        raise UsageError(f"No workflow was named. To have one chosen, use: {advise('workflow', 'route', '...')}")
    return brain.workflows(project=options.get("project"), private=options.get("private", False))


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
            *named(FILTERS, "project"),
            PRIVATE,
            Param("max_chars", "The most characters to gather; 6,000 by default", INTEGER, "N"),
        ),
        workflow,
        read_only=False,
        examples=(
            'workflow ask "why did we choose Markdown?"',
            "workflow",
            "workflow learn --content-file notes.txt --run",
        ),
    ),
    Command(
        "reinforce",
        WRITE,
        "Record that a pattern was learned again",
        (
            REF,
            Param("content", "The new evidence, in a sentence", placeholder="EVIDENCE", positional=True),
            Param("source", "Where it was learned; one source counts once"),
        ),
        Brain.reinforce,
        read_only=False,
        examples=('reinforce "Lead with the result" "The May report got answers within the hour."',),
    ),
)
