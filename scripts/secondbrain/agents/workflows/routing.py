"""Rank texts by the words of a request, and choose the workflow that suits it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from secondbrain.core.stopwords import detect_stopwords
from secondbrain.storage.index import scratch

from .recipe import CHOOSE, SAVE, Recipe, make_name


def rank_texts(texts: Sequence[tuple[str, str]], words: str) -> list[int]:
    """Return the positions of the (title, text) pairs that share a word with `words`, best first."""
    return scratch.rank_texts(texts, words, ignoring=detect_stopwords(re.findall(r"\w+", words.lower()))[1])


def rank_recipes(recipes: Iterable[Recipe], words: str) -> tuple[list[Recipe], int]:
    """Return the workflows that can be chosen, best fit first, and how many share a word with the request."""
    choices = [recipe for recipe in recipes if recipe.then != CHOOSE]
    texts = [(f"{recipe.name} {recipe.cues}", recipe.description) for recipe in choices]
    fitting = [choices[place] for place in rank_texts(texts, words)]
    return [*fitting, *(recipe for recipe in choices if recipe not in fitting)], len(fitting)


def choose_recipe(recipes: Mapping[str, Recipe], words: str, answer: str) -> tuple[Recipe, list[str]]:
    """Return the workflow that a model's answer names, or else a guess from the request's words with a warning."""
    choices, fitting = rank_recipes(recipes.values(), words)
    said = {make_name(word) for word in (answer, *answer.split())}
    if len(named := [recipe for recipe in choices if recipe.name in said]) == 1:
        return named[0], []
    # A guess must not write notes.
    guess = next((recipe for recipe in choices[:fitting] if recipe.then != SAVE), recipes["ask"])
    return guess, [f"The model did not name one workflow, so {guess.name} was chosen by the words of the request."]
