"""Carry a hard delete to the other devices.

To git it looks like any other removal, and those must stay open to `undo`. So a notice lists the blobs that were
deleted for good.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from secondbrain.core.formatting import counted
from secondbrain.core.paths import folders_above
from secondbrain.exchange.merge.versions import Version, successors
from secondbrain.storage.bundle import attachments
from secondbrain.storage.bundle.export_policy import may_be_note
from secondbrain.storage.commits import pending_purges
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan
from secondbrain.storage.commits.record import SYNC
from secondbrain.storage.index import linking, select

from .commit_messages import PURGED, WITHDRAWN, Log, write_notices
from .repository import Differences, TreeEntry
from .sync_state import mark_of_copy
from .working import Files, NotAFileError


def announce(files: Files, leaving: Mapping[str, TreeEntry | None], news: Log, marks: set[str]) -> list[str]:
    """Return notices for the hard deletes among the files that leave in this commit, or have left since the last sync.

    Another program may have committed the removal, or another device have removed the note too. And a note that was
    withdrawn at any time has left private copies behind.
    """
    if not marks:
        return []
    removed = [(path, old) for path, old, new in news.each_change() if not new] if news.since else []
    blobs = set()
    for path, entry in (*leaving.items(), *removed, *news.whole.announced(WITHDRAWN).items()):
        if entry:
            content = pending_purges.marks_of_content(files.in_git(path, entry).load()) if may_be_note(path) else set()
            if pending_purges.mark_of(path) in marks or content & marks:
                blobs.add(entry.blob)
    return write_notices(PURGED, blobs - {entry.blob for entry in news.announced(PURGED).values()})


def purge_incoming(
    store: Coordinator, files: Files, incoming: Differences, purged: Mapping[str, TreeEntry], actor: str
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
        claims = (attachments.claim_of(old.note) for old, mine in pairs if old.note and not mine)
        needed = {attachments.name_in(claim) for claim in claims if claim}
        doomed[:] = [mine for _, mine in pairs if mine and attachments.name_in(mine.file) not in needed]
        changes = _removals(doomed)
        return Plan(changes, purge=True, emptied=find_emptied(changes))

    store.write(SYNC, actor, decide)
    return doomed, _finish(store, doomed, actor)


def purge_remains(
    store: Coordinator, files: Files, purged: Mapping[str, TreeEntry], copies: Collection[str], actor: str
) -> list[str]:
    """Purge the notes whose removal was pulled before their hard delete. Returns warnings.

    One that is here again stays, unless it is a private copy that no one has edited.
    """
    versions = [files.in_git(path, entry) for path, entry in purged.items()]
    doomed: list[Version] = []

    def decide() -> Plan:
        absent, unedited = [], []
        for version in versions:
            mine = _read(files, select.file_of(store.db, version.file))
            if mine and mine.note and mark_of_copy(mine.note) in copies:
                unedited.append(mine)
            elif not (mine or linking.notes_with_id(store.db, version.id)):
                absent.append(version)
        doomed[:] = [*absent, *unedited]
        changes = _removals(unedited)
        return Plan(changes, purge=True, emptied=find_emptied(changes), forgotten=_removals(absent))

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
    return warnings + store.forget_elsewhere([version.note for version in doomed if version.note])


def _read(files: Files, path: str) -> Version | None:
    try:
        return files.on_disk(path)
    except (NotAFileError, PermissionError):  # the merge says what is wrong
        return None


def _unchanged(files: Files, base: Version) -> Version | None:
    mine = _read(files, base.file)
    return mine if mine and mine.is_like(base) else None
