"""The records of finished commits: list them, and reverse one."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..advice import advise
from ..bundle import layout
from ..bundle.folder import Bundle
from ..bundle.outgoing import is_exposed
from ..errors import AmbiguousError, ChangedError, InvalidError, LimitError, NotFoundError, RefusedError
from ..okf import envelope
from ..okf.document import Document
from ..reports import Commit
from .journal import check
from .plan import Change, Dated, Plan, reversed_changes, states_its_time
from .record import Record, load
from .state import State

SEALING = "crypto seal"
_PULL_UNDONE = "That was what other devices had sent, and the next sync takes it from them too."
_MADE_PUBLIC = "A note is no longer private, and sync would send it in the clear."


class _Entry(NamedTuple):
    file: str
    header: Record  # without the bytes of its files
    is_undone: bool


def _newest_first(state: State) -> Iterator[_Entry]:
    undone: set[str | None] = set()
    withheld = state.withheld() if state.withheld else None
    for name in reversed(state.record_names()):
        if record := load(path := os.path.join(state.records, name), state.keys, contents=False):
            if withheld is None or _is_public(_marked(record, withheld)):
                yield _Entry(path, record, record.id in undone)
            if record.id not in undone:
                undone.add(record.undoes)


def _is_public(record: Record) -> bool:
    """One that names no file is sealed or was a hard delete, and may have been of a private note."""
    return bool(record.changes) and not any(change.private for change in record.changes)


def describe(record: Record, *, undone: bool, private: bool) -> Commit:
    hidden = {change.path for change in record.changes if change.private and not private}
    paths = [change.path for change in record.changes if change.path not in hidden]
    warnings = ["It changed a private note, which is not named here."] if hidden else []
    return Commit(record.id, record.at, record.by, record.action, paths, undone, warnings)


def log(state: State, *, private: set[str] | None) -> list[Commit]:
    """`private` are the paths that are private now, or None to show everything."""
    hidden = set(private or ())
    return [
        describe(_marked(record, hidden), undone=undone, private=private is None)
        for _, record, undone in _newest_first(state)
    ]


def _marked(record: Record, private: set[str]) -> Record:
    """Mark the changes to `private` paths. From then on, as records get older, the names they came from count too."""
    private.update(change.path for change in record.changes if change.private)
    private.update([change.origin for change in record.changes if change.path in private and change.origin])
    return record._replace(changes=[change._replace(private=change.path in private) for change in record.changes])


def _is_next_to_undo(entry: _Entry) -> bool:
    """The rules that sync adds for git are no one's edit, and it would only add them again."""
    record = entry.header
    adds_rules = not record.pulled and [change.path for change in record.changes] == [".gitignore"]
    return not (entry.is_undone or record.undoes or adds_rules)


def choose(state: State, commit: str | None) -> Record:
    """The commit with this id or prefix; with none, the latest that stands."""
    if commit is None:
        fitting = list(islice(filter(_is_next_to_undo, _newest_first(state)), 1))
    else:
        fitting = [entry for entry in _newest_first(state) if commit and entry.header.id.startswith(commit.lower())]
    if len(fitting) > 1:
        ids = ", ".join(entry.header.id for entry in fitting)
        raise AmbiguousError(f'"{commit}" begins {ids}. Give more of the id.')
    record = load(fitting[0].file, state.keys) if fitting else None
    if record is None:
        what = "There is nothing to undo" if commit is None else f'There is no recent commit "{commit}"'
        raise NotFoundError(f"{what}. See the recent writes with: {advise('log')}")
    if record.purge:
        raise RefusedError(f"A hard delete cannot be undone. Name an earlier commit from: {advise('log')}")
    if record.key and not record.changes:
        raise RefusedError(f"Commit {record.id} is encrypted with the key {record.key}. Add that to {state.keys.path}.")
    if record.action == SEALING:
        raise RefusedError("Encrypting is not undone. To make a note readable again, take away what makes it private.")
    if fitting[0].is_undone:
        raise RefusedError(
            f"Commit {record.id} is already undone. To bring it back, undo that undo; see: {advise('log')}"
        )
    return record


def plan_undo(bundle: Bundle, record: Record) -> Plan:
    changes = [_timed(change) for change in reversed_changes(record.changes)]
    try:
        check(bundle, changes)
    except ChangedError:
        changed = next((change for change in changes if bundle.bytes_at(change.path) != change.old), changes[0])
        raise ChangedError(
            f"{'A private note' if changed.private else changed.path} has changed since commit {record.id}, and "
            "undoing it would lose that. Undo the later commits first, or edit the note."
        ) from None
    warnings = [_PULL_UNDONE] * bool(record.pulled) + [_MADE_PUBLIC] * _makes_public(changes)
    warnings = [f"{text} If that was not meant, undo this undo; see: {advise('log')}" for text in warnings]
    return Plan(changes, warnings=warnings, undoes=record.id, emptied=record.made)


def _makes_public(changes: list[Change]) -> bool:
    private = {change.path for change in changes if change.private and change.old is not None}
    return any(
        not (envelope.parse(change.new) or is_exposed(change.path, change.new))
        for change in changes
        if change.new is not None and layout.is_note_file(change.path) and (change.origin or change.path) in private
    )


def _timed(change: Change) -> Change:
    """A file gets its old time back only if its note is dated by that, as some sync tools let the newer file win."""
    if not isinstance(change.new, Dated):
        return change
    try:
        needs_time = not (envelope.parse(change.new) or states_its_time(Document(change.path, change.new, 0)))
    except (InvalidError, LimitError):
        needs_time = False
    return change if needs_time else change._replace(new=bytes(change.new))
