"""What sync refuses to send or to take."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Mapping

from secondbrain.core.advice import advise
from secondbrain.core.errors import RefusedError
from secondbrain.core.files import is_inside
from secondbrain.core.paths import name_of
from secondbrain.exchange.merge.versions import Version
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.export_policy import is_local, may_be_note
from secondbrain.storage.bundle.gate import Gate, Reason
from secondbrain.storage.bundle.safe_paths import is_safe
from secondbrain.storage.commits.coordinator import Coordinator

from .commit_messages import Log
from .repository import FILE, SUBMODULE, SYMLINK, Repository, TreeEntry
from .working import Files

_MANY, _SEVERAL = 20, 5


def is_own_file(store: Coordinator, path: str) -> bool:
    """Whether a file belongs to this device, and so is neither sent nor pulled. Its key and its index do."""
    return is_local(path) or os.path.normpath(store.bundle.full(path)) in (store.bundle.keys.path, store.location.db)


def is_synced(store: Coordinator, path: str, *entries: TreeEntry | None) -> bool:
    return not (is_own_file(store, path) or any(entry.mode in (SYMLINK, SUBMODULE) for entry in entries if entry))


def refuse_home(store: Coordinator) -> None:
    """Sync would send the work history, and take settings from the remote."""
    home, root = store.config.home, store.bundle.root
    if is_inside(home, root) and not is_local(os.path.relpath(home, root).replace(os.sep, "/") + "/note.md"):
        raise RefusedError(
            f"The brain's home {home} lies in the Bundle, so its settings and work history would be synced. "
            "Move it out, and name its new place in SECONDBRAIN_HOME."
        )


def refuse_mass_deletion(
    repository: Repository, commit: str | None, removed: Collection[str], added: Collection[str], where: str
) -> None:
    """A move or an encryption adds as many files as it removes, so only the net loss counts."""
    for kind, noun in ((True, "notes"), (False, "files")):

        def among(paths: Iterable[str], kind: bool = kind) -> list[str]:
            return [path for path in paths if may_be_note(path) == kind and not is_local(path)]

        lost = sum(not layout.is_trashed(path) for path in among(removed)) - len(among(added))
        if lost > _MANY or (lost >= _SEVERAL and 2 * lost > len(among(repository.differences(None, commit)))):
            raise RefusedError(
                f"This sync would delete {lost:,} {noun} {where}. If that is meant, run: "
                + advise("sync", allow_deletions=True)
            )


def refuse_unsafe(incoming: Mapping[str, TreeEntry | None]) -> None:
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
    """We store a file's own bytes, so we would send in the clear what git-crypt was meant to encrypt."""
    if filtered := repository.filtered(paths):
        what = "A note" if may_be_note(filtered[0]) else filtered[0]
        raise RefusedError(
            f"{what} has a git filter, such as Git LFS or git-crypt, which sync does not run. "
            "Commit and pull such files with git itself, then sync again."
        )


def refuse_leaks(store: Coordinator, repository: Repository, head: str, theirs: str | None) -> None:
    """Look into each commit that the remote lacks. Only a person or another program makes these."""
    listing = repository.git.run("rev-list", "--objects", head, *([f"^{theirs}"] if theirs else []), "--")
    named = re.findall(rb"(?m)^([0-9a-f]{40,64}) (.+)$", listing)
    asked = b"".join(blob + b"\n" for blob, _ in named)
    kinds = repository.git.run("cat-file", "--batch-check=%(objecttype)", text=asked).split()
    new = {
        (os.fsdecode(name), blob.decode()) for (blob, name), kind in zip(named, kinds, strict=True) if kind == b"blob"
    }
    # That listing covers merges, but has each blob under one name only, and none that the remote has under another.
    changes = Log(repository, head, theirs).each_change()
    new |= {(path, entry.blob) for path, _, entry in changes if entry and entry.mode != SUBMODULE}
    sql = "SELECT path, uid FROM notes WHERE private"
    rows = store.reindex(lambda: store.db.execute(sql).fetchall(), full=False)
    private = {mark for path, uid in rows for mark in (layout.path_before_trash(path), uid) if mark}
    files, gate = Files(store.bundle, repository), Gate(store.bundle, store.config)
    for path, blob in sorted(new):
        if what := _leak(files.in_git(path, TreeEntry(FILE, blob)), private, gate):
            raise RefusedError(
                f"A commit on this device that the remote lacks holds {what}, so nothing was sent. "
                f"To send the notes as they are now, without those commits, run: {advise('sync', squash=True)}"
            )


def _leak(version: Version, private: set[str], gate: Gate) -> str | None:
    if version.sealed:
        return None
    if version.private:
        return "a private note in the clear"
    if version.id in private or version.path in private:
        return "a note that has since become private"
    if layout.STATE in version.file.split("/"):
        return f"{version.file}, which may hold private text"
    # Other programs commit an editor's state as a matter of course, so it is judged as any program's data is.
    hold = gate.check(f".state/{name_of(version.file)}" if is_local(version.file) else version.file, version.load())
    if hold is None or hold.reason is Reason.LOCAL:
        return None
    if hold.reason in (Reason.PRIVATE_NOTE, Reason.PRIVATE_FILE):
        return "a private file in the clear"
    return f"{version.file}, which {hold.cause}"
