"""The vectors of one index for one model, in a file beside that index. It holds nothing that cannot be made again."""

from __future__ import annotations

import os
import re
import sqlite3
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from secondbrain.core import files
from secondbrain.core.advice import advise
from secondbrain.core.errors import StorageError
from secondbrain.core.hashing import content_hash
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.storage.index import schema
from secondbrain.storage.index.database import Transaction, is_damage
from secondbrain.storage.index.select import number_list

from . import pieces

_VERSION = 1
_SUFFIX = ".vectors.db"
_BLOCK = 256  # notes whose sketches share a row: few rows to read for a scan, and little to write for a change
# The hash leaves out the file's name, which may give the title, and the rule for what is private, which may widen.
# Another version of the index may draw another text from the same file.
_VERSION_OF_NOTE = f"{schema.VERSION} || substr(hash, 1, 16) || private || title"
DONE, WAITING, REFUSED = range(3)

_TABLES = """
CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- `key` is the hash of the text, so a vector outlasts a move, an edit elsewhere in its note, and a new index.
CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, sketch BLOB, packed BLOB);

-- These follow the index, under its row numbers.
CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, version TEXT, private INTEGER, state INTEGER);
CREATE INDEX IF NOT EXISTS notes_not_done ON notes (state, private) WHERE state != 0;
CREATE TABLE IF NOT EXISTS pieces (
    note INTEGER, start INTEGER, stop INTEGER, key BLOB, PRIMARY KEY (note, start)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS pieces_by_key ON pieces (key);

-- For each piece that has a vector, by note and start: its note, its start and its sketch.
CREATE TABLE IF NOT EXISTS blocks (id INTEGER PRIMARY KEY, notes BLOB, starts BLOB, sketches BLOB);
"""
_LACKING = "FROM pieces p WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE key = p.key)"


class Piece(NamedTuple):
    key: bytes
    note: int
    start: int
    stop: int


class Sketches(NamedTuple):
    notes: Sequence[int]  # rising
    starts: Sequence[int]
    joined: bytes


def path_for(index: str, model_key: str) -> str:
    return f"{index}.{model_key}{_SUFFIX}"


def paths_beside(index: str) -> list[str]:
    """The caches of every model that this index has been embedded with."""
    folder, name = os.path.split(index)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    shape = re.compile(rf"{re.escape(name)}\.[0-9a-f]{{8}}{re.escape(_SUFFIX)}")
    return [os.path.join(folder, found) for found in filter(shape.fullmatch, names)]


def discard(path: str) -> None:
    for suffix in ("-wal", "-shm", ""):
        files.remove(path + suffix)


@contextmanager
def opened(path: str, wait: float) -> Iterator[Cache]:
    """A damaged one is discarded."""
    try:
        if not os.path.exists(path):  # closing any descriptor of a file drops the locks that SQLite has on it
            discard(path)
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
        cache = Cache(sqlite3.connect(path, timeout=wait, isolation_level=None))
        try:
            cache.prepare()
            yield cache
        finally:
            cache.db.close()
    except (FileError, sqlite3.DatabaseError, OSError) as error:
        if isinstance(error, FileError) and is_damage(error.args[0]):
            discard(path)
            raise DamagedError(f"The stored vectors were damaged. Make them again with: {advise('embed')}") from error
        raise StorageError(f"The vectors in {path} cannot be used: {error}. Mend that, and try again.") from error


class FileError(Exception):
    """Holds SQLite's error about a cache. Bare, that would pass for one about the index, which would be rebuilt."""


class DamagedError(StorageError):
    """The cache could not be read, and is gone."""


