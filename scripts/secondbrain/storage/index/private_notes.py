"""Count and list the private notes in an index, for reports on the whole brain."""

from __future__ import annotations

from sqlite3 import Connection

from . import schema


def count_private(db: Connection) -> int:
    """Count the private notes, outside the trash."""
    return int(db.execute("SELECT count(*) FROM notes WHERE kind = ? AND private = 1", (schema.NOTE,)).fetchone()[0])


def count_unencrypted(db: Connection) -> int:
    """Count the private notes, outside the trash, that are not encrypted."""
    sql = "SELECT count(*) FROM notes WHERE kind = ? AND private AND envelope IS NULL"
    return int(db.execute(sql, (schema.NOTE,)).fetchone()[0])


def list_private_paths(db: Connection) -> set[str]:
    return {path for (path,) in db.execute("SELECT path FROM notes WHERE private")}


def map_envelopes_to_paths(db: Connection) -> dict[str, str]:
    """Return the path of each encrypted note, by the file that holds it."""
    return dict(db.execute("SELECT envelope, path FROM notes WHERE envelope IS NOT NULL"))


def list_skipped_files(db: Connection) -> list[tuple[str, int]]:
    """For each file that could not be read as a note, return the problem and whether the file is private."""
    return db.execute("SELECT problem, unnamed FROM files WHERE problem != '' AND note = 0").fetchall()
