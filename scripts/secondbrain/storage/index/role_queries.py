"""Find notes by their role: tools, workflows, notes with open work, and the lessons that are learned most often."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

from secondbrain.core.paths import fold
from secondbrain.core.query import Query

from . import schema, select


def _fetch_paths(
    db: sqlite3.Connection, where: select.Filter, test: str, order: str, limit: int = -1
) -> dict[int, str]:
    sql = f"SELECT id, path FROM notes n WHERE {test} AND {where.sql} ORDER BY {order} LIMIT {limit:d}"
    return dict(db.execute(sql, where.values))


def paths_with_role(db: sqlite3.Connection, role: str, query: Query, limit: int = -1) -> list[str]:
    """Return the paths of the tool notes, or of the workflow notes, that the query selects."""
    where = select.build_filter(query, with_roles=True)
    where.values["role"] = role
    test = "id IN (SELECT note FROM marks WHERE key = 'equipment' AND value = :role)"
    return [*_fetch_paths(db, where, test, "path", limit).values()]


def paths_with_role_without_refresh(index: str, role: str, limit: int) -> list[str]:
    """Return the paths of tools or workflows without waiting for or refreshing the index.

    An unreadable one gives none.
    """
    try:
        with closing(sqlite3.connect(f"{Path(index).as_uri()}?mode=rw", uri=True, timeout=0)) as db:
            return paths_with_role(db, role, Query(), limit)
    except sqlite3.Error:
        return []


def all_paths_with_role(db: sqlite3.Connection, role: str) -> list[str]:
    """Return the paths of all tool or workflow notes, including private and archived ones."""
    sql = f"""SELECT path FROM marks CROSS JOIN notes ON id = note
              WHERE key = 'equipment' AND value = ? AND kind = {schema.NOTE} ORDER BY path"""
    return [path for (path,) in db.execute(sql, (role,))]


def find_attachment_owners(db: sqlite3.Connection, attachment: str) -> dict[str, bool]:
    """Return the path of each note that claims this attachment, and whether it is private.

    Hidden and deleted notes count.
    """
    sql = "SELECT path, private FROM marks CROSS JOIN notes ON id = note WHERE key = 'attachment' AND value = ?"
    return {path: bool(private) for path, private in db.execute(sql, (attachment,))}


def find_open_work(db: sqlite3.Connection, query: Query, limit: int) -> dict[int, str]:
    """Return the paths, by rowid, of the notes that have an open task or a due date, the latest first."""
    test = "id IN (SELECT note FROM marks WHERE key IN ('tasks', 'due'))"
    return _fetch_paths(db, select.build_filter(query), test, select.SORTS["updated"], limit)


def find_most_learned(db: sqlite3.Connection, query: Query, limit: int) -> dict[int, str]:
    """Return the paths, by rowid, of the notes that were learned again most often, and then of the latest."""
    where, latest = select.build_filter(query), select.SORTS["updated"]
    times = "(SELECT value FROM marks WHERE note = n.id AND +key = 'learned')"
    relearned = _fetch_paths(
        db, where, "id IN (SELECT note FROM marks WHERE key = 'learned')", f"{times} DESC, {latest}", limit
    )
    found = relearned | _fetch_paths(db, where, "1", latest, limit)
    return dict(list(found.items())[:limit])


def find_paths_by_title(db: sqlite3.Connection, query: Query, title: str) -> list[str]:
    """Return the paths of the selected notes that have this title, ignoring case."""
    where = select.build_filter(query)
    where.values["title"] = fold(title)
    return [*_fetch_paths(db, where, "fold(title) = :title", "path").values()]


def read_openings(db: sqlite3.Connection, query: Query, limit: int) -> list[tuple[str, str]]:
    """Return the path and the start of the body of each of the latest notes, sorted by path."""
    latest = _fetch_paths(db, select.build_filter(query), "1", select.SORTS["updated"], limit)
    sql = f"SELECT id, substr(text, body_at + 1, 2000) FROM texts WHERE id IN ({select.format_rowids(latest)})"
    return sorted((latest[rowid], text) for rowid, text in db.execute(sql))
