"""One sync: fetch, merge into the files, commit, push; and again if another device pushed first.

The branch moves only to commits that the remote has. So a sync that fails leaves no commit behind whose text could
leave the device later, after its note has turned private. Two marks make a sync safe to stop at any point: `pulled`
in the state folder, written with the merge itself, and the ref OUTGOING, set before a push.
"""

from __future__ import annotations

import os
import time
from contextlib import ExitStack
from functools import cache, partial

from secondbrain.core import clock, files
from secondbrain.core.advice import advise
from secondbrain.core.errors import BrainError, BusyError, RefusedError, storage_error
from secondbrain.core.lock import Lock
from secondbrain.storage.commits import pending_purges
from secondbrain.storage.commits.coordinator import Coordinator

from . import guards, setup
from . import remote as remotes
from .backlog import Backlog
from .commit import commit_changes
from .commit_messages import Log
from .counts import Pulled
from .git import Git, without_credentials
from .ignore import add_rules, check_envelopes
from .remote import Branches, Remote
from .repository import OUTGOING, BranchMovedError, Repository
from .results import Synced
from .sync_state import SyncState

_TRIES = 8
_MERGE = "refs/second-brain/merge"  # git makes a commit only under some ref


def sync(store: Coordinator, actor: str, given: str | None, allow_deletions: bool, squash: bool) -> Synced:
    timeout, wait = float(store.config.get("sync_timeout") or 0), store.config.lock_timeout
    guards.refuse_home(store)
    try:
        seen = None if setup.has_repository(store.bundle.root) else _first_contact(store, given, timeout)
        store.state.create()
        with ExitStack() as closing:
            closing.enter_context(lock := Lock(store.state.sync_lock, wait))
            interrupted_at = _mark_running(store.state.sync_running, closing)
            git = Git(store.bundle.root, timeout, lock.descriptor)
            repository = setup.open_repository(git, closing, interrupted_at, seen and seen.algorithm)
            synced = _Sync(store, repository, remotes.choose(repository, given, seen), actor).run(
                allow_deletions, squash
            )
            files.write_private(store.state.last_sync, clock.now().encode())
            return synced
    except OSError as error:
        raise storage_error(error, f"use {error.filename or store.bundle.root}") from error


def _first_contact(store: Coordinator, given: str | None, timeout: float) -> Branches:
    """Ask the remote before anything is made, so that a wrong address leaves no trace."""
    if given is None:
        if not os.path.isdir(store.bundle.root):
            store.read(lambda: None)  # which refuses a Bundle that is lost, or mistyped, and says what to do
        raise remotes.no_remote_error()
    root = nearest = store.bundle.root
    while not os.path.isdir(nearest):
        nearest = os.path.dirname(nearest)
    git = Git(nearest, timeout)
    setup.refuse_nesting(git, root)
    seen = remotes.branches_at(git, remotes.as_address(given))
    store.create_bundle(as_okf=not seen.names)
    return seen


def _mark_running(path: str, closing: ExitStack) -> float | None:
    """Returns when an earlier sync began, if that one was killed."""
    interrupted_at = os.path.getmtime(path) if os.path.exists(path) else None
    if interrupted_at is None:
        files.write_new(path, mode=0o600)
    closing.callback(files.remove, path)
    return interrupted_at


