"""Merge a fetched commit into the Bundle. The files on the disk are our side, committed or not."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ..bundle.outgoing import is_local, may_be_note
from ..errors import RefusedError
from ..index import counts, select
from ..names import fold, folders_above
from ..query import comparable
from ..store.coordinator import Coordinator
from ..store.plan import Change, Plan
from . import guards, purges
from .repository import SUBMODULE, SYMLINK, Entry, Repository
from .tally import Pulled
from .trees import Outcome, merge_trees, other_paths
from .versions import Version
from .working import Files, NotAFileError

_BATCH_BYTES = 64 * 2**20
Differences = Mapping[str, tuple[Entry | None, Entry | None]]


class Pull:
    def __init__(self, store: Coordinator, repository: Repository, head: str | None, theirs: str) -> None:
        self._store = store
        self._repository = repository
        self._head = head
        self._theirs = theirs
        self._base = repository.base_of(head, theirs)
        committed, incoming = (repository.differences(self._base, tip) for tip in (head, theirs))
        # A change that both have committed is part of the base.
        self._committed = {path: pair for path, pair in committed.items() if incoming.get(path) != pair}
        self._incoming = {path: pair for path, pair in incoming.items() if committed.get(path) != pair}
        self.warnings: list[str] = []
        self.touched = set(self._incoming)  # and each file that differed here, or that the merge wrote

    def run(self, actor: str, allow_deletions: bool) -> Pulled:
        guards.refuse_unsafe({path: new for path, (_, new) in self._incoming.items()})
        incoming = {path: pair for path, pair in self._incoming.items() if _is_synced(path, *pair)}
        guards.refuse_filters(self._repository, incoming)
        if not allow_deletions:
            removed = [path for path, (_, new) in incoming.items() if not new and self._store.bundle.stamp(path)]
            added = [path for path, (old, _) in incoming.items() if not old]
            guards.refuse_mass_deletion(self._repository, self._base, removed, added, "here, as the remote has")
        folders = {folder for path, (_, new) in incoming.items() if new for folder in folders_above(path)}
        if any(os.path.isfile(self._store.bundle.full(folder)) for folder in folders):
            self.warnings += self._store.write("sync", actor, lambda: self._plan_room(folders)).warnings
        pulled, batches = self._purge(actor, incoming), list(self._batches(incoming))
        for batch in batches:
            pulled = pulled.plus(self._merge(actor, batch, is_last=batch is batches[-1]))
        return pulled

    def _purge(self, actor: str, incoming: Differences) -> Pulled:
        """In a commit of its own, so that the rest of the pull can be undone."""
        if not (self._base and (purged := purges.announced(self._repository, self._base, self._theirs))):
            return Pulled()

        def decide() -> Plan:
            plan = purges.plan_purge(Files(self._store.bundle, self._repository), incoming, purged)
            return plan._replace(emptied=_emptied(plan.changes))

        plan = self._store.write("sync", actor, decide, fresh=True)
        self.warnings += [*self._store.warnings, *plan.warnings]
        return Pulled(len(plan.changes))

    def _plan_room(self, folders: set[str]) -> Plan:
        """Where the remote has a folder and we have a file, the file gives way."""
        bundle, changes, warnings = self._store.bundle, [], []
        local = self._repository.changed_files(self._head)
        # Under another name, a file that git ignores would be sent. The merge refuses what is still in the way.
        for path in sorted(folders & {*local, *self._committed, *self._incoming}):
            with suppress(NotAFileError):
                if not is_local(path) and (mine := Files(bundle, self._repository).on_disk(path)):
                    changes.append(Change(path, data := mine.load(), None, mine.private))
                    old, _ = self._incoming.get(path, (None, None))
                    if not (old and old.blob == mine.digest):
                        free = next(new for new in other_paths(path) if not (bundle.stamp(new) or new in self.touched))
                        changes.append(Change(free, None, data, mine.private, path))
                        warnings.append(f"The remote has a folder {path}, so your file of that name is now {free}.")
        return Plan(changes, warnings=warnings)

    def _batches(self, incoming: Differences) -> Iterator[Differences]:
        """A commit is held in memory, so large attachments go ahead in several. All notes land in the last one."""
        attachments = {path: new.blob for path, (_, new) in incoming.items() if new and not may_be_note(path)}
        rest, batch, total = dict(incoming), [], 0
        for path, size in zip(attachments, self._repository.sizes(list(attachments.values())), strict=True):
            batch.append(path)
            if (total := total + size) >= _BATCH_BYTES:
                yield {path: rest.pop(path) for path in batch}
                batch, total = [], 0
        yield rest

    def _merge(self, actor: str, incoming: Differences, *, is_last: bool) -> Pulled:
        outcomes: list[Outcome] = []

        def decide() -> Plan:
            outcomes.append(outcome := self._outcome(incoming, with_notes=is_last))
            return Plan(outcome.changes, emptied=_emptied(outcome.changes), pulled=self._theirs if is_last else None)

        plan = self._store.write("sync", actor, decide, fresh=True)
        self.warnings += self._store.warnings + _turned_public(outcomes[-1].changes)
        self.touched.update(change.path for change in plan.changes)
        files = len({change.origin or change.path for change in plan.changes})
        return Pulled(files, outcomes[-1].merged, tuple(outcomes[-1].conflicts))

    def _outcome(self, incoming: Differences, *, with_notes: bool) -> Outcome:
        db, bundle = self._store.db, self._store.bundle
        files = Files(bundle, self._repository, counts.copied_ids(db))
        local = self._repository.changed_files(self._head)
        local |= {path: old for path, (old, _) in self._committed.items()}
        self.touched.update(local)
        folded = {fold(path) for path in incoming}
        entries = {
            path: (old, old)
            for path, old in local.items()
            if _is_synced(path, old, old) and (fold(path) in folded or (with_notes and may_be_note(path)))
        } | dict(incoming)
        sides: tuple[list[Version], ...] = [], [], []
        for done, (path, (old, new)) in enumerate(entries.items(), 1):
            try:
                found = _versions(files, path, old, new, is_changed=path in local)
            except (NotAFileError, PermissionError) as error:
                if path not in incoming:
                    continue
                cause = error if isinstance(error, NotAFileError) else "cannot be read"
                raise RefusedError(f"The remote has changed {path}, which here {cause}. Mend that first.") from None
            for side, version in zip(sides, found, strict=True):
                side.extend([version] if version else [])
            self._store.projection.progress(done, len(entries))
        base, mine, theirs = sides
        compared = {fold(version.file) for version in mine}

        def is_taken(path: str) -> bool:
            holders = [*select.envelopes_at(db, comparable(path)), *([path] if bundle.stamp(path) else [])]
            return any(fold(file) not in compared for file in holders)

        return merge_trees(base, mine, theirs, is_taken)


def _emptied(changes: list[Change]) -> list[str]:
    return sorted({up for change in changes if change.new is None for up in folders_above(change.path)})


def _turned_public(changes: list[Change]) -> list[str]:
    """Whoever controls the remote can bring this about too, by putting back a version from before the mark."""
    private = {change.path for change in changes if change.private and change.new is None}
    return [
        f"The remote has made {change.path} public, so what you write in it is sent in the clear."
        for change in changes
        if change.origin in private and not change.private
    ]


def _versions(
    files: Files, path: str, old: Entry | None, new: Entry | None, *, is_changed: bool
) -> tuple[Version | None, ...]:
    """The base, ours and theirs. Ours is read even where git saw no change, as git can be told to overlook a file."""
    base = files.in_git(path, old) if old else None
    theirs = base if new == old else files.in_git(path, new) if new else None
    mine = files.on_disk(path)
    if mine and not is_changed and not mine.is_like(base) and not mine.is_like(theirs):
        if not files.is_spelt_so(path):
            mine = None
        elif base is None:
            raise RefusedError(
                f"The remote has added {path}, and you have a file of that name that git ignores. "
                "Rename yours, and sync again."
            )
        elif files.blob_id(mine.load().replace(b"\r\n", b"\n")) == base.digest:  # as git checks files out on Windows
            mine = base._replace(load=mine.load)
    return base, mine, theirs


def _is_synced(path: str, old: Entry | None, new: Entry | None) -> bool:
    return not is_local(path) and not {entry.mode for entry in (old, new) if entry} & {SYMLINK, SUBMODULE}
