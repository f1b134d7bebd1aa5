"""Load the built-in workflows and the user's own."""

from __future__ import annotations

import os

from secondbrain.core.advice import advise
from secondbrain.core.errors import BrainError, NotFoundError, did_you_mean, storage_error
from secondbrain.core.install_paths import pages_folder
from secondbrain.core.query import Query
from secondbrain.core.records import Page
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import role_queries
from secondbrain.storage.okf import roles
from secondbrain.storage.okf.document import Document

from .recipe import Recipe, make_name, parse_recipe
from .results import Workflow

_MAX_WORKFLOWS = 200


def read_skill_pages(folder: str) -> list[Document]:
    """Read the Markdown files in one folder of the skill."""
    full, pages = os.path.join(pages_folder(), folder), []
    try:
        for name in sorted(os.listdir(full)):
            if name.endswith(".md") and not name.startswith("."):
                with open(os.path.join(full, name), "rb") as file:
                    pages.append(Document(f"{folder}/{name}", file.read(), 0))
    except OSError as error:
        raise storage_error(error, f"read {full}, which is part of second-brain") from error
    return pages


class WorkflowCatalog:
    """The workflows by name.

    A user's note never replaces a built-in workflow, as a synced file must not change what `ask` does.
    """

    def __init__(self) -> None:
        built_in = (parse_recipe(page, is_users=False) for page in read_skill_pages("references/workflows"))
        self.recipes = {recipe.name: recipe for recipe in built_in}
        self._errors: dict[str, BrainError] = {}
        self.warnings: list[str] = []

    def read_users(self, store: Coordinator, query: Query) -> None:
        """Add the user's workflows that pass the query's filters."""
        paths = store.read(lambda: role_queries.paths_with_role(store.db, roles.WORKFLOW, query, _MAX_WORKFLOWS))
        self.warnings += store.warnings
        self._add(store, paths, query)

    def read_users_as_last_seen(self, store: Coordinator) -> None:
        """Add the user's public workflows without refreshing the index, for a host that asks as it starts."""
        self._add(
            store,
            role_queries.paths_with_role_without_refresh(store.index.path, roles.WORKFLOW, _MAX_WORKFLOWS),
            Query(),
        )

    def _add(self, store: Coordinator, paths: list[str], query: Query) -> None:
        for path in paths:
            try:
                note = store.document(path) if query.private else store.bundle.document(path)
            except (BrainError, OSError):  # it has gone since it was indexed
                continue
            if roles.role_of(note) != roles.WORKFLOW or (note.is_private and not query.private):
                continue
            if (name := make_name(note.title)) in self.recipes:
                self.warnings.append(f"{path} is not offered, as another workflow is called {name}. Rename it.")
                continue
            try:
                self.recipes[name] = parse_recipe(note, is_users=True)
            except BrainError as error:
                self._errors[name] = error
                self.warnings.append(str(error))

    def list_summaries(self) -> Page[Workflow]:
        """Return a summary of each workflow, with warnings about those that cannot be used."""
        found = []
        for recipe in self.recipes.values():
            flags = ["private"] if recipe.is_private else []
            found.append(
                Workflow(recipe.name, recipe.description, recipe.input, recipe.needs_input, recipe.path, flags)
            )
        return Page(found, None, self.warnings)

    def find(self, title: str) -> Recipe:
        """Return the workflow with this name or title. Raises if there is none, or if its note is invalid."""
        if (name := make_name(title)) in self.recipes:
            return self.recipes[name]
        raise self._errors.get(name) or NotFoundError(
            f'There is no workflow "{title[:80]}".{did_you_mean(name, list(self.recipes))} A note is one if it has the '
            f"type Workflow and the key gather. List them with: {advise('workflow')}"
        )
