"""Catch up with what happened in the repository since the last sync, and not through a pull of ours.

Another program may have committed or pulled, release 0.1.0 may have synced, or the repository may have been lost.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from secondbrain.exchange.merge.versions import successors
from secondbrain.storage.bundle.export_policy import is_local
from secondbrain.storage.commits import pending_purges
from secondbrain.storage.commits.coordinator import Coordinator

from . import dates, guards, purges
from .commit import Pending
from .commit_messages import PURGED, Log
from .counts import Pulled
from .repository import Repository, TreeEntry
from .sync_state import SyncState
from .working import Files, NotAFileError


class Backlog:
    def __init__(
        self, store: Coordinator, repository: Repository, ledger: SyncState, read_log: Callable[..., Log], actor: str
    ) -> None:
        self._store = store
        self._repository = repository
        self._ledger = ledger
        self._read_log = read_log
        self._actor = actor
        self._files = Files(store.bundle, repository)
        self._unchecked: set[str] = set()
        self._written: set[str] = set()
        self._handled: set[str] = set()  # the blobs whose removal this sync has dealt with
        self.warnings: list[str] = []

    @property
    def _last(self) -> str | None:
        """The commit at which the last sync ended, if the repository has it."""
        return self._ledger.synced and self._repository.commit_at(self._ledger.synced)

    def _entered(self, head: str | None) -> dict[str, TreeEntry]:
        return {path: new for path, (_, new) in self._repository.differences(self._last, head).items() if new}

    def find_lost_base(self, theirs: str | None) -> str | None:
        """For a repository with no commits, find the remote's commit from which the files descend.

        There is none if a file has vanished too, as whatever took the repository may have taken that.
        """
        if not ((last := self._last) and self._repository.holds(theirs, last)):
            return None
        store, marks = self._store, pending_purges.marks(self._store.state)
        tree = {path: new for path, (_, new) in self._repository.differences(None, last).items() if new}
        missing = [
            self._files.in_git(path, entry)
            for path, entry in tree.items()
            if not (store.bundle.stamp(path) or pending_purges.mark_of(path) in marks)
            and guards.is_synced(store, path, entry)
        ]
        added = []
        for path in store.bundle.every_file(lambda name: not is_local(f"{name}/")) if missing else ():
            with suppress(NotAFileError, PermissionError):
                if path not in tree and (version := self._files.on_disk(path)):
                    added.append(version)
        return last if len(successors(missing, added)) == len(missing) else None

    def take_in(self, head: str | None) -> Pulled:
        """Before a pull, note the files that others have committed, and fetch those that never reached the disk."""
        if not (entries := self._entered(head)):
            return Pulled()
        from .upgrade import fetch_passed_over

        self._unchecked.update(entries.keys() - self._written)
        return fetch_passed_over(self._store, self._files, entries, self._actor, is_first=not self._last)

    def note_pull(self, log: Log, written: set[str]) -> None:
        self._written |= written
        self._handled.update(old.blob for _, old, _ in log.each_change() if old)

    def catch_up(self, head: str | None, suspects: set[str]) -> Pending:
        """Act on the notices that no pull has, and return what is left for the next commit."""
        last, copies = self._last, self._ledger.copies
        news = self._read_log(head, last)
        announced = news.announced(PURGED) if last else {}
        if late := {path: entry for path, entry in announced.items() if entry.blob not in self._handled}:
            self.warnings += purges.purge_remains(self._store, self._files, late, copies, self._actor)
            self._handled.update(entry.blob for entry in late.values())
        notices = dates.agree_on_dates(self._store.bundle, self._files, news, self._written)
        entered = self._entered(head) if self._unchecked else {}
        unchecked = {path: entry for path, entry in entered.items() if path in self._unchecked}
        return Pending(suspects, unchecked, copies, news, notices)
