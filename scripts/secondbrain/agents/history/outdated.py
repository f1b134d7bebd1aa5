"""Tell which passages of the history repeat a note that no longer holds, so that they are not offered unasked."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping
from contextlib import closing

from secondbrain.core import clock
from secondbrain.core.config import Config
from secondbrain.storage.index import schema, select
from secondbrain.storage.index.database import paired_bundle

from .capture_state import CaptureState, index_as_last_seen

_NOTES = 200  # that ended last
_CHARACTERS = 1000  # of each, from its start


def find_outdated(config: Config, project: str, passages: Mapping[str, str]) -> set[str]:
    """Return the paths whose passages tell what a superseded, expired or deleted note of this project, or none, says.

    Among them are the parts that version 0.1.0 saved with a private note's words in them.
    """
    if not passages:
        return set()
    with closing(CaptureState(config)) as ledger:
        sql = "SELECT 1 FROM unoffered WHERE path = ?"
        unoffered = {path for path in passages if ledger.exists and ledger.run(sql, path)}
    ended = _ended_notes(config, project)
    if not ended:
        return unoffered
    from .fact_matching import Facts, statements_of

    facts = Facts(statement for title, body in ended for statement in statements_of(title, body))
    return unoffered | {path for path, passage in passages.items() if facts.erased_from([passage]) != [passage]}


def _ended_notes(config: Config, project: str) -> list[tuple[str, str]]:
    """The caller has just refreshed the notes' index."""
    latest = f"""SELECT id FROM notes WHERE id IN ({select.ENDED} UNION ALL SELECT id FROM notes WHERE kind = :trashed)
                 AND NOT private ORDER BY modified DESC"""
    try:
        with index_as_last_seen(config.locate(paired_bundle).db) as db:
            numbers = [number for (number,) in db.execute(latest, {"at": clock.now(), "trashed": schema.TRASHED})]
            in_scope = set().union(*select.by_project(db, numbers, project))
            chosen = select.number_list([number for number in numbers if number in in_scope][:_NOTES])
            texts = f"SELECT title, substr(text, body_at + 1, {_CHARACTERS}) FROM notes JOIN texts USING (id)"
            return db.execute(f"{texts} WHERE id IN ({chosen})").fetchall()
    except sqlite3.Error:
        return []
