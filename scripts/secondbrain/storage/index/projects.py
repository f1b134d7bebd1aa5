"""List the project names that notes have."""

from __future__ import annotations

import os
import sqlite3

# Each name is found by one step in the index of marks, however many notes have it.
_NAMES = """WITH RECURSIVE found (name) AS (
        SELECT '' UNION ALL
        SELECT (SELECT min(value) FROM marks WHERE key = 'project_name' AND value > name) FROM found WHERE name NOT NULL
    )
    SELECT name, EXISTS (
        SELECT 1 FROM marks CROSS JOIN notes ON id = note WHERE key = 'project_name' AND value = name AND NOT private
    ) FROM found WHERE name != ''"""


def list_names(db: sqlite3.Connection) -> dict[str, bool]:
    """Return each project name as it is written, and whether a public note has it."""
    return {name: bool(is_public) for name, is_public in db.execute(_NAMES)}


def list_names_without_refresh(path: str) -> list[str]:
    """Read the names from the index at `path` without bringing it up to date."""
    if not os.path.isfile(path):
        return []
    db = None
    try:
        db = sqlite3.connect(path, timeout=0)
        return list(list_names(db))
    except sqlite3.DatabaseError:
        return []
    finally:
        if db:
            db.close()