class Cache:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def prepare(self) -> None:
        self._rows("PRAGMA synchronous = NORMAL")
        self._rows("PRAGMA secure_delete = ON")
        if (version := self._rows("PRAGMA user_version")[0][0]) == 0:
            self.db.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {_TABLES} PRAGMA user_version = {_VERSION}; COMMIT"
            )
        elif version != _VERSION:
            raise FileError(sqlite3.DatabaseError("another version wrote it"))

    def _rows(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        try:
            return self.db.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise FileError(error) from error

    def _for_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        for values in rows:
            self._rows(sql, values)

    def check(self) -> None:
        if self._rows("PRAGMA quick_check(1)")[0][0] != "ok":
            raise FileError(sqlite3.DatabaseError("it is damaged"))

    def fact(self, key: str) -> Any:
        return (self._rows("SELECT value FROM facts WHERE key = ?", (key,)) or [[None]])[0][0]

    def record(self, **facts: object) -> None:
        self._for_each("REPLACE INTO facts VALUES (?, ?)", facts.items())

    def start_afresh(self, **facts: object) -> None:
        with Transaction(self.db):
            for table in ("facts", "vectors", "blocks"):
                self._rows(f"DELETE FROM {table}")
            self._rows(f"UPDATE notes SET state = {WAITING}")
            self.record(**facts)

    def follow(self, index: sqlite3.Connection, most: int | None = None) -> bool:
        """Hold the pieces of just the notes in `index`, and no other vectors. False if over `most` have changed.

        The index is read only once the cache is locked, so that an old view cannot bring back a deleted note.
        """
        with Transaction(self.db):
            gone = dict(self._rows("SELECT id, version FROM notes"))
            changed = [
                number
                for number, version in index.execute(
                    f"SELECT id, {_VERSION_OF_NOTE} FROM notes WHERE +kind = {schema.NOTE}"
                )
                if gone.pop(number, None) != version
            ]
            numbers = [*changed, *gone]
            if most is not None and len(numbers) > most:
                return False
            among = number_list(numbers)
            keys = self._rows(f"SELECT key FROM pieces WHERE note IN ({among})")
            self._rows(f"DELETE FROM pieces WHERE note IN ({among})")
            self._rows(f"DELETE FROM notes WHERE id IN ({among})")
            for number, version, private, title, text in _texts(index, changed):
                self._rows(f"INSERT INTO notes VALUES (?, ?, ?, {WAITING})", (number, version, private))
                rows = [(number, *span, _key(pieces.worded(title, text, span))) for span in pieces.spans(text)]
                self._for_each("INSERT INTO pieces VALUES (?, ?, ?, ?)", rows)
            self._for_each(
                "DELETE FROM vectors WHERE key = ? AND NOT EXISTS (SELECT 1 FROM pieces WHERE key = vectors.key)", keys
            )
            self._settle(numbers)
        return True

    def leave_no_trace(self) -> None:
        """Deleted rows are overwritten in the file, but the log holds them until it is emptied."""
        if self._rows("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise sqlite3.OperationalError("database is busy")

    def in_state(self, state: int, *, private: bool) -> list[int]:
        sql = "SELECT id FROM notes WHERE state != 0 AND state = ? AND private = ?"
        return [number for (number,) in self._rows(sql, (state, private))]

    def set_state(self, numbers: Iterable[int], state: int) -> None:
        self._rows(f"UPDATE notes SET state = ? WHERE id IN ({number_list(numbers)})", (state,))

    def count_lacking(self, numbers: Iterable[int]) -> int:
        sql = f"SELECT count(DISTINCT key) {_LACKING} AND note IN ({number_list(numbers)})"
        return int(self._rows(sql)[0][0])

    def count_all(self, *, private: bool) -> int:
        sql = "SELECT count(DISTINCT key) FROM pieces JOIN notes ON id = note WHERE private <= ?"
        return int(self._rows(sql, (private,))[0][0])

    def lacking(self, numbers: Iterable[int]) -> list[Piece]:
        """The pieces of these notes that have no vector, each text once."""
        rows = self._rows(f"SELECT key, note, start, stop {_LACKING} AND note IN ({number_list(numbers)})")
        return list({row[0]: Piece(*row) for row in rows}.values())

    def unchanged(self, index: sqlite3.Connection, numbers: Iterable[int]) -> list[int]:
        """Those of `numbers` that mean the same version of the same note here as in the index."""
        among = f"FROM notes WHERE id IN ({number_list(numbers)})"
        ours = set(self._rows(f"SELECT id, version {among}"))
        theirs = index.execute(f"SELECT id, {_VERSION_OF_NOTE} {among} AND +kind = {schema.NOTE}")
        return [row[0] for row in theirs if row in ours]

    def store(self, vectors: Sequence[tuple[bytes, bytes, bytes]], refused: Iterable[bytes] = ()) -> None:
        """Each is a key, a sketch and a packed vector. One whose note was deleted meanwhile is not kept."""
        with Transaction(self.db):
            owned = [(row, owners) for row in vectors if (owners := self._owners(row[0]))]
            self._for_each("REPLACE INTO vectors VALUES (?, ?, ?)", [row for row, _ in owned])
            self.set_state([number for key in refused for number in self._owners(key)], REFUSED)
            self._settle({number for _, owners in owned for number in owners})

    def _owners(self, key: bytes) -> list[int]:
        return [number for (number,) in self._rows("SELECT note FROM pieces WHERE key = ?", (key,))]

    def _settle(self, numbers: Sequence[int] | set[int]) -> None:
        among = number_list(numbers)
        self._rows(
            f"UPDATE notes SET state = {DONE} WHERE id IN ({among}) AND NOT EXISTS (SELECT 1 {_LACKING} AND note = id)"
        )
        for block in {number // _BLOCK for number in numbers}:
            rows = self._rows(
                """SELECT note, start, sketch FROM pieces CROSS JOIN vectors USING (key)
                   WHERE note BETWEEN ? AND ? ORDER BY note, start""",
                (block * _BLOCK, (block + 1) * _BLOCK - 1),
            )
            notes, starts = (array("I", [row[column] for row in rows]).tobytes() for column in (0, 1))
            sketches = b"".join([row[2] for row in rows])
            self._rows("REPLACE INTO blocks VALUES (?, ?, ?, ?)", (block, notes, starts, sketches))

    def sketches(self) -> Sketches:
        rows = self._rows("SELECT notes, starts, sketches FROM blocks ORDER BY id")
        notes, starts, joined = (b"".join([row[column] for row in rows]) for column in range(3))
        return Sketches(array("I", notes), array("I", starts), joined)

    def piece(self, number: int, start: int) -> tuple[int, bytes]:
        """Where it stops, and its packed vector."""
        sql = "SELECT stop, packed FROM pieces CROSS JOIN vectors USING (key) WHERE note = ? AND start = ?"
        stop, packed = self._rows(sql, (number, start))[0]
        return stop, packed

    def sample(self, count: int) -> bytes:
        """As good as random, since keys are hashes, yet the same for the same notes."""
        return b"".join(row[0] for row in self._rows("SELECT packed FROM vectors ORDER BY key LIMIT ?", (count,)))

    def size(self) -> tuple[int, int]:
        """The notes that are wholly embedded, and the vectors."""
        sql = f"SELECT (SELECT count(*) FROM notes WHERE state = {DONE}), (SELECT count(*) FROM vectors)"
        notes, vectors = self._rows(sql)[0]
        return notes, vectors


def wording(index: sqlite3.Connection, wanted: Sequence[Piece], *, private: bool) -> dict[bytes, str]:
    """The text of each piece that the index still holds, by its key; that of a private note only with `private`.

    The index decides what is private, as another process may have moved the cache on since the pieces were listed.
    """
    from secondbrain.core.credentials.redaction import blanked

    rows = _texts(index, {piece.note for piece in wanted})
    notes = {number: (title, text) for number, _, is_private, title, text in rows if private or not is_private}
    # A whole note is searched for credentials, as a cut between two pieces may fall inside one.
    safe = {number: (blanked(title), blanked(text)) for number, (title, text) in notes.items()}
    return {
        key: pieces.worded(*safe[note], (start, stop))
        for key, note, start, stop in wanted
        if note in notes and _key(pieces.worded(*notes[note], (start, stop))) == key
    }


def _key(text: str) -> bytes:
    return bytes.fromhex(content_hash(text.encode(errors="replace"))[:32])


def _texts(index: sqlite3.Connection, numbers: Iterable[int]) -> sqlite3.Cursor:
    return index.execute(
        f"""SELECT id, {_VERSION_OF_NOTE}, private, title, text FROM notes JOIN texts USING (id)
            WHERE id IN ({number_list(numbers)}) AND +kind = {schema.NOTE}"""
    )
