"""Decide which commit an `undo` that names none takes back: the caller's own last write, and never a sync."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from .. import files
from ..advice import advise
from ..errors import NotFoundError, RefusedError
from .log import Entry, newest_first
from .plan import Plan
from .record import SYNC, Record
from .retention import KEPT_COMMITS
from .state import Owner, State


def next_to_undo(state: State, owner: Owner) -> Entry:
    """Find the owner's last write that stands, or raise with the reason why there is none."""
    standing = (entry for entry in _commits_of(state, owner) if not (entry.is_undone or entry.header.undoes))
    entry = next(standing, None)
    if entry is None:
        raise NotFoundError(
            "You have nothing to undo. A sync, or a write by someone else or in another session, is undone only by "
            f"its commit. See the recent writes with: {advise('log')}"
        )
    if next(_commits_of(state, owner)).header.id in _idle_marks(state):
        raise RefusedError(
            "Your last write changed nothing, so nothing was undone. "
            f"To take back the {entry.header.action} before it, run: {advise('undo', entry.header.id)}"
        )
    return entry


def note_idle_write(state: State, owner: Owner, action: str, plan: Plan) -> None:
    """Remember that the owner's last commit is no longer its last write, unless this was that write sent again."""
    if action == SYNC:
        return
    with suppress(OSError, RefusedError):  # a write with nothing to do must not fail on a full disk or a later format
        last, marks = next(_commits_of(state, owner), None), _idle_marks(state)
        if last and last.header.id not in marks and not _repeats(last.header, action, plan):
            files.write_private(state.idle, "\n".join([*marks[-KEPT_COMMITS:], last.header.id]).encode())


def is_overtaken(state: State, record: Record) -> bool:
    """Whether a sync, or anyone but its own actor, has made a commit since `record`."""
    later = takewhile(lambda other: other.id != record.id, (entry.header for entry in newest_first(state)))
    return any(other.pulled or _actor_of(other) != _actor_of(record) for other in later)


def _commits_of(state: State, owner: Owner) -> Iterator[Entry]:
    for entry in newest_first(state):
        record = entry.header
        in_session = owner.inherits or record.session == owner.session
        if in_session and _actor_of(record) == owner.actor and record.action != SYNC:
            yield entry


def _actor_of(record: Record) -> str:
    return record.owner or record.by


def _repeats(record: Record, action: str, plan: Plan) -> bool:
    paths = {change.path for change in record.changes}
    return record.action == action and (plan.note is None or plan.note.stored.path in paths)


def _idle_marks(state: State) -> list[str]:
    """The commits that were followed by a write of their owner's which changed nothing."""
    try:
        with open(state.idle, encoding="ascii", errors="ignore") as file:
            return file.read().split()
    except FileNotFoundError:
        return []
