"""Workflows as prompts. None holds a private note: a host stores a prompt as the user's own words."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from secondbrain.agents.workflows.catalog import WorkflowCatalog
from secondbrain.agents.workflows.results import Workflow
from secondbrain.brain import Brain
from secondbrain.core.errors import BrainError, InvalidError
from secondbrain.core.project import working_folder, working_in
from secondbrain.notes.projects.repository import repository_around

from . import results, rpc
from .rpc import Json, RpcError

_CALLERS_FAULTS = ("usage", "invalid", "not_found", "ambiguous", "too_large", "refused")


def listing(opened: Callable[[], Brain]) -> list[Json]:
    """A host asks as it starts, so this waits for no index, and ours are listed even if the settings are broken."""
    catalog = WorkflowCatalog()
    with suppress(BrainError), opened() as brain:
        catalog.read_users_as_last_seen(brain._store)
    return [_described(workflow) for workflow in catalog.listed().results]


def _described(workflow: Workflow) -> Json:
    """One argument and no title: some hosts split what is typed at spaces, and some take a title for the name."""
    argument = {"name": "input", "description": workflow.input or "The request", "required": workflow.needs_input}
    return {"name": workflow.name, "description": workflow.description, "arguments": [argument]}


def get(brain: Brain, name: str, arguments: Json, folder: str) -> Json:
    text = arguments.get("input")
    if not name or not isinstance(text, str | None):
        raise RpcError(rpc.INVALID_PARAMS, "A prompt needs a name, and its input is a string.")
    try:
        with working_in(folder):
            result = brain.workflow(name, text or "", project=_project())
    except BrainError as error:
        if error.code not in _CALLERS_FAULTS:
            raise
        raise RpcError(rpc.INVALID_PARAMS, results.explained(error)) from None
    return {"messages": [{"role": "user", "content": {"type": "text", "text": result.prompt}}]}


def _project() -> str | None:
    """A desktop host starts us in any folder, and must not lose the notes of every project for that."""
    try:
        return "." if repository_around(working_folder()) else None
    except InvalidError:  # the folder is gone, or over HTTP none is the caller's
        return None
