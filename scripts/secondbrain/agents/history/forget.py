"""Remove conversations from the history for good."""

from __future__ import annotations

import re
import time

from secondbrain.core import clock
from secondbrain.core.advice import option
from secondbrain.core.date_parsing import typed_time
from secondbrain.core.errors import InvalidError, UsageError
from secondbrain.core.paths import fold, folder_of
from secondbrain.core.project import names_of, require_known
from secondbrain.core.query import check_range
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan

from . import parts
from .capture_state import CaptureState
from .memory_block import conversation_key
from .results import Forgotten


def forget(
    store: Coordinator,
    actor: str,
    older_than_days: float | None,
    before: str | None,
    project: str | None,
    conversation: str | None,
    dry_run: bool,
) -> Forgotten:
    """All that is given must hold."""
    if (older_than_days, before, project, conversation) == (None,) * 4:
        options = ", ".join(map(option, ("older_than_days", "before", "project")))
        raise UsageError(f"Say what to forget, with {options} or {option('conversation')}.")
    if any(text is not None and not text.strip() for text in (before, project, conversation)):
        raise InvalidError("An empty value selects nothing. Give a date, a project or a conversation.")
    check_range("older_than_days", older_than_days, 0, 100_000)
    limits = [typed_time(before, "before")] if before else []
    if older_than_days is not None:
        limits.append(clock.from_epoch(time.time() - older_than_days * 86_400 + 1))

    def chosen() -> list[str]:
        rows = store.db.execute("SELECT id, path, updated FROM notes ORDER BY path").fetchall()
        of_project = _notes_of(store, project) if project else None
        keys = _keys(conversation) if conversation else None
        return [
            path
            for number, path, updated in rows
            if path != "index.md" and all(clock.local(updated) < clock.local(limit) for limit in limits)
            if (of_project is None or number in of_project) and (keys is None or parts.place_of(path)[0] in keys)
        ]

    ledger = CaptureState(store.config)
    with ledger.locked():
        paths = store.reindex(chosen, full=False)
        if paths and not dry_run:
            store.write("history forget", actor, lambda: _plan(store, ledger, paths))
    conversations = {parts.place_of(path)[0] or path for path in paths}
    return Forgotten(len(conversations), len(paths), paths, dry_run, store.warnings)


def _keys(conversation: str) -> set[str]:
    """A conversation is named by its host's id, by the path of one of its notes, or by the key in that path."""
    name = conversation.strip()
    return {conversation_key(name), parts.place_of(name)[0], *re.findall("^[0-9a-f]{12}$", name)} - {""}


def _notes_of(store: Coordinator, project: str) -> set[int]:
    require_known(project)
    names = {fold(name) for name in names_of(project)}
    marks = store.db.execute("SELECT value, note FROM marks WHERE key = 'project'")
    return {number for name, number in marks if name in names}


def _plan(store: Coordinator, ledger: CaptureState, paths: list[str]) -> Plan:
    """The marks are noted first, which is safe to repeat: after a crash, nothing is gone that could come back."""
    notes = [store.document(path) for path in paths]
    for note in notes:
        key, number = parts.place_of(note.path)
        if key:
            ledger.add_forgotten(key, number, parts.marks_of(note))
    ledger.save()
    folders = sorted(filter(None, {folder_of(path) for path in paths}))
    return Plan([Change.remove(note) for note in notes], purge=True, emptied=folders)
