"""Which workflow suits a request."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from .ranking import ranked
from .recipe import CHOOSE, SAVE, Recipe, name_from


def by_fit(recipes: Iterable[Recipe], words: str) -> tuple[list[Recipe], int]:
    """The workflows that can be chosen, those that share words with the request first, and how many do."""
    choices = [recipe for recipe in recipes if recipe.then != CHOOSE]
    texts = [(f"{recipe.name} {recipe.cues}", recipe.description) for recipe in choices]
    fitting = [choices[place] for place in ranked(texts, words)]
    return [*fitting, *(recipe for recipe in choices if recipe not in fitting)], len(fitting)


def chosen(recipes: Mapping[str, Recipe], words: str, answer: str) -> tuple[Recipe, list[str]]:
    """The one that a model's answer names, or else a guess from the request's words, with a warning."""
    choices, fitting = by_fit(recipes.values(), words)
    said = {name_from(word) for word in (answer, *answer.split())}
    if len(named := [recipe for recipe in choices if recipe.name in said]) == 1:
        return named[0], []
    # A guess must not write notes.
    guess = next((recipe for recipe in choices[:fitting] if recipe.then != SAVE), recipes["ask"])
    return guess, [f"The model did not name one workflow, so {guess.name} was chosen by the words of the request."]
