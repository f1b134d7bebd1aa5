"""What an operation wants done. It decides here, and the coordinator acts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from secondbrain.core.named_tuple import NamedTuple

if TYPE_CHECKING:
    from secondbrain.storage.okf.document import Document


class Dated(bytes):
    """The bytes of a file that keeps the time it had elsewhere, as a note with no date of its own is dated by that."""

    modified: float


def dated(data: bytes, modified: float | None) -> bytes:
    if modified is None:
        return data
    result = Dated(data)
    result.modified = modified
    return result


class Change(NamedTuple):
    """Turn the file at `path` from exactly `old` into `new`. None is no file."""

    path: str
    old: bytes | None
    new: bytes | None
    private: bool = False
    origin: str | None = None  # the path that the file moves here from

    @staticmethod
    def create(document: Document) -> Change:
        return Change(document.path, None, document.data, document.is_private)

    @staticmethod
    def remove(document: Document) -> Change:
        return Change(*document.stored, None, document.is_private)


def rewrite(before: Document, after: Document) -> list[Change]:
    """The changes that turn one version of a note into another: none, an edit or a move."""
    if (before.path, before.data) == (after.path, after.data):
        return []
    if before.stored.path != after.path:
        return replacement(before, after)
    return [Change(before.path, before.data, after.data, before.is_private or after.is_private)]


def keeping_time(before: Document, after: Document) -> list[Change]:
    """For an edit that only marks, moves or relinks a note. One that is dated by its file must not become today's."""
    # Tools such as rsync know a change only by size and time, which FAT keeps to two seconds.
    nudge = 2 if len(before.data) == len(after.data) and before.data != after.data else 0
    modified = None if states_its_time(before) else before.modified + nudge
    return [change._replace(new=change.new and dated(change.new, modified)) for change in rewrite(before, after)]


def states_its_time(note: Document) -> bool:
    return bool(note.time("generated") or note.time("timestamp"))


def replacement(before: Document, after: Document) -> list[Change]:
    return [Change.create(after)._replace(origin=before.stored.path), Change.remove(before)]


def joined(changes: list[Change]) -> list[Change]:
    """One change for each file: where one note leaves a file and another comes to it, that is an edit."""
    by_path: dict[str, Change] = {}
    for change in sorted(changes, key=lambda change: change.new is not None):
        if (first := by_path.get(change.path)) and first.new is None and change.old is None:
            origin = None if change.origin == change.path else change.origin
            change = Change(change.path, first.old, change.new, first.private or change.private, origin)
        by_path[change.path] = change
    return [by_path[path] for path in dict.fromkeys(c.path for c in changes) if by_path[path].old != by_path[path].new]


def reversed_changes(changes: list[Change]) -> list[Change]:
    went_to = {change.origin: change.path for change in changes}
    return [Change(change.path, change.new, change.old, change.private, went_to.get(change.path)) for change in changes]


class Plan(NamedTuple):
    changes: list[Change]
    note: Document | None = None  # the note that the operation is about, as it will be
    warnings: Sequence[str] = ()
    purge: bool = False  # leave no trace of what is removed
    undoes: str | None = None
    emptied: Sequence[str] = ()  # folders to remove if nothing is left in them
    pulled: str | None = None  # the git commit that the Bundle holds all of, once this is done
    forgotten: Sequence[Change] = ()  # removals that have happened already, and that a purge covers too
    result: Any = None  # the operation's own report; `Coordinator.write` returns the plan, and so this with it