class _Sync:
    def __init__(self, store: Coordinator, repository: Repository, remote: Remote, actor: str) -> None:
        self._store = store
        self._repository = repository
        self._remote = remote
        self._actor = actor
        self._head = repository.commit_at("HEAD")
        self._pulled = Pulled()
        self._pushed = 0
        self._ledger = SyncState(store.state)
        self._log = cache(partial(Log, repository))
        self._backlog = Backlog(store, repository, self._ledger, self._log, actor)
        self._warnings: list[str] = []

    def run(self, allow_deletions: bool, squash: bool) -> Synced:
        try:
            held_back = self._exchange_with_retries(allow_deletions, squash)
        except BrainError as error:
            if not (self._pulled.files or self._backlog.warnings):
                raise
            merged = "The remote's changes are merged here, but yours are not sent."
            warnings = [*self._backlog.warnings, *dict.fromkeys(self._warnings), *self._pulled.warnings]
            raise type(error)(" ".join([merged, str(error), *warnings])) from None
        pulled, remote = self._pulled, self._remote
        self._warnings += [
            f"The folder {folder} was not sent: it cannot be read; check its permissions."
            for folder in self._repository.unreadable
        ]
        self._warnings += check_envelopes(self._store.bundle, self._repository)
        warnings = [*dict.fromkeys(self._backlog.warnings + self._warnings), *pulled.warnings]
        return Synced(
            *(pulled.files, self._pushed, pulled.merged, len(pulled.conflicts), held_back),
            *(without_credentials(remote.address), remote.branch, warnings),
        )

    def _exchange_with_retries(self, allow_deletions: bool, squash: bool) -> int:
        """Start again if another program commits meanwhile: what it took would look unchanged, and not be sent."""
        for _ in range(_TRIES - 1):
            try:
                return self._exchange(allow_deletions, squash)
            except BranchMovedError:
                if setup.current_branch(self._repository.git) != self._remote.local:
                    raise
                self._head = self._repository.commit_at("HEAD")
        return self._exchange(allow_deletions, squash)

    def _exchange(self, allow_deletions: bool, squash: bool) -> int:
        """Returns how many files were held back."""
        store, repository = self._store, self._repository
        store.between_writes(self._finish_pull)
        theirs = self._fetch()
        if not self._head and (base := self._backlog.find_lost_base(theirs)):
            self._adopt(base)
        self._pulled = self._pulled.plus(self._backlog.take_in(self._head))
        for attempt in range(_TRIES):
            suspects = self._pull(theirs, allow_deletions, squash)
            self._warnings += add_rules(store, self._actor)
            if self._head and self._head != theirs:
                guards.refuse_leaks(store, repository, self._head, theirs)
            pending = self._backlog.catch_up(self._head, suspects)
            outgoing = commit_changes(store, repository, self._head, pending, self._actor, allow_deletions)
            tip = outgoing.commit or self._head
            if tip and tip != theirs and (done := self._remote.push(tip)).status:
                time.sleep(attempt * os.urandom(1)[0] / 1000)  # uneven, so that two devices do not keep colliding
                before, theirs = theirs, self._fetch()
                if before == theirs and (attempt or "lock" not in done.stderr):
                    raise remotes.failure(self._remote.address, done)
                continue
            self._warnings += outgoing.warnings
            self._pushed += outgoing.files if self._head == theirs else len(repository.differences(theirs, tip))
            if tip:
                self._adopt(tip)
            if outgoing.purged:
                store.between_writes(partial(pending_purges.forget, store.state, outgoing.purged))
            self._ledger.save(self._head, outgoing.copies)
            return outgoing.held_back
        raise BusyError(f"Another device pushed first {_TRIES} times in a row. Sync again.")

    def _fetch(self) -> str | None:
        repository = self._repository
        theirs = repository.commit_at(self._remote.tracking) if self._remote.fetch() else None
        if (unsure := repository.commit_at(OUTGOING)) and repository.holds(theirs, unsure):
            self._adopt(unsure)
        return theirs

    def _pull(self, theirs: str | None, allow_deletions: bool, squash: bool) -> set[str]:
        """Returns the only files that can now differ from the last commit, or none if that is not known."""
        repository = self._repository
        suspects: set[str] = set()
        last = repository.commit_at(self._remote.synced)
        if last and not squash and not repository.holds(theirs, last):
            raise RefusedError(
                "The remote's history has been rewritten, and syncing would bring back what was taken out of it. "
                "To merge the notes alone, and leave this device's old commits behind, run: "
                + advise("sync", squash=True)
            )
        if theirs and not repository.holds(self._head, theirs):
            from .pull import Pull

            log = self._log(theirs, repository.base_of(self._head, theirs))
            pull = Pull(self._store, repository, self._head, log, self._ledger)
            self._pulled = self._pulled.plus(pull.run(self._actor, allow_deletions))
            self._warnings += pull.warnings
            self._finish_pull()
            suspects = pull.touched
            self._backlog.note_pull(log, pull.written)
        if squash and self._head and self._head != theirs:
            kept = f"refs/second-brain/before-squash/{self._head[:12]}"
            repository.move_head(self._head, theirs, {kept: self._head, self._remote.synced: theirs, OUTGOING: None})
            self._warnings.append(f"The commits that were left behind are kept on this device, at {kept}.")
            self._head = theirs
        return set() if squash else suspects

    def _finish_pull(self) -> None:
        """Bring the branch up to a merge that the files already hold."""
        if commit := self._store.state.read_pulled():
            if self._repository.commit_at(commit):  # the repository may have been made anew since
                self._adopt(commit)
            files.remove(self._store.state.pulled)

    def _adopt(self, commit: str) -> None:
        """Record that the files hold all of a commit that the remote has."""
        repository, head = self._repository, self._head
        base = repository.base_of(head, commit)
        if base == commit == repository.commit_at(self._remote.synced) and not repository.commit_at(OUTGOING):
            return
        tip = commit if base == head else head
        if head and base not in (head, commit):
            # The user has commits of their own. Where both sides changed a file, the next commit has the merged one.
            own, theirs = repository.differences(base, head), repository.differences(base, commit)
            taken = {path: new for path, (_, new) in theirs.items() if new or path not in own}
            tip = repository.make_commit([head, commit], "Merge the remote", taken, (), ref=_MERGE)
        repository.move_head(head, tip, {self._remote.synced: commit, OUTGOING: None, _MERGE: None})
        self._head = tip
