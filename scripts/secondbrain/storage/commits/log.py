"""Read the headers of the undo records, as far as the caller may see them."""

from __future__ import annotations

import os
from collections.abc import Iterator

from secondbrain.core.named_tuple import NamedTuple

from .record import Record, load
from .state import State


class LogEntry(NamedTuple):
    file: str
    header: Record  # without the bytes of its files
    is_undone: bool


def newest_first(state: State) -> Iterator[LogEntry]:
    undone: set[str | None] = set()
    withheld = state.withheld() if state.withheld else None
    for name in reversed(state.record_names()):
        if record := load(path := os.path.join(state.records, name), state.keys, contents=False):
            if withheld is None or _is_public(marked(record, withheld)):
                yield LogEntry(path, record, record.id in undone)
            if record.id not in undone:
                undone.add(record.undoes)


def _is_public(record: Record) -> bool:
    """A record that names no file is sealed or was a hard delete, and may have been of a private note."""
    return bool(record.changes) and not any(change.private for change in record.changes)


def marked(record: Record, private: set[str]) -> Record:
    """Mark the changes to `private` paths. From then on, as records get older, the names they came from count too."""
    private.update(change.path for change in record.changes if change.private)
    private.update([change.origin for change in record.changes if change.path in private and change.origin])
    return record._replace(changes=[change._replace(private=change.path in private) for change in record.changes])
