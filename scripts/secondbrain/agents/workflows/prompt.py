"""Gather what a workflow asks for, and set it out for a model."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from secondbrain.agents.history.memory_block import memory_block
from secondbrain.core.advice import advise
from secondbrain.core.errors import UsageError
from secondbrain.core.records import Hit
from secondbrain.search.citing import format_citation, quote_lines

from .gathering import Gatherer
from .recipe import SOURCES, Recipe
from .request import Searches, WorkflowRequest

_NOTHING = "Nothing was found."


class Prompt(NamedTuple):
    """A workflow's prompt, and the notes that it cites."""

    text: str
    hits: list[Hit]
    is_private: bool  # some of its text is private
    warnings: list[str]


def build_prompt(
    recipe: Recipe, request: WorkflowRequest, searches: Searches, recipes: Sequence[Recipe], *, has_tools: bool
) -> Prompt:
    """Build a workflow's prompt. Its steps share the request's `max_chars`."""
    workflow_input = request.workflow_input
    if recipe.needs_input and not workflow_input.text:
        example = advise("workflow", recipe.name, "...")
        wanted = f" ({recipe.input})" if recipe.input else ""
        raise UsageError(f"{recipe.name} needs an input{wanted}. Give it as in: {example}")
    gatherer, chars_left = Gatherer(searches, request, recipes), request.max_chars
    parts = [f"## The input\n\n{format_citation(hit, note.content)}" for note, hit in workflow_input.notes]
    shares = [SOURCES[step.source].share for step in recipe.steps]
    for place, step in enumerate(recipe.steps):  # space that a step leaves goes to the later ones
        gather = getattr(gatherer, f"gather_{step.source}")
        text = gather(step, max(1, chars_left * shares[place] // sum(shares[place:])))
        chars_left -= len(text)
        parts.append(f"## {step.title or SOURCES[step.source].heading}\n\n{text.rstrip() or _NOTHING}\n")
    pieces = [recipe.get_instructions(has_tools=has_tools) + "\n", f"Today is {date.today():%A %Y-%m-%d}.\n"]
    if parts:  # capture passes over what is in this wrapper, so notes are not copied into the work history
        pieces.append(memory_block(parts) + "\n")
    if workflow_input.text and not workflow_input.notes:
        pieces.append(f"## The input\n\n{quote_lines(workflow_input.text)}")
    is_private = gatherer.is_private or recipe.is_private
    return Prompt("\n".join(pieces).rstrip(), gatherer.hits, is_private, gatherer.warnings)
