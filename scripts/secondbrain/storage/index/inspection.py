"""Examine an index for `brain doctor`, without creating, repairing or changing any file."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from . import schema
from .database import read_bundle_path


def has_fts5() -> bool:
    """Tell whether this Python's SQLite has full-text search."""
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("CREATE VIRTUAL TABLE words USING fts5 (text, tokenize='porter ascii')")
        except sqlite3.OperationalError:
            return False
    return True


@contextmanager
def open_read_only(path: str) -> Iterator[sqlite3.Connection]:
    """Open an index in one read transaction, leaving no trace. A plain read-only connection would create WAL files."""
    mode = "mode=ro&readonly_shm=1" if os.path.exists(f"{path}-wal") else "immutable=1"
    with closing(sqlite3.connect(f"{Path(path).as_uri()}?{mode}", uri=True)) as db:
        db.execute("BEGIN")
        yield db


def read_paired_bundle(path: str) -> str | None:
    """Return the Bundle that the index at `path` names in its receipt, or None if that cannot be read."""
    if not os.path.isfile(path):
        return None
    try:
        with open_read_only(path) as db:
            return read_bundle_path(db)
    except sqlite3.DatabaseError:
        return None


def is_foreign(db: sqlite3.Connection) -> bool:
    """Tell whether the database belongs to another program. An empty one does not."""
    if db.execute("PRAGMA application_id").fetchone()[0] == schema.APPLICATION_ID:
        return False
    return db.execute("SELECT 1 FROM sqlite_master").fetchone() is not None


def has_current_schema(db: sqlite3.Connection) -> bool:
    return bool(db.execute("PRAGMA user_version").fetchone()[0] == schema.VERSION)


def is_intact(db: sqlite3.Connection) -> bool:
    """Tell whether the database passes SQLite's quick integrity check."""
    return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")


def read_file_hashes(db: sqlite3.Connection) -> dict[str, str]:
    """Return each note's hash by its file, which for an encrypted note is its envelope."""
    return dict(db.execute("SELECT coalesce(envelope, path), hash FROM notes"))
