"""Tell which passages of the history repeat a note that no longer holds, so that they are not offered unasked."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence

from .. import clock
from ..config import Config
from ..index import schema, select
from ..index.database import paired_bundle
from .ledger import index_as_last_seen

_NOTES = 200  # that ended last
_CHARACTERS = 1000  # of each, from its start


def find_outdated(config: Config, project: str, passages: Sequence[str]) -> set[str]:
    """Return the passages that tell what a superseded, expired or deleted note of this project, or of none, says."""
    ended = _ended_notes(config, project) if passages else []
    if not ended:
        return set()
    from .facts import Facts, statements_of

    facts = Facts(statement for title, body in ended for statement in statements_of(title, body))
    return {passage for passage in passages if facts.erased_from([passage]) != [passage]}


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
