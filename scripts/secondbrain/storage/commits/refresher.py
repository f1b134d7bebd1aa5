"""What comes before an answer or a plan: finish an interrupted commit, and bring the index up to date."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable

from secondbrain.core.config import Config
from secondbrain.core.errors import BusyError, RefusedError, StorageError
from secondbrain.core.lock import Lock
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.index.database import Index, is_damage

from .index_updater import IndexUpdater
from .opening import fall_back_to_memory
from .state import State

_BUSY = "Another process is writing, so this answer comes from the index as it was last committed."
_STUCK = "The index cannot be updated ({}), so this answer may miss the latest edits."


class Refresher:
    """`catch_up` and `recheck` take the locks that they need. For the rest, the caller holds them.

    `bundle` has the private notes too, whatever the caller's rights, as a journal may name them.
    """

    def __init__(
        self,
        config: Config,
        bundle: Bundle,
        state: State,
        index: Index,
        index_updater: IndexUpdater,
        must_be_current: bool,
    ) -> None:
        self._config = config
        self._bundle = bundle
        self._state = state
        self._index = index
        self._index_updater = index_updater
        self._must_be_current = must_be_current
        self.warnings: list[str] = []
        self.is_stale = False

    def forget_warnings(self) -> None:
        self.warnings, self.is_stale = [], False

    def catch_up(self, *, is_quick: bool = False) -> None:
        """A reader's refresh. It takes the locks only if there is work, and waits only if there is no index yet."""
        index, index_updater = self._index, self._index_updater
        self._read_conventions()
        receipt = index.receipt()
        scan = None if self._state.leftovers() or index_updater.is_behind else index_updater.scan(is_quick=is_quick)
        if scan:
            self._warn_of_files(scan.warnings)
            if not (scan.paths or scan.has_stamps):
                return
        wait = 0 if "commit" in receipt and not self._must_be_current else self._config.lock_timeout
        try:
            with self._state.lock_if_there(wait) as locked, index.lock(wait):
                self.recover_if_able(locked=locked)
                index.follow_file()
                if scan and index.receipt() == receipt and not index_updater.is_behind:
                    index_updater.update(scan)
                else:
                    self.refresh()
        except BusyError:
            if not scan or scan.changed or scan.gone or self._must_be_current:
                self._answer_stale(_BUSY)
        except sqlite3.OperationalError as error:
            if is_damage(error) or index.in_memory:
                raise
            if "commit" in receipt:
                self._answer_stale(_STUCK.format(error))
            else:  # there is no earlier state to answer from
                self.warnings.append(fall_back_to_memory(index, error))
                self.catch_up(is_quick=is_quick)

    def recheck(self, paths: Iterable[str], *, sweep: bool) -> bool:
        """If any of `paths` has changed, index those that have, or with `sweep` all. Returns whether it did."""
        scan = self._index_updater.scan_of(paths)
        if not scan.changed:
            return False
        wait = self._config.lock_timeout if self._must_be_current else 0
        try:
            with self._state.lock_if_there(wait), self._index.lock(wait):
                self._index.follow_file()
                if sweep or self._index_updater.is_behind:
                    self.refresh()
                else:
                    self._index_updater.absorb(scan)
            return True
        except BusyError:
            self._answer_stale(_BUSY)
        except sqlite3.OperationalError as error:
            if is_damage(error):
                raise
            self._answer_stale(_STUCK.format(error))
        return False

    def _answer_stale(self, warning: str) -> None:
        if self._must_be_current:
            raise BusyError("The index cannot be brought up to date just now. Try again.")
        self.warnings.append(warning)
        self.is_stale = True

    def refresh(self, *, within: str | None = None) -> None:
        self._index.follow_file()
        self._read_conventions()
        # A caller without private notes must not be told of one that has just turned private, wherever it is.
        scan = self._index_updater.scan(within=None if self._must_be_current else within)
        self._warn_of_files(scan.warnings)
        self._index_updater.update(scan)

    def _read_conventions(self) -> None:
        exclude = str(self._config.get("exclude") or "")
        if exclude and self._bundle.root == self._config.history.bundle:
            exclude = ""
        self._warn_of_files(
            [line for line in self._index_updater.read_conventions(exclude) if line not in self.warnings]
        )

    def _warn_of_files(self, warnings: list[str]) -> None:
        """These name files and folders that have not been read, and so may be private."""
        if self._config.rights.private:
            self.warnings += warnings

    def recover(self, *, locked: bool, wait: float = 0) -> None:
        """A reader that found no lock file must take the lock now: these may be the files of a first, live write."""
        if self._state.leftovers():
            from .journal import Journal

            with Lock(None, 0) if locked else self._state.lock(wait):
                self._warn_of_files(Journal(self._bundle, self._state).recover())

    def recover_if_able(self, *, locked: bool) -> None:
        try:
            self.recover(locked=locked)
        except (OSError, StorageError) as error:
            cause = getattr(error, "strerror", None) or "the Bundle is read-only"
            self.warnings.append(f"An interrupted write cannot be finished yet: {cause}. Mend that, and it will be.")
        except RefusedError as error:
            self.warnings.append(f"An interrupted write cannot be finished yet. {error}")
