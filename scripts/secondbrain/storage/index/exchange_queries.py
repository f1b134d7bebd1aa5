"""Query the index for ingest, import, export and convert."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from sqlite3 import Connection
from typing import NamedTuple

from secondbrain.core.paths import fold, join

from . import schema, select

_CITING = f"""SELECT DISTINCT id, coalesce(envelope, path) FROM marks JOIN notes ON id = note
              WHERE key = 'source' AND kind IN ({schema.NOTE}, {schema.TRASHED}) AND """


class IndexedFile(NamedTuple):
    """A file that the index has looked at, whether or not it could be read as a note."""

    file: str
    note_path: str | None  # None if it could not
    problem: str
    is_private: bool


def find_citing(db: Connection, resource: str) -> list[tuple[int, str]]:
    """Return the rowid and file of each note that cites `resource`, ignoring case. Trashed notes count."""
    return db.execute(_CITING + "value = ?", (fold(resource),)).fetchall()


def find_citing_fragment(db: Connection, page: str) -> list[tuple[int, str]]:
    """Return the rowid and file of each note that cites `page` with a `#fragment`."""
    bounds = (fold(page) + "#", fold(page) + "$")  # "$" is the character after "#"
    return db.execute(_CITING + "value > ? AND value < ?", bounds).fetchall()


def find_citing_any_url(db: Connection, *, only_private: bool = False) -> list[tuple[int, str]]:
    """Return the rowid and file of each note that cites a file URL or a web address."""
    sql = _CITING + "(value GLOB 'file://*' OR value GLOB 'http*://*') AND private >= ?"
    return db.execute(sql, (only_private,)).fetchall()


def list_files(db: Connection) -> list[IndexedFile]:
    """List the indexed files, by folder and then by name."""
    sql = "SELECT folder, name, path, problem, private OR unnamed FROM files LEFT JOIN notes ON id = note ORDER BY 1, 2"
    return [
        IndexedFile(join(folder, name), path, problem, bool(is_private))
        for folder, name, path, problem, is_private in db.execute(sql)
    ]


def list_notes(db: Connection) -> Iterable[tuple[str, str, str, str, int]]:
    """Return the path, file, id, hash and kind of every note, in order of path."""
    return db.execute("SELECT path, coalesce(envelope, path), uid, hash, kind FROM notes ORDER BY path")


def map_note_paths(db: Connection) -> dict[int, str]:
    """Map each note's rowid to its path."""
    return dict(db.execute("SELECT id, path FROM notes"))


def map_note_files(db: Connection) -> dict[int, str]:
    """Map each note's rowid to its file, which is its envelope if it is encrypted."""
    return dict(db.execute("SELECT id, coalesce(envelope, path) FROM notes"))


def map_private_ids(db: Connection) -> dict[str, str]:
    """Map each private note's path to its id, which may be empty."""
    return dict(db.execute("SELECT path, uid FROM notes WHERE private"))


def list_resolved_links(db: Connection) -> Iterable[tuple[int, str, int, str, int]]:
    """Return each link that leads to a note: its source's rowid, key, relative flag, id, and target's rowid."""
    return db.execute("SELECT source, key, relative, uid, dest FROM links WHERE +dest > 0")  # `+` keeps table order


def find_listings(db: Connection) -> list[int]:
    """Return the rowids of the index.md and log.md files, in order of path."""
    return [rowid for (rowid,) in db.execute(f"SELECT id FROM notes WHERE kind = {schema.LISTING} ORDER BY path")]


def find_matching(db: Connection, where: select.Filter) -> list[int]:
    """Return the rowids of the notes that pass a filter, in order of path."""
    return [rowid for (rowid,) in db.execute(f"SELECT id FROM notes n WHERE {where.sql} ORDER BY path", where.values)]


def find_neighbours(db: Connection, rowids: Collection[int]) -> list[int]:
    """Return the rowids of the notes that these link to, or that link to these."""
    among = select.format_rowids(rowids)
    sql = f"""SELECT dest FROM links WHERE source IN ({among}) AND dest > 0
              UNION SELECT source FROM links WHERE dest IN ({among})"""
    return [rowid for (rowid,) in db.execute(sql)]


def sort_by_path(db: Connection, rowids: Collection[int]) -> list[int]:
    """Return these rowids in the order of their notes' paths."""
    sql = f"SELECT id FROM notes WHERE id IN ({select.format_rowids(rowids)}) ORDER BY path"
    return [rowid for (rowid,) in db.execute(sql)]


def count_private(db: Connection, where: select.Filter) -> int:
    """Count the private notes that pass a filter."""
    return int(db.execute(f"SELECT count(*) FROM notes n WHERE private AND {where.sql}", where.values).fetchone()[0])


def count_parked(db: Connection) -> int:
    """Count the conflicting versions that are parked."""
    return int(db.execute(f"SELECT count(*) FROM notes WHERE kind = {schema.PARKED}").fetchone()[0])
