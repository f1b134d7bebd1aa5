"""Find the project that a call is about. This module imports little, since most calls need no project."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from secondbrain.core.query import Query

if TYPE_CHECKING:
    from secondbrain.storage.commits.coordinator import Coordinator


def make_project_finder(store: Coordinator, given: str | None = None) -> Callable[[], str]:
    """Return a function that gives the caller's project: the one that it named, or else that of its working folder."""

    @cache
    def find() -> str:
        from .identity import Projects

        projects = Projects(store.config, store.bundle.root)
        return projects.named(str(given)) if given else projects.of_caller() or ""

    return find


def resolve_argument(store: Callable[[], Coordinator], name: str, value: Any) -> Any:
    """Return an argument of the Python API, with any project name in it resolved."""
    if isinstance(value, Query) and value.project:
        return value._replace(project=resolve_argument(store, "project", value.project))
    if name == "project" and isinstance(value, str):
        from .naming import resolve_project

        return resolve_project(store(), value)
    return value
