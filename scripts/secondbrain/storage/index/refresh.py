"""Bring the rows of some files in line with the files."""

from collections.abc import Iterator, Sequence
from sqlite3 import Connection

from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import without_suffix
from secondbrain.core.progress import Progress
from secondbrain.storage.bundle.conventions import Conventions
from secondbrain.storage.bundle.folder import Bundle, ParsedFile

from . import linking, schema
from .database import Transaction
from .rows import PLACE_MARKS, Row, Rows, place_marks, word_row

# One transaction holds this much. A file's stamp commits with its rows, so a killed indexer only has more to do.
_BATCH_FILES = 4000
_BATCH_BYTES = 8 * 2**20
_CACHE_KILOBYTES = 48_000  # keeps the name and link indexes of a large Bundle in memory while they fill


class Absorbed(NamedTuple):
    updated: list[str]
    removed: int


def copies_of(db: Connection, paths: Sequence[str]) -> set[str]:
    """The conflict copies that other programs made of `paths`. Each is a note only while its original is missing."""
    sql = "SELECT coalesce(envelope, path), value FROM marks JOIN notes ON id = note WHERE key = 'copy_of'"
    if not (copies := db.execute(sql).fetchall()):
        return set()
    originals = set(map(without_suffix, paths))
    return {file for file, original in copies if original in originals}


def read_otherwise(db: Connection, conventions: Conventions) -> set[str]:
    """The files whose rows would differ under these conventions."""
    held: dict[int, set[Row]] = {}
    for number, *mark in db.execute(f"SELECT note, key, value FROM marks WHERE key IN {PLACE_MARKS}"):
        held.setdefault(number, set()).add(tuple(mark))
    notes = db.execute("SELECT id, path, coalesce(envelope, path) FROM notes")
    return {file for number, path, file in notes if set(place_marks(conventions, path)) != held.get(number, set())}


def absorb(
    db: Connection,
    bundle: Bundle,
    paths: Sequence[str],
    gone: set[str],
    progress: Progress,
    outdated: set[str],
) -> Absorbed:
    """Read each of `paths` as it is now, or drop it if it is among the `gone`. The caller holds the index's lock.

    Those that are `outdated` get new rows even if their bytes are the same.
    """
    updated: list[str] = []
    removed = done = 0
    pending = iter(paths)
    if len(paths) > _BATCH_FILES:
        db.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
    while True:
        with Transaction(db):
            batch = _Batch(db, bundle)
            for path, reading in _readings(bundle, pending, gone):
                batch.take(path, reading, is_outdated=path in outdated)
                progress(done := done + 1, len(paths))
            batch.write()
            if done == len(paths):
                linking.resolve_links(db)
        updated += batch.updated
        removed += batch.removed
        if done == len(paths):
            return Absorbed(updated, removed)


def _readings(bundle: Bundle, paths: Iterator[str], gone: set[str]) -> Iterator[tuple[str, ParsedFile | None]]:
    size = 0
    for count, path in enumerate(paths, 1):
        reading = None if path in gone else bundle.reading(path)
        yield path, reading
        size += len(reading.document.data) if reading and reading.document else 0
        if count >= _BATCH_FILES or size >= _BATCH_BYTES:
            return


class _Batch:
    def __init__(self, db: Connection, bundle: Bundle) -> None:
        self._db = db
        self._rows = Rows(bundle)
        self._files: list[Row] = []
        self._last_number: int = db.execute("SELECT coalesce(max(id), 0) FROM notes").fetchone()[0]
        self._folder: tuple[str | None, bool] = None, False  # the latest, and whether the index knows it
        self._old_names: set[Row] = set()
        self._old_ids: set[Row] = set()
        self.updated: list[str] = []
        self.removed = 0

    def take(self, path: str, reading: ParsedFile | None, *, is_outdated: bool) -> None:
        folder, _, name = path.rpartition("/")
        document = reading.document if reading else None
        known = self._known(folder, name)
        number = known[0] if known else 0
        if is_outdated or not (document and known and known[1:4] == (document.hash, document.modified, document.path)):
            if number:
                self._remove(number)
            if document:
                if not number:
                    number = self._last_number = self._last_number + 1
                self._rows.add(number, document)
                self.updated.append(document.path)
            elif number:
                self.removed += 1
        elif reading and reading.stamp == known[4]:
            return  # still unsettled, and still the same
        if reading:
            self._files.append(
                (folder, name, reading.stamp, number if document else 0, reading.problem, int(reading.unnamed))
            )
        else:
            self._db.execute("DELETE FROM files WHERE folder = ? AND name = ?", (folder, name))

    def _known(self, folder: str, name: str) -> Row | None:
        if folder != self._folder[0]:  # paths come in order, so a first index asks once a folder, not once a file
            self._folder = folder, bool(self._db.execute("SELECT 1 FROM files WHERE folder = ?", (folder,)).fetchone())
        sql = """SELECT note, hash, modified, path, stamp FROM files LEFT JOIN notes ON id = note
                 WHERE folder = ? AND name = ?"""
        return self._db.execute(sql, (folder, name)).fetchone() if self._folder[1] else None

    def _remove(self, number: int) -> None:
        db = self._db
        sql = "SELECT kind, uid, names, labels, headings, text, asides FROM notes JOIN texts USING (id) WHERE id = ?"
        kind, uid, *texts = db.execute(sql, (number,)).fetchone()
        if kind == schema.NOTE:
            # FTS5 keeps no copy of the text, so it must be told which words to take out.
            db.execute(
                "INSERT INTO words (words, rowid, names, labels, headings, text) VALUES ('delete', ?, ?, ?, ?, ?)",
                word_row(number, *texts),
            )
            self._old_ids.add((uid, number))
            self._old_names.update(db.execute("SELECT last, note, rank, key FROM names WHERE note = ?", (number,)))
        for table, column in (
            ("notes", "id"),
            ("texts", "id"),
            ("marks", "note"),
            ("names", "note"),
            ("links", "source"),
        ):
            db.execute(f"DELETE FROM {table} WHERE {column} = ?", (number,))

    def write(self) -> None:
        db, rows = self._db, self._rows
        # A link may now mean another note wherever a name or an id has come or gone.
        if db.execute("SELECT 1 FROM links WHERE dest IS NOT NULL").fetchone():
            names = {row[:1] for row in self._old_names ^ set(rows.names)}
            db.executemany("UPDATE links SET dest = NULL WHERE last = ?", names)
            ids = self._old_ids ^ {(row[4], row[0]) for row in rows.notes if row[2] == schema.NOTE}
            db.executemany("UPDATE links SET dest = NULL WHERE uid = ? AND uid != ''", {row[:1] for row in ids})
        for into, values in (
            ("files", self._files),
            ("notes", rows.notes),
            ("marks", rows.marks),
            ("names", rows.names),
            ("links (source, number, last, key, target, relative, uid, relation, strength)", rows.links),
            ("texts", rows.texts),
            ("words (rowid, names, labels, headings, text)", sorted(rows.words)),
        ):
            if values:
                verb = "REPLACE" if into == "files" else "INSERT"
                db.executemany(f"{verb} INTO {into} VALUES ({', '.join('?' * len(values[0]))})", values)
