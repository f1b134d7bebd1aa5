"""Find the passages of the history that repeat a note which no longer holds, so that they are not recalled."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping
from contextlib import closing

from secondbrain.core import clock
from secondbrain.core.config import Config
from secondbrain.storage.capture_state import CaptureState
from secondbrain.storage.index import history_queries
from secondbrain.storage.index.database import read_paired_bundle

_MAX_NOTES = 200  # those that ended last are compared
_MAX_CHARS = 1000  # of each note, from its start
_MAX_STATEMENTS = 20  # of each hard-deleted note


def find_outdated(config: Config, project: str, passages: Mapping[str, str]) -> set[str]:
    """Return the paths whose passages repeat a superseded, expired or deleted note of this project or of none.

    Parts that version 0.1.0 saved with a private note's words in them are returned too.
    """
    if not passages:
        return set()
    with closing(CaptureState(config)) as state:
        excluded = _find_excluded(config, state, passages) if state.exists else set()
    ended = _read_ended_notes(config, project)
    if not ended:
        return excluded
    from .fact_matching import Facts, extract_statements

    facts = Facts(statement for title, body in ended for statement in extract_statements(title, body))
    return excluded | {path for path, passage in passages.items() if facts.erase_from([passage]) != [passage]}


def _find_excluded(config: Config, state: CaptureState, passages: Mapping[str, str]) -> set[str]:
    """Return the paths that were excluded, or whose passages are close to a note that was hard-deleted after them."""
    excluded = set(filter(state.is_excluded_from_recall, passages))
    if not state.read_deleted_since(0, 1):
        return excluded
    from .fact_matching import Facts, Statement, hash_stem

    with history_queries.open_without_refresh(config.history.db) as db:
        created = {path: history_queries.read_creation_time(db, path) for path in passages}
    for path, passage in passages.items():
        notes = state.read_deleted_since(clock.local(created[path]).timestamp() if created[path] else 0, _MAX_NOTES)
        statements = (Statement.from_hashed_json(row) for _, rows, _ in notes for row in rows[:_MAX_STATEMENTS])
        if Facts(statements, hash_stem).erase_from([passage]) != [passage]:
            excluded.add(path)
    return excluded


def _read_ended_notes(config: Config, project: str) -> list[tuple[str, str]]:
    """Read the title and opening of each ended note. The caller has just refreshed the notes' index."""
    try:
        with history_queries.open_without_refresh(config.locate(read_paired_bundle).db) as db:
            return history_queries.read_ended_notes(db, project, _MAX_NOTES, _MAX_CHARS)
    except sqlite3.Error:
        return []
