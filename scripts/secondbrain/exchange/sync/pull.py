"""Merge a fetched commit into the Bundle. The files on the disk are our side, committed or not."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress

from secondbrain.core.errors import RefusedError
from secondbrain.core.formatting import counted
from secondbrain.core.paths import fold, folders_above
from secondbrain.core.query import comparable
from secondbrain.exchange.merge.privacy import Notices, Privacy
from secondbrain.exchange.merge.private_files import PrivateFiles
from secondbrain.exchange.merge.relinking import Neighbours
from secondbrain.exchange.merge.trees import Device, Outcome, merge_trees, other_paths
from secondbrain.exchange.merge.versions import Version
from secondbrain.storage.bundle.export_policy import may_be_note
from secondbrain.storage.bundle.gate import Gate
from secondbrain.storage.bundle.gate_state import FormerlyPrivate, MarkFile, mark_of
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan
from secondbrain.storage.commits.record import SYNC
from secondbrain.storage.index import counts, linking, select

from . import guards, purges
from .commit_messages import PRIVATE, PURGED, WITHDRAWN, Log
from .counts import Pulled
from .repository import Differences, Repository, TreeEntry
from .sync_state import SyncState
from .working import Files, NotAFileError

_BATCH_BYTES = 64 * 2**20
_PRIVATE_PLACES = "private-places"  # the paths from which a pull has removed a private note


class Pull:
    """`log` has the commits that the remote has and `head` lacks."""

    def __init__(
        self, store: Coordinator, repository: Repository, head: str | None, log: Log, ledger: SyncState
    ) -> None:
        self._store = store
        self._repository = repository
        self._head = head
        self._log = log
        self._ledger = ledger
        self._places = MarkFile(store.config, _PRIVATE_PLACES)
        committed, incoming = (repository.differences(log.since, tip) for tip in (head, log.tip))
        # A change that both have committed is part of the base.
        self._committed = {path: pair for path, pair in committed.items() if incoming.get(path) != pair}
        self._incoming = {path: pair for path, pair in incoming.items() if committed.get(path) != pair}
        self.warnings: list[str] = []
        self.touched = set(self._incoming)  # and each file that differed here, or that the merge wrote
        self.written: set[str] = set()

    def run(self, actor: str, allow_deletions: bool) -> Pulled:
        store = self._store
        guards.refuse_unsafe({path: new for path, (_, new) in self._incoming.items()})
        incoming = {path: pair for path, pair in self._incoming.items() if guards.is_synced(store, path, *pair)}
        guards.refuse_filters(self._repository, incoming)
        if not allow_deletions:
            removed = [path for path, (_, new) in incoming.items() if not new and store.bundle.stamp(path)]
            added = [path for path, (old, _) in incoming.items() if not old]
            added += self._log.announced(WITHDRAWN)  # these stay here
            guards.refuse_mass_deletion(self._repository, self._log.since, removed, added, "here, as the remote has")
        folders = {folder for path, (_, new) in incoming.items() if new for folder in folders_above(path)}
        if any(os.path.isfile(store.bundle.full(folder)) for folder in folders):
            self.warnings += store.write(SYNC, actor, lambda: self._plan_room(folders)).warnings
        pulled, batches = self._purge(actor, incoming), list(self._batches(incoming))
        for batch in batches:
            pulled = pulled.plus(self._merge(actor, batch, is_last=batch is batches[-1]))
        return pulled

    def _purge(self, actor: str, incoming: Differences) -> Pulled:
        """In a commit of its own, so that the rest of the pull can be undone."""
        if not (self._log.since and (purged := self._log.announced(PURGED))):
            return Pulled()
        files = Files(self._store.bundle, self._repository)
        deleted, warnings = purges.purge_incoming(self._store, files, incoming, purged, actor)
        self._places.add([self._mark_of(one.path) for one in deleted if one.note and one.private])
        self.warnings += warnings
        return Pulled(len(deleted))

    def _mark_of(self, path: str) -> str:
        return mark_of(self._store.bundle.root, fold(path))

    def _plan_room(self, folders: set[str]) -> Plan:
        """Where the remote has a folder and we have a file, the file gives way."""
        bundle, changes, warnings = self._store.bundle, [], []
        local = self._repository.changed_files(self._head)
        # Under another name, a file that git ignores would be sent. The merge refuses what is still in the way.
        for path in sorted(folders & {*local, *self._committed, *self._incoming}):
            with suppress(NotAFileError):
                if guards.is_synced(self._store, path) and (mine := Files(bundle, self._repository).on_disk(path)):
                    changes.append(Change(path, data := mine.load(), None, mine.private))
                    old, _ = self._incoming.get(path, (None, None))
                    if not (old and old.blob == mine.digest):
                        free = next(new for new in other_paths(path) if not (bundle.stamp(new) or new in self.touched))
                        changes.append(Change(free, None, data, mine.private, path))
                        warnings.append(f"The remote has a folder {path}, so your file of that name is now {free}.")
        return Plan(changes, warnings=warnings)

    def _batches(self, incoming: Differences) -> Iterator[Differences]:
        """A commit is held in memory, so large attachments go ahead in several.

        All notes land in the last one, with the attachments that may move, as links must follow those.
        """
        left = {old.blob for old, new in incoming.values() if old and not new}
        attachments = {
            path: new.blob
            for path, (old, new) in incoming.items()
            if new
            and not may_be_note(path)
            and new.blob not in left
            and bool(self._store.bundle.stamp(path)) == bool(old)
        }
        rest, batch, total = dict(incoming), [], 0
        for path, size in zip(attachments, self._repository.sizes(list(attachments.values())), strict=True):
            batch.append(path)
            if (total := total + size) >= _BATCH_BYTES:
                yield {path: rest.pop(path) for path in batch}
                batch, total = [], 0
        yield rest

    def _merge(self, actor: str, incoming: Differences, *, is_last: bool) -> Pulled:
        bundle = self._store.bundle
        attempts: list[tuple[Outcome, Privacy]] = []

        def decide() -> Plan:
            files = Files(bundle, self._repository, counts.copied_ids(self._store.db))
            local, gate = self._local_changes(), Gate(bundle, self._store.config)
            private_files = PrivateFiles(gate, local)
            base, mine, theirs = self._read_sides(files, local, incoming, private_files.paths, with_notes=is_last)
            privacy = Privacy(self._notices(files) if is_last else Notices(), self._ledger.copies, self._was_private)
            device = Device(lambda path: bool(gate.check(path)), self._neighbours(), privacy, private_files)
            outcome = merge_trees(base, mine, theirs, self._is_taken_beside(mine), device)
            attempts.append((outcome, privacy))
            # Remembered first, so that no crash comes between the merge and the record of it.
            self._ledger.save(self._ledger.synced, self._ledger.copies | privacy.new_copies)
            self._places.add(map(self._mark_of, privacy.vacated))
            emptied = purges.find_emptied(outcome.changes)
            return Plan(outcome.changes, emptied=emptied, pulled=self._log.tip if is_last else None)

        plan = self._store.write(SYNC, actor, decide)
        outcome, privacy = attempts[-1]
        self._places.remove(map(self._mark_of, privacy.kept_private))
        FormerlyPrivate(bundle, self._store.config).remember(
            path for path in privacy.turned_private if not may_be_note(path)
        )
        self.warnings += self._store.warnings
        if count := len(privacy.turned_private):
            self.warnings.append(f"Another device made {counted(count, 'file')} private, which now holds here too.")
        self.written.update(change.path for change in plan.changes)
        self.touched |= self.written
        files = len({change.origin or change.path for change in plan.changes})
        return Pulled(files, outcome.merged, tuple(outcome.conflicts))

    def _was_private(self, path: str) -> bool:
        return bool(self._places.marks) and self._mark_of(path) in self._places.marks

    def _notices(self, files: Files) -> Notices:
        def read(log: Log, kind: str) -> list[Version]:
            return [self._theirs(files, path, entry) for path, entry in log.announced(kind).items()]

        withdrawn, private = read(self._log, WITHDRAWN), read(self._log, PRIVATE)
        if withdrawn and self._store.config.get("require_encryption") and not self._store.bundle.keys.exist:
            withdrawn, private = [], withdrawn + private  # strict mode allows no private copy in the clear
        return Notices(withdrawn, private, lambda: read(self._log.whole, WITHDRAWN))

    def _theirs(self, files: Files, path: str, entry: TreeEntry) -> Version:
        return files.in_git(path, entry, self._log.date_of(path, entry.blob))

    def _is_taken_beside(self, mine: list[Version]) -> Callable[[str], bool]:
        db, bundle = self._store.db, self._store.bundle
        compared = {fold(version.file) for version in mine}

        def is_taken(path: str) -> bool:
            holders = [*select.envelopes_at(db, comparable(path)), *([path] if bundle.stamp(path) else [])]
            return any(fold(file) not in compared for file in holders)

        return is_taken

    def _neighbours(self) -> Neighbours:
        db, bundle = self._store.db, self._store.bundle

        def is_private(path: str) -> bool:
            number = select.number_at(db, path)
            return bool(db.execute("SELECT 1 FROM notes WHERE id = ? AND private", (number,)).fetchone())

        return Neighbours(
            lambda last: linking.names_ending(db, last), is_private, lambda path: bool(bundle.stamp(path))
        )

    def _local_changes(self) -> dict[str, TreeEntry | None]:
        """Each file that may differ here from the base, with what the base has for it."""
        local = self._repository.changed_files(self._head)
        local |= {path: old for path, (old, _) in self._committed.items()}
        self.touched.update(local)
        return local

    def _read_sides(
        self,
        files: Files,
        local: dict[str, TreeEntry | None],
        incoming: Differences,
        private: set[str],
        *,
        with_notes: bool,
    ) -> tuple[list[Version], ...]:
        """The base, ours and theirs, of each file that the remote has changed and each of ours that bears on those."""
        folded = {fold(path) for path in incoming}
        # An attachment is read only if it may have moved, or may have turned private where no past is shared.
        with_files = with_notes and (
            not all(self._store.bundle.stamp(path) for path in local if not may_be_note(path))
            or not (self._log.since or all(map(may_be_note, self._log.announced(WITHDRAWN))))
        )
        entries = {
            path: (old, old)
            for path, old in local.items()
            if guards.is_synced(self._store, path, old)
            and (fold(path) in folded or path in private or (with_notes if may_be_note(path) else with_files))
        } | dict(incoming)
        sides: tuple[list[Version], ...] = [], [], []
        for done, (path, (old, new)) in enumerate(entries.items(), 1):
            try:
                base = files.in_git(path, old) if old else None
                theirs = base if new == old else self._theirs(files, path, new) if new else None
                mine = _read_mine(files, path, base, theirs, is_changed=path in local)
            except (NotAFileError, PermissionError) as error:
                if path not in incoming:
                    continue
                cause = error if isinstance(error, NotAFileError) else "cannot be read"
                raise RefusedError(f"The remote has changed {path}, which here {cause}. Mend that first.") from None
            for side, version in zip(sides, (base, mine, theirs), strict=True):
                if version:
                    side.append(version)
            self._store.index_updater.progress(done, len(entries))
        return sides


def _read_mine(
    files: Files, path: str, base: Version | None, theirs: Version | None, *, is_changed: bool
) -> Version | None:
    """Our file is read even where git saw no change, as git can be told to overlook a file."""
    mine = files.on_disk(path)
    if mine and not is_changed and not mine.is_like(base) and not mine.is_like(theirs):
        if not files.is_spelt_so(path):
            mine = None
        elif base is None:
            raise RefusedError(
                f"The remote has added {path}, and you have a file of that name that git ignores. "
                "Rename yours, and sync again."
            )
        elif files.is_checkout_of(mine, base.digest):
            mine = base._replace(load=mine.load)
    return mine
