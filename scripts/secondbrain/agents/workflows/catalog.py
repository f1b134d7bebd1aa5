"""The workflows that there are: ours, then the user's."""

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

from .recipe import Recipe, name_from, recipe_of
from .results import Workflow

_MOST = 200


def our_pages(folder: str) -> list[Document]:
    """The Markdown files in one folder of the skill."""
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
    """A user's note never takes the name of one of ours: a synced file must not change what `ask` does."""

    def __init__(self) -> None:
        ours = (recipe_of(page, is_users=False) for page in our_pages("references/workflows"))
        self.recipes = {recipe.name: recipe for recipe in ours}
        self.faults: dict[str, BrainError] = {}
        self.warnings: list[str] = []

    def read_users(self, store: Coordinator, query: Query) -> None:
        paths = store.read(lambda: role_queries.paths_with_role(store.db, roles.WORKFLOW, query, _MOST))
        self.warnings += store.warnings
        self._add(store, paths, query)

    def read_users_as_last_seen(self, store: Coordinator) -> None:
        """From the index as it lies, for a host that asks as it starts."""
        self._add(store, role_queries.paths_with_role_as_last_seen(store.index.path, roles.WORKFLOW, _MOST), Query())

    def _add(self, store: Coordinator, paths: list[str], query: Query) -> None:
        for path in paths:
            try:
                note = store.document(path) if query.private else store.bundle.document(path)
            except (BrainError, OSError):  # it has gone since it was indexed
                continue
            if roles.role_of(note) != roles.WORKFLOW or (note.is_private and not query.private):
                continue
            if (name := name_from(note.title)) in self.recipes:
                self.warnings.append(f"{path} is not offered, as another workflow is called {name}. Rename it.")
                continue
            try:
                self.recipes[name] = recipe_of(note, is_users=True)
            except BrainError as error:
                self.faults[name] = error
                self.warnings.append(str(error))

    def listed(self) -> Page[Workflow]:
        found = [
            Workflow(one.name, one.description, one.input, one.needs_input, one.path, ["private"] * one.is_private)
            for one in self.recipes.values()
        ]
        return Page(found, None, self.warnings)

    def named(self, title: str) -> Recipe:
        if (name := name_from(title)) in self.recipes:
            return self.recipes[name]
        raise self.faults.get(name) or NotFoundError(
            f'There is no workflow "{title[:80]}".{did_you_mean(name, list(self.recipes))} A note is one if it has the '
            f"type Workflow and the key gather. List them with: {advise('workflow')}"
        )
