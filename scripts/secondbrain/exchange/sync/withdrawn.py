"""Bring back, as private copies, the withdrawn files that another program's pull has removed.

Git itself, and release 0.1.0, take a withdrawal for a deletion. Our own pull would have kept the file.
"""

from __future__ import annotations

from secondbrain.core.formatting import format_count
from secondbrain.exchange.merge.privacy import add_private_mark
from secondbrain.exchange.merge.versions import Version, hash_private_copy
from secondbrain.storage.bundle.gate_state import FormerlyPrivate
from secondbrain.storage.bundle.safe_paths import is_safe
from secondbrain.storage.commits import pending_purges
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan
from secondbrain.storage.commits.record import SYNC
from secondbrain.storage.index import linking, select

from .commit_messages import PURGED, WITHDRAWN, CommitLog
from .guards import is_synced
from .sync_state import SyncState
from .version_reader import VersionReader


def restore_withdrawn(
    store: Coordinator, reader: VersionReader, log: CommitLog, sync_state: SyncState, actor: str
) -> list[str]:
    """Write the last public version of each file that `log` withdraws and that is missing here. Return warnings."""
    bundle = store.bundle
    if store.config.get("require_encryption") and not bundle.keys.exist:  # it allows no private copy in the clear
        return []
    last_changes = {path: (old, new) for path, old, new in reversed(list(log.iter_changes()))}
    purged = {entry.blob for entry in log.find_announced(PURGED).values()}
    marks = pending_purges.read_marks(store.state)
    versions = [
        reader.read_from_git(path, entry)
        for path, entry in log.find_announced(WITHDRAWN).items()
        if last_changes.get(path) == (entry, None) and entry.blob not in purged
        if is_safe(path) and is_synced(store, path, entry) and pending_purges.make_path_mark(path) not in marks
    ]

    def is_missing(version: Version) -> bool:
        file = select.find_file(store.db, version.file)
        return not (version.sealed or bundle.stamp(file) or linking.find_notes_with_id(store.db, version.id))

    def plan_restore() -> Plan:
        missing = list(filter(is_missing, versions))
        notes = [add_private_mark(version.note, None) for version in missing if version.note]
        others = [Change(version.file, None, version.load(), True) for version in missing if not version.note]
        sync_state.save(sync_state.synced, sync_state.copies.union(map(hash_private_copy, notes)))
        return Plan([*map(Change.create, notes), *others], result=(len(missing), [change.path for change in others]))

    count, files = store.write(SYNC, actor, plan_restore).result
    FormerlyPrivate(bundle, store.config).remember(files)
    if not count:
        return []
    return [
        f"Another device made {format_count(count, 'file')} private, and an earlier pull took that for a deletion. "
        "This device now has a private copy again."
    ]
