"""Gather what a workflow asks for, and set it out for a model."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from secondbrain.agents.history.memory_block import memory_block
from secondbrain.core.advice import advise
from secondbrain.core.errors import UsageError
from secondbrain.core.records import Hit
from secondbrain.search.citing import cited, quoted

from .gathering import Gatherer
from .recipe import SOURCES, Recipe
from .request import Searches, WorkflowRequest

_NOTHING = "Nothing was found."


class Prompt(NamedTuple):
    text: str
    hits: list[Hit]
    is_private: bool  # something in it is
    warnings: list[str]


def prompt_for(
    recipe: Recipe, request: WorkflowRequest, searches: Searches, recipes: Sequence[Recipe], *, has_tools: bool
) -> Prompt:
    material = request.material
    if recipe.needs_input and not material.text:
        example = advise("workflow", recipe.name, "...")
        wanted = f" ({recipe.input})" if recipe.input else ""
        raise UsageError(f"{recipe.name} needs an input{wanted}. Give it as in: {example}")
    gatherer, room = Gatherer(searches, request, recipes), request.max_chars
    parts = [f"## The input\n\n{cited(hit, note.content)}" for note, hit in material.notes]
    shares = [SOURCES[step.source].share for step in recipe.steps]
    for place, step in enumerate(recipe.steps):  # what one leaves goes to the next
        text = getattr(gatherer, step.source)(step, max(1, room * shares[place] // sum(shares[place:])))
        room -= len(text)
        parts.append(f"## {step.title or SOURCES[step.source].heading}\n\n{text.rstrip() or _NOTHING}\n")
    pieces = [recipe.told(has_tools=has_tools) + "\n", f"Today is {date.today():%A %Y-%m-%d}.\n"]
    if parts:  # capture passes over what is in this wrapper, so notes are not copied into the work history
        pieces.append(memory_block(parts) + "\n")
    if material.text and not material.notes:
        pieces.append(f"## The input\n\n{quoted(material.text)}")
    is_private = gatherer.is_private or recipe.is_private
    return Prompt("\n".join(pieces).rstrip(), gatherer.hits, is_private, gatherer.warnings)
