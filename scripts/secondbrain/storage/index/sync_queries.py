"""The queries by which sync finds the private notes in the index, so that it does not reveal them."""

from __future__ import annotations

import sqlite3

from . import select


def list_private_notes(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """Return the path and id of every private note, including those in the trash."""
    return db.execute("SELECT path, uid FROM notes WHERE private").fetchall()


def is_private(db: sqlite3.Connection, path: str) -> bool:
    """Return True if the note at this path is private."""
    rowid = select.find_rowid(db, path)
    return bool(db.execute("SELECT 1 FROM notes WHERE id = ? AND private", (rowid,)).fetchone())
