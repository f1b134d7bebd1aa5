"""Read the headers of the undo records, as far as the caller may see them."""

from __future__ import annotations

import os
from collections.abc import Iterator

from secondbrain.core.named_tuple import NamedTuple

from .record import Record, load
from .state import State


class LogEntry(NamedTuple):
    """A finished commit in the log."""

    file: str
    header: Record  # without the bytes of its files
    is_undone: bool


def read_log(state: State) -> Iterator[LogEntry]:
    """Yield the commits that the caller may see, the newest first."""
    undone: set[str | None] = set()
    withheld = state.withheld() if state.withheld else None
    for name in reversed(state.record_names()):
        path = os.path.join(state.records, name)
        if record := load(path, state.keys, contents=False):
            if withheld is None or _is_public(mark_private(record, withheld)):
                yield LogEntry(path, record, record.id in undone)
            if record.id not in undone:
                undone.add(record.undoes)


def _is_public(record: Record) -> bool:
    """Tell whether a commit touched only public notes.

    A record that names no file is encrypted or was a hard delete, so it may have been about a private note.
    """
    return bool(record.changes) and not any(change.private for change in record.changes)


def mark_private(record: Record, private: set[str]) -> Record:
    """Mark the record's changes to `private` paths as private.

    This also adds the notes' earlier names to `private`, so call it on records from the newest to the oldest.
    """
    private.update(change.path for change in record.changes if change.private)
    private.update([change.origin for change in record.changes if change.path in private and change.origin])
    return record._replace(changes=[change._replace(private=change.path in private) for change in record.changes])
