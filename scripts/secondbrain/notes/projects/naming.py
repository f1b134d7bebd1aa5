"""Tell which project a caller means by a short name, `owner/name`, a URL, a path or `.`."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable

from secondbrain.core.errors import AmbiguousError, NotFoundError
from secondbrain.core.paths import fold, name_of
from secondbrain.core.project import Project, caller_is_local, names_of, working_folder
from secondbrain.core.query import comparable
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import projects as indexed
from secondbrain.storage.mounts import Mounts

from .identity import Projects
from .repository import address_of, repository_around, repository_at

_URL = r"(?!file:)[A-Za-z+]+://|[^\s/:]+[@.][^\s/:]+:\S"
_PATH = r"[/\\]|~([/\\]|$)|\.\.?([/\\]|$)|[A-Za-z]:[/\\]|file://"
_LISTED = 20


def resolve_project(store: Coordinator, given: str) -> Project:
    """Find the project that `given` means. One that is not known comes back marked so, as a write may start it."""
    if isinstance(given, Project):
        return given
    text = comparable(given).strip()
    if not text:
        return Project()
    projects = Projects(store.config, store.bundle.root)
    if text == ".":
        return projects.of_folder(working_folder())
    is_path = caller_is_local() and bool(re.match(_PATH, text))
    name = _plain_name(text, is_path)
    if is_path and os.path.isdir(name):
        return _also_called(text, projects.of_folder(name), projects)
    if caller_is_local():
        projects.of_caller()
        projects.look_at_all()
    # The indexes as they lie mostly settle it, which spares a second sweep of the files.
    fitting = _fitting(projects, name, _last_seen_names(store))
    if len(fitting) != 1:
        is_public = _current_names(store)
        fitting = _fitting(projects, name, is_public) or _of_nearby_folder(projects, text)
        if not fitting:
            return _new_project(text, name, is_path, {projects.latest_name(n) for n in is_public if is_public[n]})
    if len(fitting) > 1:
        raise AmbiguousError(f'"{text}" fits {len(fitting)} projects. Name one in full:{_list(fitting)}')
    return _also_called(text, projects.named(fitting[0]), projects)


def _plain_name(text: str, is_path: bool) -> str:
    """Reduce a URL or a path to the form in which a project is named by it."""
    if re.match(_URL, text):
        return address_of(text.partition("#")[0])
    if is_path and "\0" not in text:
        path = os.path.expanduser(text.removeprefix("file://"))
        path = os.path.realpath(path if os.path.isabs(path) else os.path.join(working_folder(), path))
        text = path.replace(os.sep, "/")
        if repository_at(path):
            return text
    return text.rstrip("/").removesuffix(".git").rstrip("/") or text


def _fitting(projects: Projects, name: str, in_notes: Collection[str]) -> list[str]:
    """List the projects that fit the name in the most exact way that any does."""
    if caller_is_local():
        projects.look_at_named(in_notes)
    wanted = fold(name)
    # A key of the server must not learn of this device's folders, nor of a project that has only private notes.
    checkouts = (projects.checkouts if caller_is_local() else projects.shared).values()
    known = [*(one for checkout in checkouts for one in checkout.names), *in_notes]

    def ends_so(one: str) -> bool:
        return fold(re.sub(r"#\d+$", "", one)).endswith(f"/{wanted}")

    exact = _distinct(projects, [one for one in known if fold(one) == wanted])
    longer = _distinct(projects, filter(ends_so, known))
    if exact or longer:
        return exact if exact and len(longer) != 1 else longer
    folders = ((checkout.folder or "", checkout.name) for checkout in checkouts)
    by_folder = [one for folder, one in folders if ends_so(folder) or fold(folder) == wanted]
    by_page = [one for one in known if re.match(rf"{re.escape(fold(one))}/(-|tree|blob|src|pulls?|issues)\b", wanted)]
    return _distinct(projects, by_folder or by_page)


def _distinct(projects: Projects, names: Iterable[str]) -> list[str]:
    """Keep the latest name of each project. A name that is short for another of them is no project of its own."""
    latest: dict[str, str] = {}
    for name in map(projects.latest_name, dict.fromkeys(names)):
        latest.setdefault(fold(name), name)
    short = {fold(other) for name in latest.values() for other in names_of(name)[1:]}
    return sorted(name for key, name in latest.items() if key not in short)


def _of_nearby_folder(projects: Projects, text: str) -> list[str]:
    """Try the text as the name of the caller's own folder, or as a path from there.

    A bare word that is a path, such as `docs`, must be a repository's top.
    """
    if (own := projects.of_caller()) is None:
        return []
    if fold(name_of(own)) == fold(text):
        return [own]
    if not os.path.isdir(folder := os.path.join(working_folder(), text)):
        return []
    if repository_at(folder) or (os.path.dirname(text) and repository_around(folder)):
        return [projects.of_folder(folder)]
    return []


def _also_called(text: str, project: Project, projects: Projects) -> Project:
    """Count in the notes that bear the text just as it was typed, unless that is another checkout's name."""
    if not projects.is_taken(text):
        project.other_names += (text,)
    return project


def _new_project(text: str, name: str, is_path: bool, known: set[str]) -> Project:
    listed = f" The known projects are:{_list(sorted(known))}" if known else ""
    if is_path:
        raise NotFoundError(f'There is no folder "{text}", and no project of that name.{listed}')
    project = Project.called(name, [text])
    if known:  # with none, every note holds in every project, and no answer can be wrong
        hint = ' For one that has no notes yet, give its folder, or "." inside it.' if caller_is_local() else ""
        project.unknown = f'There is no project "{name}".{hint}{listed}'
    return project


def _list(names: list[str]) -> str:
    more = f"\n  and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return "".join(f"\n  {name}" for name in names[:_LISTED]) + more


def _last_seen_names(store: Coordinator) -> list[str]:
    return [name for path in (store.index.path, store.config.history.db) for name in indexed.names_as_last_seen(path)]


def _current_names(store: Coordinator) -> dict[str, bool]:
    """Return the names that notes and conversations bear, each with whether a public one does."""
    history = Mounts(store.config).open("history")
    try:
        in_notes, in_history = _names_in(store), _names_in(history)
    finally:
        history.index.close()
    return {name: any((in_notes.get(name), in_history.get(name))) for name in in_notes | in_history}


def _names_in(store: Coordinator) -> dict[str, bool]:
    return store.read(lambda: indexed.names(store.db)) if os.path.isdir(store.bundle.root) else {}
