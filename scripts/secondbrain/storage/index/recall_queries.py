"""The queries of the recall hook: the notes for a brief, and the text to check for credentials."""

from __future__ import annotations

from sqlite3 import Connection

from secondbrain.core.query import Query
from secondbrain.storage.okf.roles import STANDING_TAGS

from . import select

NoteRow = tuple[int, str, str]  # rowid, path and hash


def list_latest(db: Connection, project: str, limit: int) -> list[NoteRow]:
    """List the latest notes that apply in a project, including those of no project."""
    return _list_latest(db, project, "1", limit)


def list_latest_of_project(db: Connection, project: str, limit: int) -> list[NoteRow]:
    """List the latest notes that name this project."""
    return _list_latest(db, project, "id IN (SELECT note FROM marks WHERE key = 'project')", limit)


def list_latest_preferences(db: Connection, project: str, limit: int) -> list[NoteRow]:
    """List the latest standing preferences that apply in a project."""
    is_preference = f"id IN (SELECT note FROM marks WHERE key = 'tag' AND value IN {STANDING_TAGS})"
    return _list_latest(db, project, is_preference, limit)


def _list_latest(db: Connection, project: str, condition: str, limit: int) -> list[NoteRow]:
    where = select.build_filter(Query(project=project))
    return db.execute(
        f"""SELECT id, path, hash FROM notes n WHERE {condition} AND {where.sql}
            ORDER BY {select.SORTS["updated"]} LIMIT {limit}""",
        where.values,
    ).fetchall()


def read_ending(db: Connection, rowid: int, max_chars: int) -> str:
    """Return the last characters of a note's body."""
    sql = "SELECT substr(text, max(body_at + 1, length(text) - ? + 1)) FROM texts WHERE id = ?"
    return str(db.execute(sql, (max_chars, rowid)).fetchone()[0])


def read_title_and_text(db: Connection, path: str) -> tuple[str, ...]:
    """Return the title and the whole text of a note, or an empty tuple if it is not indexed."""
    sql = "SELECT title, text FROM notes JOIN texts USING (id) WHERE id = ?"
    return db.execute(sql, (select.find_rowid(db, path),)).fetchone() or ()
