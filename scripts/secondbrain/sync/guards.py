"""What sync refuses to send or to take."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Mapping

from ..advice import advise
from ..bundle import attached, layout
from ..bundle.incoming import is_safe
from ..bundle.keys import Keys
from ..bundle.outgoing import SMALL, is_key, is_local, may_be_note, may_hold_secrets
from ..errors import RefusedError
from ..files import is_inside
from ..store.coordinator import Coordinator
from .repository import FILE, SYMLINK, Entry, Repository
from .versions import Version
from .working import Files

_MANY, _SEVERAL = 20, 5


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


def refuse_unsafe(incoming: Mapping[str, Entry | None]) -> None:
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
    blobs = repository.git.run("cat-file", "--batch-check", text=b"".join(blob + b"\n" for blob, _ in named))
    sql = "SELECT path, uid FROM notes WHERE private"
    rows = store.reindex(lambda: store.db.execute(sql).fetchall(), full=False)
    private = {mark for path, uid in rows for mark in (layout.path_before_trash(path), uid) if mark}
    private |= attached.withheld(store.bundle, [os.fsdecode(name) for _, name in named])
    files = Files(store.bundle, repository)
    for (blob, name), described in zip(named, blobs.splitlines(), strict=True):
        _, kind, size = described.split()
        if kind == b"blob":
            version = files.in_git(os.fsdecode(name), Entry(FILE, blob.decode()))
            if what := _leak(version, private, store.bundle.keys, is_small=int(size) < SMALL):
                raise RefusedError(
                    f"A commit on this device that the remote lacks holds {what}, so nothing was sent. "
                    f"To send the notes as they are now, without those commits, run: {advise('sync', squash=True)}"
                )


def _leak(version: Version, private: set[str], keys: Keys, is_small: bool) -> str | None:
    if version.sealed:
        return None
    if version.private:
        return "a private note in the clear"
    if attached.is_plain(version.file) and version.file in private:
        return "an attachment that no public note claims"
    if version.id in private or version.path in private:
        return "a note that has since become private"
    data = version.load() if is_small or version.note else b""
    if may_hold_secrets(version.file) or is_key(data) or keys.are_in(data):
        return f"{version.file}, which may hold secrets"
    return None
