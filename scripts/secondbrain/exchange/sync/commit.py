"""Commit what has changed on the disk, but for what must stay on this device."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from secondbrain.core.advice import advise
from secondbrain.core.formatting import counted
from secondbrain.core.paths import name_of
from secondbrain.storage.bundle import key_file, layout
from secondbrain.storage.bundle.gate import Reason, explain
from secondbrain.storage.commits import pending_purges
from secondbrain.storage.commits.coordinator import Coordinator

from . import dates, guards, purges
from .commit_messages import PRIVATE, WITHDRAWN, Log, write_notices
from .local_changes import Sorter
from .repository import FILE, SYMLINK, Repository, TreeEntry
from .unignored import IGNORE

_FEW = 50  # paths to name on git's command line


class Pending(NamedTuple):
    """What a commit must take into account, besides the files that git sees have changed."""

    suspects: Collection[str]  # all that differed when a pull looked, a moment ago, and all that it wrote
    unchecked: Mapping[str, TreeEntry]  # the files that entered the last commit without passing the gate
    copies: Collection[str]  # those of the ledger
    news: Log  # the commits since the last sync
    notices: list[str]


class Outgoing(NamedTuple):
    commit: str | None  # None if nothing has changed
    files: int
    held_back: int
    warnings: list[str]
    purged: set[str]  # the marks of the hard deletes that it tells of
    copies: set[str]  # the marks of the ledger that still hold


def commit_changes(
    store: Coordinator, repository: Repository, head: str | None, pending: Pending, actor: str, allow_deletions: bool
) -> Outgoing:
    """The commit is on no branch yet. One that never reaches the remote is forgotten, and made anew next time."""
    sorter, marks = _sort(store, repository, head, pending)
    if warnings := _encrypt(store, sorter, actor):
        sorter, marks = _sort(store, repository, head, pending._replace(suspects=()))
    sent, entries = sorter.sent, sorter.entries
    withdrawn, private = _turned_private(sorter)
    replaced = {version.file for version in sent}
    removed = [path for path in sorter.gone if path not in sorter.public]
    guards.refuse_filters(repository, replaced)
    if not allow_deletions:
        added = [path for path in (*replaced, *sorter.held) if entries[path] is None]
        lost = [*removed, *(path for path in private if path in sorter.gone)]
        guards.refuse_mass_deletion(repository, head, lost, added, "on the remote, as they are gone here")
    removed += [path for path in (*withdrawn, *private) if path not in replaced]
    notices = [
        *pending.notices,
        *purges.announce(sorter.files, {path: entries[path] for path in (*removed, *replaced)}, pending.news, marks),
        *write_notices(WITHDRAWN, (entry.blob for entry in withdrawn.values())),
        *write_notices(PRIVATE, (entry.blob for entry in private.values())),
        *(notice for version in sent for notice in dates.announce_date(version)),
    ]
    commit, count = None, len(sent) + len(removed)
    if count or notices:
        subject = f"Sync {counted(count, 'file')}"  # never a name: a note may turn private later
        commit = repository.make_commit(
            [head] if head else [],
            "\n".join([subject, "", *sorted(set(notices))]).strip(),
            dict.fromkeys(removed),
            ((version.file, _mode(entries[version.file]), version.load()) for version in sent),
        )
    kept = [now.file for now in sorter.public.values() if now.file in sorter.copies]
    warnings += [
        *sorter.warnings,
        *explain(sorter.holds, sorter.gate),
    ]
    warnings += _advice(len(withdrawn | private), len(kept), sorter.exposed)
    # No one can let these leave, so they are no reason for a timer to report trouble.
    held = {hold.path for hold in sorter.holds if hold.reason not in (Reason.DATABASE, Reason.DISCARDED)}.union(kept)
    return Outgoing(commit, count, len(held), warnings, marks, set(sorter.copies.values()))


def _sort(store: Coordinator, repository: Repository, head: str | None, pending: Pending) -> tuple[Sorter, set[str]]:
    """Returns the sorted files, and the marks of the hard deletes that were made by then."""
    sorter = Sorter(store, repository, head, pending.copies, is_first=not pending.news.since)

    def read() -> set[str]:
        sorter.read_files(_changed(store, repository, head, pending.suspects), pending.unchecked)
        return pending_purges.marks(store.state)

    return sorter, store.between_writes(read)


def _changed(
    store: Coordinator, repository: Repository, head: str | None, suspects: Collection[str]
) -> dict[str, TreeEntry | None]:
    """Looking at the suspects alone spares a second sweep. But new rules, or a move, reach other files."""
    if 0 < len(suspects) <= _FEW:
        found = repository.changed_files(head, [*suspects, IGNORE])
        if IGNORE not in map(name_of, (*suspects, *found)) and all(map(store.bundle.stamp, found)):
            return found
    return repository.changed_files(head)


def _encrypt(store: Coordinator, sorter: Sorter, actor: str) -> list[str]:
    """Encrypt the synced notes that were marked private by hand, so that edits go on reaching every device.

    Files that came after their encrypted note go too. Returns what to tell the user, if anything was encrypted.
    """
    marked = [
        now.file
        for now in sorter.public.values()
        if now.note and now.private and not now.sealed and now.file not in sorter.copies
    ]
    has_files = any(hold.reason is Reason.PRIVATE_FILE for hold in sorter.holds)
    if not ((marked or has_files) and store.bundle.keys.exist and key_file.has_package()):
        return []
    from secondbrain.notes.sealing import seal_held_files, seal_notes

    warnings = []
    if count := seal_notes(store, actor, marked) if marked else 0:
        what = counted(count, "synced note that was marked private is", "synced notes that were marked private are")
        warnings.append(f"{what} now encrypted, and no longer shown by other programs.")
    if seal_held_files(store, actor):
        warnings.append("Files that only encrypted notes use are now encrypted too.")
    return warnings


def _turned_private(sorter: Sorter) -> tuple[dict[str, TreeEntry], dict[str, TreeEntry]]:
    """The files of the last commit that are private now: those of which other devices keep a copy, and the rest.

    A file that is held for another reason keeps its last version there, even if it has moved.
    """
    withdrawn, private = {}, {}
    for path, now in sorter.public.items():
        if now.private and now.file not in sorter.copies and (entry := sorter.entries[path]):
            if now.sealed or layout.is_trashed(now.path):
                private[path] = entry
            else:
                withdrawn[path] = entry
    return withdrawn, private


def _mode(entry: TreeEntry | None) -> str:
    return entry.mode if entry and entry.mode != SYMLINK else FILE


def _advice(formerly_public: int, kept_private: int, exposed: int) -> list[str]:
    lines = []
    if exposed:
        what = counted(exposed, "private file is", "private files are")
        lines.append(
            f"{what} on the remote already, in the clear. Such a file leaves it once you edit or encrypt it, so first "
            "upgrade every device. SECURITY.md says how to take it out of git's history."
        )
    if formerly_public:
        what = counted(formerly_public, "private file was", "private files were")
        lines.append(
            f"{what} synced while public. Other devices will treat such a file as private, but git's history keeps the "
            "last public version, with its name. SECURITY.md says how to be rid of that."
        )
    if kept_private:
        what = counted(kept_private, "note is", "notes are")
        lines.append(
            f"{what} public on the remote, and private here. Take the mark off here to agree, or edit such a note to "
            f"make it private everywhere. See your private notes with: {advise('list', private=True)}"
        )
    return lines
