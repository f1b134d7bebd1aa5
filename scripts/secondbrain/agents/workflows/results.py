"""The records that are returned for workflows."""

from typing import NamedTuple

from secondbrain.core.records import Hit


class Workflow(NamedTuple):
    """A workflow, as it is listed."""

    name: str
    description: str
    input: str  # what to give it
    needs_input: bool
    path: str | None  # of the user's note; None for one that comes with second-brain
    flags: list[str]


class WorkflowResult(NamedTuple):
    """A workflow's prompt, and the `results` that it cites.

    `answer` is None unless it was run, which may write notes.
    """

    name: str
    prompt: str
    results: list[Hit]
    answer: str | None
    saved: list[str]
    reinforced: list[str]
    warnings: list[str]
    commit: str | None = None  # the commit that it made, which `undo` takes
