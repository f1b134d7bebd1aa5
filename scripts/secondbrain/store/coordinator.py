"""Every read and every write passes through here: locks, recovery, a fresh index, and errors that give advice."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from ..bundle.folder import Bundle
from ..bundle.keys import Keys
from ..config import Config, Location, Rights
from ..errors import BrainError, ChangedError, ForbiddenError, RefusedError, StorageError, storage_error
from ..index import freshness, select
from ..index.database import PUBLIC_INDEX, Index, Transaction, is_damage, paired_bundle, public_index
from ..names import join
from . import opening
from .projection import Progress, Projection
from .refresher import Refresher
from .state import State

if TYPE_CHECKING:
    from ..okf.document import Document
    from .plan import Plan
    from .writer import Writer

Result = TypeVar("Result")
_TRIES = 3


class Coordinator:
    """It holds the caller to `config.rights`. One without private notes gets a Bundle, an index and a log that lack
    them, so that no use case can give one away.

    With `must_be_current` a read waits for a writer: what a stale index has missed may be that a note turned private.
    """

    def __init__(
        self, config: Config, progress: Progress, location: Location | None = None, *, must_be_current: bool = False
    ) -> None:
        self.config = config
        self.location = location or config.locate(paired_bundle)
        self.bundle = whole = Bundle(self.location.bundle, Keys(config.key_file))
        self.state = State(whole)
        if self.location.db.endswith(PUBLIC_INDEX):
            raise RefusedError(f"An index named *{PUBLIC_INDEX} is kept free of private notes. Name another with --db.")
        if not config.rights.private:
            from ..bundle.public import PublicBundle

            self.location = self.location._replace(db=public_index(self.location.db))
            self.bundle = PublicBundle(whole.root, whole.keys)
            self.state.withheld = self._withheld
            must_be_current = True
        self.index = Index(self.location)
        self.projection = Projection(self.bundle, self.state, self.index, progress)
        self._refresher = Refresher(config, whole, self.state, self.index, self.projection, must_be_current)

    @property
    def db(self) -> sqlite3.Connection:
        return self.index.db

    @property
    def warnings(self) -> list[str]:
        """Those of the latest `read` or `write`."""
        return self._refresher.warnings

    @property
    def is_stale(self) -> bool:
        """Whether the latest `read` had to answer from an index that is behind the files."""
        return self._refresher.is_stale

    def check_place(self) -> None:
        """Refuse now a Bundle that every read would."""
        if not os.path.isdir(self.bundle.root):
            opening.check_missing_bundle(self.config, self.bundle.root, self.index, may_create=False)

    def document(self, path: str) -> Document:
        """The note at `path`, from its own file or from its envelope."""
        return self.bundle.document(select.file_of(self.db, path))

    def read(
        self, work: Callable[[], Result], *, fresh: bool = False, shows: Callable[[Result], Iterable[str]] | None = None
    ) -> Result:
        """Run `work` on one state of a fresh index. `shows` names the files in its result, to be checked as well."""

        def attempt() -> Result:
            if self._open():
                self._refresher.catch_up(fresh=fresh)
            # If the hits that take the place of changed ones have changed too, many have, so sweep.
            for sweep in (False, True):
                result = answer()
                if not (shows and freshness.is_large(self.db) and self._refresher.recheck(shows(result), sweep=sweep)):
                    return result
            return answer()

        def answer() -> Result:
            with Transaction(self.db, "DEFERRED"):
                return work()

        return self._guarded(attempt)

    def reindex(self, work: Callable[[], Result], *, full: bool) -> Result:
        """Sweep every file, waiting for a writer if need be, then run `work`. With `full`, start from nothing."""
        if not self.config.rights.writes:  # it holds up every writer while it runs
            raise ForbiddenError.read_only()
        wait = self.config.lock_timeout

        def attempt() -> Result:
            if self._open():
                with self.state.lock_if_there(wait) as locked, self.index.lock(wait):
                    self._refresher.recover_if_able(locked=locked)
                    if full:
                        self.index.recreate()
                    self._refresher.refresh(fresh=True)
            return work()

        return self._guarded(attempt)

    def create_bundle(self, *, as_okf: bool) -> None:
        """Make the Bundle if there is none, even if one has been lost from that place: it is about to be filled."""
        opening.refuse_file(self.bundle.root)
        self._writer().create_bundle(as_okf=as_okf)

    def between_writes(self, work: Callable[[], Result]) -> Result:
        """Run `work` while no write of ours is under way or half done. The index is not opened."""
        wait = self.config.lock_timeout
        try:
            with self.state.lock_if_there(wait) as locked:
                self._refresher.recover(locked=locked, wait=wait)
                return work()
        except OSError as error:
            raise storage_error(error, f"use {error.filename or self.bundle.root}") from error

    def write(
        self, action: str, actor: str, decide: Callable[[], Plan], *, fresh: bool = False, within: str | None = None
    ) -> Plan:
        """Commit the plan that `decide` makes from a fresh index, under the lock. It may be asked more than once.

        `within` promises that the plan depends on no note outside that folder.
        """
        if not self.config.rights.writes:
            raise ForbiddenError.read_only()
        writer, wait = self._writer(), self.config.lock_timeout

        def attempt() -> Plan:
            if not self.state.exists:
                if idle := self._rehearse(writer, decide, fresh):
                    return idle
                self._refresher.forget_warnings()  # those that still hold are given again
                writer.create_bundle(as_okf=True)
            self._open()
            self.state.create()
            with self.state.lock(wait), self.index.lock(wait):
                self._refresher.recover(locked=True)
                for tries_left in reversed(range(_TRIES)):
                    self._refresher.refresh(fresh=fresh, within=within)
                    plan = writer.prepared(decide())
                    try:
                        writer.check(plan)
                        break
                    except ChangedError:  # an editor saved between our read and our check, so plan again
                        if not tries_left:
                            raise
                self.warnings.extend(writer.commit(plan, action, actor))
            self._scrub_public_index()
            return plan

        return self._guarded(attempt)

    def _writer(self) -> Writer:
        from .writer import Writer

        return Writer(self.bundle, self.state, self.projection, self.index, self.config)

    def _rehearse(self, writer: Writer, decide: Callable[[], Plan], fresh: bool) -> Plan | None:
        """Plan before the lock file is made, so that a write which is refused or idle leaves no trace in a vault.

        Returns the plan if it has nothing to do. Should another writer begin meanwhile, what we saw proves nothing.
        """
        if self._open(may_create=True):
            self._refresher.catch_up(fresh=fresh)
        plan = None
        try:
            plan = writer.prepared(decide())
            writer.check(plan)
            return None if plan.changes or plan.pulled or self.state.exists else plan
        except BrainError as error:
            if self.state.exists or (plan and isinstance(error, ChangedError)):
                return None
            raise

    def _guarded(self, attempt: Callable[[], Result]) -> Result:
        """Try once more on a new index if this one proves damaged, and turn what SQLite or the OS says into advice."""
        self._refresher.forget_warnings()
        self.projection.updated, self.projection.removed = [], 0
        try:
            try:
                return attempt()
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
            with self.index.lock(self.config.lock_timeout):
                self.index.recreate()
            return attempt()
        except sqlite3.DatabaseError as error:
            raise StorageError(
                f"The index {self.index.path} cannot be used: {error}. Free some space or check its permissions; "
                "it is also safe to delete."
            ) from error
        except OSError as error:
            place = error.filename2 or error.filename or self.bundle.root
            raise storage_error(error, f"use {place}") from error

    def _open(self, *, may_create: bool = False) -> bool:
        """Open the index. False means a brain with no Bundle yet, which reads as empty."""
        if os.path.isdir(root := self.bundle.root):
            self.warnings.extend(opening.open_index(self.config, root, self.index))
            return True
        opening.check_missing_bundle(self.config, root, self.index, may_create=may_create)
        self.index.check_named()
        self.index.open_in_memory()
        return False

    def _withheld(self) -> set[str]:
        return {join(*place) for place in self.db.execute("SELECT folder, name FROM files WHERE note = 0")}

    def _scrub_public_index(self) -> None:
        """It would do so at its next use, but the key that it was made for may never be used again."""
        path = public_index(self.location.db)
        if not (os.path.exists(path) and (receipt := self.state.receipt())["purge"] == receipt["commit"]):
            return
        from copy import copy

        config = copy(self.config)
        config.rights = Rights(private=False)
        public = Coordinator(config, lambda done, total: None, self.location)
        try:
            public.read(lambda: None)
        except BrainError as error:
            self.warnings.append(f"The index {path} may still hold the old text. {error}")
        finally:
            public.index.close()
