"""What is worth knowing before anything has been asked."""

from __future__ import annotations

from collections.abc import Callable
from sqlite3 import Connection

from secondbrain.core.query import Query
from secondbrain.search.citing import cited
from secondbrain.storage.index import select
from secondbrain.storage.okf.roles import STANDING_TAGS

from .offered import key_of
from .reader import RecalledPassage

_PROJECT_NOTES, _PREFERENCES = 6, 4
_ENDING_CHARACTERS = 500


def _latest(db: Connection, query: Query, condition: str, limit: int) -> list[tuple[int, str, str]]:
    where = select.filter_for(query)
    return db.execute(
        f"""SELECT id, path, hash FROM notes n WHERE {condition} AND {where.sql}
            ORDER BY {select.SORTS["updated"]} LIMIT {limit}""",
        where.values,
    ).fetchall()


def notes(db: Connection, project: str) -> list[RecalledPassage]:
    """The latest notes of this project, and the preferences that hold in it."""
    query, marked = Query(project=project), "id IN (SELECT note FROM marks WHERE key = {})"
    own = _latest(db, query, marked.format("'project'"), _PROJECT_NOTES)
    standing = _latest(db, query, marked.format(f"'tag' AND value IN {STANDING_TAGS}"), _PREFERENCES)
    rows = list(dict.fromkeys(own + standing))
    return [
        # A note that was cut short may still be offered in full, when a prompt calls for it.
        RecalledPassage(path, "" if hit.snippet.endswith("…") else key_of(path, digest), cited(hit, hit.snippet))
        for (_, path, digest), hit in zip(rows, select.hits(db, [row[0] for row in rows]), strict=True)
    ]


def last_conversation(db: Connection, project: str, is_earlier: Callable[[str], bool]) -> list[RecalledPassage]:
    for number, path, _ in _latest(db, Query(project=project), "1", 20):
        if is_earlier(path):
            sql = "SELECT substr(text, max(body_at + 1, length(text) - ? + 1)) FROM texts WHERE id = ?"
            (ending,) = db.execute(sql, (_ENDING_CHARACTERS, number)).fetchone()
            ending = ending if len(ending) < _ENDING_CHARACTERS else "…" + ending.partition(" ")[2]
            return [RecalledPassage(path, "", cited(select.hits(db, [number])[0], ending.strip()))]
    return []
