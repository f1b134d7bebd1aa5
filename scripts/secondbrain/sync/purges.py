"""Carry a hard delete to the other devices.

To git it looks like any other removal, and those must stay open to `undo`. So the commit's message lists the blobs that
were deleted for good, which tells no more than the commit's parent does.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from ..bundle import attached
from ..store.plan import Change, Plan
from ..wording import counted
from .repository import Entry, Repository
from .versions import Version, successors
from .working import Files, NotAFileError

_TRAILER = "Purged: "


def trailers(blobs: Iterable[str]) -> str:
    lines = "".join(f"\n{_TRAILER}{blob}" for blob in sorted(set(blobs)))
    return lines and f"\n{lines}"


def announced(repository: Repository, base: str, theirs: str) -> dict[str, Entry]:
    """The files that the commits since `base` deleted for good, as they last were."""
    found: dict[str, Entry] = {}
    for commit in repository.git.line("rev-list", f"--grep=^{_TRAILER}", theirs, f"^{base}", "--").split():
        blobs = set(re.findall(rf"(?m)^{_TRAILER}(\w+)$", repository.read(commit).decode(errors="replace")))
        changes = repository.differences(repository.commit_at(f"{commit}^"), commit)
        found |= {path: old for path, (old, _) in changes.items() if old and old.blob in blobs}
    return found


def plan_purge(
    files: Files, incoming: Mapping[str, tuple[Entry | None, Entry | None]], purged: Mapping[str, Entry]
) -> Plan:
    """A note that has changed here, or that another device has brought back, is left to the merge, which keeps it."""
    base = [files.in_git(path, old) for path, (old, _) in incoming.items() if old]
    staying = successors(base, [files.in_git(path, new) for path, (_, new) in incoming.items() if new])
    gone = [version for version in base if version.file not in staying]
    named = successors(gone, [files.in_git(path, entry) for path, entry in purged.items()])
    pairs = [(version, _unchanged(files, version)) for version in gone if version.file in named]
    needed = {attached.name_in(attached.claim_of(old.note) or "") for old, mine in pairs if old.note and not mine} - {
        ""
    }
    changes = [
        Change(mine.file, mine.load(), None, mine.private)
        for _, mine in pairs
        if mine and attached.name_in(mine.file) not in needed
    ]
    warning = f"Another device deleted {counted(len(changes), 'file')} for good, which undo cannot take back."
    return Plan(changes, warnings=[warning] * bool(changes), purge=True)


def _unchanged(files: Files, base: Version) -> Version | None:
    try:
        mine = files.on_disk(base.file)
    except (NotAFileError, PermissionError):  # the merge says what is wrong
        return None
    return mine if mine and mine.is_like(base) else None
