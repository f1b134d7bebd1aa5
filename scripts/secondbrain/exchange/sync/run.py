"""Run one sync: take its lock, open the repository, fetch, and then exchange the changes."""

from __future__ import annotations

import os
from contextlib import ExitStack
from functools import partial

from secondbrain.core import clock, files
from secondbrain.core.errors import storage_error
from secondbrain.core.lock import Lock
from secondbrain.storage.commits.coordinator import Coordinator

from . import setup
from .git import Git
from .remote import Branches, choose_remote, list_branches, no_remote_error, parse_address
from .results import Synced

# Loading these is much of a sync's own work, so it is done while git fetches. Only a pull needs any but the first.
_NEEDED_AFTER_FETCH = (
    "exchange.sync.exchanger",
    "exchange.sync.pull",
    "storage.commits.writer",
    "storage.index.refresh",
)


def sync(store: Coordinator, actor: str, given: str | None, allow_deletions: bool, squash: bool) -> Synced:
    """Sync the Bundle under the sync lock. `given` is the remote that the user named, if any."""
    timeout = float(store.config.get("sync_timeout") or 0)
    wait = store.config.lock_timeout
    setup.refuse_home(store)
    try:
        seen = None if setup.has_repository(store.bundle.root) else _probe_remote(store, given, timeout)
        store.state.create()
        with ExitStack() as closing:
            lock = Lock(store.state.sync_lock, wait)
            closing.enter_context(lock)
            interrupted_at = _mark_running(store.state.sync_running, closing)
            git = Git(store.bundle.root, timeout, lock.descriptor)
            repository, branch = setup.open_repository(git, closing, interrupted_at, seen and seen.algorithm)
            remote = choose_remote(repository, branch, given, seen)
            has_branch = remote.fetch(partial(__import__, f"secondbrain.{name}") for name in _NEEDED_AFTER_FETCH)
            from .exchanger import Exchanger

            synced = Exchanger(store, repository, remote, actor, has_branch).run(allow_deletions, squash)
            files.write_private(store.state.last_sync, clock.now().encode())
            return synced
    except OSError as error:
        raise storage_error(error, f"use {error.filename or store.bundle.root}") from error


def _probe_remote(store: Coordinator, given: str | None, timeout: float) -> Branches:
    """List the remote's branches before anything is created, so that a wrong address leaves no trace."""
    if given is None:
        if not os.path.isdir(store.bundle.root):
            store.read(lambda: None)  # raises the right error for a Bundle that is lost or mistyped
        raise no_remote_error()
    root = nearest = store.bundle.root
    while not os.path.isdir(nearest):
        nearest = os.path.dirname(nearest)
    git = Git(nearest, timeout)
    setup.refuse_nesting(git, root)
    seen = list_branches(git, parse_address(given))
    store.create_bundle(as_okf=not seen.names)
    return seen


def _mark_running(path: str, closing: ExitStack) -> float | None:
    """Create the file that shows a sync is running. If a killed sync left one, return when that sync began."""
    interrupted_at = os.path.getmtime(path) if os.path.exists(path) else None
    if interrupted_at is None:
        files.write_new(path, mode=0o600)
    closing.callback(files.remove, path)
    return interrupted_at
