"""Carry a hard delete to the other devices.

To git it looks like any other removal, and those must stay open to `undo`. So a notice lists the blobs that were
deleted for good.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from ..bundle import attached
from ..bundle.outgoing import may_be_note
from ..index import linking
from ..names import folders_above
from ..store import unsent
from ..store.coordinator import Coordinator
from ..store.plan import Change, Plan
from ..store.record import SYNC
from ..wording import counted
from .log import PURGED, Log, write_notices
from .repository import Differences, Entry
from .versions import Version, successors
from .working import Files, NotAFileError


def announce(files: Files, leaving: Mapping[str, Entry | None], news: Log, marks: set[str]) -> list[str]:
    """Return notices for the hard deletes among the files that leave in this commit, or have left since the last sync.

    Another program may have committed the removal, or another device have removed the note too.
    """
    if not marks:
        return []
    removed = [(path, old) for path, old, new in news.each_change() if not new]
    blobs = set()
    for path, entry in (*leaving.items(), *removed):
        if entry:
            content = unsent.marks_of_content(files.in_git(path, entry).load()) if may_be_note(path) else set()
            if unsent.mark_of(path) in marks or content & marks:
                blobs.add(entry.blob)
    return write_notices(PURGED, blobs - {entry.blob for entry in news.announced(PURGED).values()})


def purge_incoming(
    store: Coordinator, files: Files, incoming: Differences, purged: Mapping[str, Entry], actor: str
) -> tuple[list[Version], list[str]]:
    """Delete for good what the remote has. Returns those files, and warnings.

    A note that has changed here, or that another device has brought back, is left to the merge, which keeps it.
    """
    base = [files.in_git(path, old) for path, (old, _) in incoming.items() if old]
    staying = successors(base, [files.in_git(path, new) for path, (_, new) in incoming.items() if new])
    gone = [version for version in base if version.file not in staying]
    named = successors(gone, [files.in_git(path, entry) for path, entry in purged.items()])
    doomed: list[Version] = []

    def decide() -> Plan:
        pairs = [(version, _unchanged(files, version)) for version in gone if version.file in named]
        claims = (attached.claim_of(old.note) for old, mine in pairs if old.note and not mine)
        needed = {attached.name_in(claim) for claim in claims if claim}
        doomed[:] = [mine for _, mine in pairs if mine and attached.name_in(mine.file) not in needed]
        changes = _removals(doomed)
        return Plan(changes, purge=True, emptied=find_emptied(changes))

    store.write(SYNC, actor, decide)
    return doomed, _finish(store, doomed, actor)


def purge_remains(store: Coordinator, files: Files, purged: Mapping[str, Entry], actor: str) -> list[str]:
    """Purge notes that were already gone from here when their hard delete became known. Returns warnings."""
    versions = [files.in_git(path, entry) for path, entry in purged.items()]
    doomed: list[Version] = []

    def decide() -> Plan:
        absent = (version for version in versions if not store.bundle.stamp(version.file))
        doomed[:] = [version for version in absent if not linking.notes_with_id(store.db, version.id)]
        return Plan([], purge=True, forgotten=_removals(doomed))

    store.write(SYNC, actor, decide)
    return _finish(store, doomed, actor)


def _removals(versions: list[Version]) -> list[Change]:
    return [Change(version.file, version.load(), None, version.private) for version in versions]


def find_emptied(changes: Collection[Change]) -> list[str]:
    """The folders that these changes may leave empty."""
    return sorted({folder for change in changes if change.new is None for folder in folders_above(change.path)})


def _finish(store: Coordinator, doomed: list[Version], actor: str) -> list[str]:
    """Forget the notes in the work history too, and say what was done."""
    warnings = list(store.warnings)
    if not doomed:
        return warnings
    warnings.append(f"Another device deleted {counted(len(doomed), 'file')} for good, which undo cannot take back.")
    return warnings


def _unchanged(files: Files, base: Version) -> Version | None:
    try:
        mine = files.on_disk(base.file)
    except (NotAFileError, PermissionError):  # the merge says what is wrong
        return None
    return mine if mine and mine.is_like(base) else None
