"""Checks that stop a sync from leaking, overwriting or deleting files."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Mapping

from secondbrain.core.advice import advise
from secondbrain.core.errors import RefusedError
from secondbrain.core.paths import name_of
from secondbrain.exchange.merge.versions import Version
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.export_policy import is_local, may_be_note
from secondbrain.storage.bundle.gate import Gate, Reason
from secondbrain.storage.bundle.safe_paths import is_safe
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import sync_queries

from .commit_messages import CommitLog
from .repository import FILE, SUBMODULE, SYMLINK, Repository, TreeEntry
from .version_reader import VersionReader

_MAX_DELETIONS = 20
_MIN_DELETIONS_TO_COMPARE = 5  # from here on, deleting more than half of the files is refused too


def is_own_file(store: Coordinator, path: str) -> bool:
    """Return True for a file that belongs to this device, such as its key or index. Sync never touches these."""
    return is_local(path) or os.path.normpath(store.bundle.full(path)) in (store.bundle.keys.path, store.location.db)


def is_synced(store: Coordinator, path: str, *entries: TreeEntry | None) -> bool:
    """Return True unless the file belongs to this device, or an entry is a symbolic link or a submodule."""
    return not (is_own_file(store, path) or any(entry.mode in (SYMLINK, SUBMODULE) for entry in entries if entry))


def refuse_mass_deletion(
    repository: Repository, commit: str | None, removed: Collection[str], added: Collection[str], where: str
) -> None:
    """Refuse to delete many notes, or many other files, or most of those that `commit` has.

    A move or an encryption adds as many files as it removes, so only the net loss counts.
    """
    for noun, are_notes in (("notes", True), ("files", False)):
        lost = sum(not layout.is_trashed(path) for path in _select_paths(removed, are_notes))
        lost -= len(_select_paths(added, are_notes))
        if lost < _MIN_DELETIONS_TO_COMPARE:
            continue
        if lost > _MAX_DELETIONS or 2 * lost > len(_select_paths(repository.list_files(commit), are_notes)):
            raise RefusedError(
                f"This sync would delete {lost:,} {noun} {where}. If that is meant, run: "
                + advise("sync", allow_deletions=True)
            )


def _select_paths(paths: Iterable[str], are_notes: bool) -> list[str]:
    return [path for path in paths if may_be_note(path) == are_notes and not is_local(path)]


def refuse_unsafe(incoming: Mapping[str, TreeEntry | None]) -> None:
    """Refuse incoming symbolic links, and paths that could write outside the Bundle or into its state."""
    for path, entry in incoming.items():
        if entry and entry.mode == SYMLINK:
            raise RefusedError(
                f"The remote holds a symbolic link, {path}, which could lead out of the Bundle. "
                "Remove it there, with git rm in a clone, and sync again."
            )
        if entry and not is_safe(path):
            raise RefusedError(
                f"The remote holds {path}, which is no place for a file. Remove it there, and sync again."
            )


def refuse_filters(repository: Repository, paths: Iterable[str]) -> None:
    """Refuse files that have a git filter. We run none, so we would send what git-crypt should encrypt."""
    if filtered := repository.find_filtered(paths):
        subject = "A note" if may_be_note(filtered[0]) else filtered[0]
        raise RefusedError(
            f"{subject} has a git filter, such as Git LFS or git-crypt, which sync does not run. "
            "Commit and pull such files with git itself, then sync again."
        )


def refuse_leaks(store: Coordinator, repository: Repository, head: str, theirs: str | None) -> None:
    """Refuse to push commits that hold anything private or secret.

    Checks each commit that the remote lacks. Only a person or another program leaves such commits on the branch.
    """
    unsent = _list_unsent_blobs(repository, head, theirs)
    rows = store.reindex(lambda: sync_queries.list_private_notes(store.db), full=False)
    private = {name for path, note_id in rows for name in (layout.path_before_trash(path), note_id) if name}
    reader = VersionReader(store.bundle, repository)
    gate = Gate(store.bundle, store.config)
    for path, blob in sorted(unsent):
        if subject := _describe_leak(reader.read_from_git(path, TreeEntry(FILE, blob)), private, gate):
            raise RefusedError(
                f"A commit on this device that the remote lacks holds {subject}, so nothing was sent. "
                f"To send the notes as they are now, without those commits, run: {advise('sync', squash=True)}"
            )


def _list_unsent_blobs(repository: Repository, head: str, theirs: str | None) -> set[tuple[str, str]]:
    """Return the path and blob of each file version in the commits that `head` has and `theirs` lacks."""
    excluded = [f"^{theirs}"] if theirs else []
    listing = repository.git.run("rev-list", "--objects", head, *excluded, "--")
    named = re.findall(rb"(?m)^([0-9a-f]{40,64}) (.+)$", listing)
    request = b"".join(blob + b"\n" for blob, _ in named)
    kinds = repository.git.run("cat-file", "--batch-check=%(objecttype)", text=request).split()
    blobs = {
        (os.fsdecode(name), blob.decode()) for (blob, name), kind in zip(named, kinds, strict=True) if kind == b"blob"
    }
    # That listing covers merges, but has each blob under one name only, and none that the remote has under another.
    changes = CommitLog(repository, head, theirs).iter_changes()
    return blobs | {(path, entry.blob) for path, _, entry in changes if entry and entry.mode != SUBMODULE}


def _describe_leak(version: Version, private: set[str], gate: Gate) -> str | None:
    """Say why a committed file must not be sent, or return None if it may be."""
    if version.sealed:
        return None
    if version.private:
        return "a private note in the clear"
    if version.id in private or version.path in private:
        return "a note that has since become private"
    if layout.STATE in version.file.split("/"):
        return f"{version.file}, which may hold private text"
    # Other programs routinely commit an editor's state, so check its content as for any program's data.
    hold = gate.check(f".state/{name_of(version.file)}" if is_local(version.file) else version.file, version.load())
    if hold is None or hold.reason is Reason.LOCAL:
        return None
    if hold.reason in (Reason.PRIVATE_NOTE, Reason.PRIVATE_FILE):
        return "a private file in the clear"
    return f"{version.file}, which {hold.cause}"
