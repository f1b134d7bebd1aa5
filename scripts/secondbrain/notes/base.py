"""The base of every part of `Brain`: the settings, the coordinator, and the warnings of a call."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import wraps
from types import FunctionType
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from secondbrain.core.advice import Terminal, advise, current_surface
from secondbrain.core.argument_types import check_arguments
from secondbrain.core.config import Config
from secondbrain.core.errors import StorageError
from secondbrain.core.progress import Progress, ignore_progress
from secondbrain.core.query import Query
from secondbrain.core.records import Context, Hit, Note, Page

if TYPE_CHECKING:
    from typing_extensions import Self

    from secondbrain.storage.commits.coordinator import Coordinator
    from secondbrain.storage.commits.plan import Plan
    from secondbrain.storage.commits.state import Owner
    from secondbrain.storage.mounts import MountName
    from secondbrain.storage.okf.document import Document


Listing = TypeVar("Listing", bound="Page[Any] | Context")
Report = TypeVar("Report", bound="_HasWarnings")
Api = TypeVar("Api", bound="BaseApi")
_FILE_WARNINGS = 5  # on a page; `stats` lists them all


class _HasWarnings(Protocol):
    @property
    def warnings(self) -> list[str]: ...

    def _replace(self, *, warnings: list[str]) -> Self: ...


class BaseApi:
    def __init__(
        self,
        bundle: str | os.PathLike[str] | None = None,
        db: str | os.PathLike[str] | None = None,
        *,
        actor: str = "process:python",
        session: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.actor = actor
        self._session = session or os.urandom(8).hex()
        self._inherits = not session
        bundle, db = (None if path is None else os.fspath(path) for path in (bundle, db))
        self._config = Config(bundle=bundle, db=db)
        self._place = bundle, db
        self._progress = progress or ignore_progress
        self._mount: MountName = "notes"
        self._coordinator: Coordinator | None = None

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if not name.startswith("_") and isinstance(member, FunctionType):
                setattr(cls, name, _as_public_method(member))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the index. The next call opens it again."""
        if self._coordinator:
            self._coordinator.index.close()

    @property
    def bundle(self) -> str:
        """The folder of notes."""
        return self._store.bundle.root

    @property
    def db(self) -> str:
        """The index file."""
        return self._store.index.path

    @property
    def _store(self) -> Coordinator:
        if self._coordinator is None:
            try:
                from secondbrain.storage.mounts import Mounts
            except ModuleNotFoundError as error:
                raise missing_module_error(error) from error
            self._coordinator = Mounts(self._config, self._progress).open(self._mount)
            self._coordinator.forget_elsewhere = self._forget_in_history
        self._coordinator.owner = self._owner
        return self._coordinator

    @property
    def _owner(self) -> Owner:
        from secondbrain.storage.commits.state import Owner

        return Owner(self.actor, self._session, self._inherits)

    @property
    def _last_commit(self) -> str | None:
        return self._coordinator.last_commit if self._coordinator else None

    def _forget_in_history(self, deleted: Sequence[Document]) -> list[str]:
        """Forget hard-deleted notes in the work history, and return warnings. Only a whole `Brain` has a history."""
        raise NotImplementedError

    def _scrub_history(self, *, marked: str | None = None) -> None:
        """Take what has turned private out of the work history: all, or quickly the note with the hash `marked`."""
        raise NotImplementedError

    def _write(self, action: str, decide: Callable[[], Plan], *, within: str | None = None) -> Note:
        from . import view

        plan = self._store.write(action, self.actor, decide, within=within)
        assert plan.note, "a write on a note names that note"
        note = view.as_note(plan.note, view.flags_after_write(self._store, plan.note))
        warnings = [*note.warnings, *plan.warnings]
        if plan.changes and "sb_project" in plan.note.fields:
            from .projects.sharing import share_names

            warnings += share_names(self._store)
        return self._report(note._replace(warnings=warnings))

    def _page(self, select_page: Callable[[], Listing], query: Query) -> Listing:
        from secondbrain.storage.index.select import file_warnings

        store = self._store

        def with_warnings() -> Listing:
            page = select_page()
            about = file_warnings(
                store.db, [*paths_of(page.results), *store.index_updater.updated], private=query.private
            )
            more = [f"{len(about) - _FILE_WARNINGS:,} more files need attention. List them with: {advise('stats')}"]
            page.warnings.extend(about[:_FILE_WARNINGS] + more * (len(about) > _FILE_WARNINGS))
            return page

        page = store.read(with_warnings)
        page.warnings[:] = dict.fromkeys(store.warnings + page.warnings)
        return page

    def _report(self, report: Report) -> Report:
        return report._replace(warnings=[*dict.fromkeys(self._store.warnings + report.warnings)])


def open_api(
    api: type[Api], config: Config, mount: MountName = "notes", *, actor: str, session: str | None = None
) -> Api:
    """Open `Brain`, or a part of it, on settings that are loaded already, such as those of a server's user."""
    opened = api(actor=actor, session=session)
    opened._config, opened._mount = config, mount
    return opened


def _as_public_method(method: Callable[..., Any]) -> Callable[..., Any]:
    """Check a method's arguments, have its advice act on its own brain, and name in its result the commit it made."""

    @wraps(method)
    def call(self: BaseApi, /, *arguments: Any, **options: Any) -> Any:
        check_arguments(method, arguments, options)
        before = self._last_commit
        if current_surface():
            result = _call_with_project(method, self, arguments, options)
        else:
            with Terminal(*self._place):
                result = _call_with_project(method, self, arguments, options)
        if self._last_commit in (None, before):
            return result
        if method.__name__ not in ("undo", "sync"):  # from now on, this Brain has writes of its own to undo
            self._inherits = False
        return result._replace(commit=self._last_commit) if "commit" in getattr(result, "_fields", ()) else result

    return call


def _call_with_project(
    method: Callable[..., Any], brain: BaseApi, arguments: Sequence[Any], options: dict[str, Any]
) -> Any:
    """Call a method with its project found, whether that was given as a short name, an address, a path or `.`."""
    if options.get("project") or any(isinstance(value, Query) for value in (*arguments, *options.values())):
        from .projects.caller import resolve_argument

        arguments = [resolve_argument(lambda: brain._store, "", value) for value in arguments]
        options = {name: resolve_argument(lambda: brain._store, name, value) for name, value in options.items()}
    return method(brain, *arguments, **options)


def paths_of(results: Sequence[object]) -> Sequence[str]:
    return [result.path for result in results if isinstance(result, Hit)]


def missing_module_error(error: ModuleNotFoundError) -> StorageError:
    if str(error.name).startswith("secondbrain."):
        return StorageError(
            f"This copy lacks {error.name}. Install second-brain again, or copy the whole skill folder."
        )
    return StorageError(
        f"This Python was built without {error.name}. Use one from python.org, Homebrew, uv or your system."
    )
