"""What is noted beside the history: how far each transcript was read, and what must stay out. It holds no text.

Bookmarks only save work, and are files. The rest is one SQLite file in the home, which outlives the history's folder.
"""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from secondbrain.core import files
from secondbrain.core.config import Config
from secondbrain.core.errors import StorageError, later_format_error, storage_error
from secondbrain.core.hashing import content_hash
from secondbrain.core.lock import Lock
from secondbrain.storage.bundle.layout import STATE

NO_PART = 0  # the number under which a message is forgotten that no part may have held
_VERSION = 1
_TABLES = """
-- A `conversation` is its key. A `name`, `file` or `identity` is a hash. Times are seconds since 1970.
CREATE TABLE forgotten (conversation TEXT, part INTEGER, marks TEXT);
CREATE INDEX forgotten_of_conversation ON forgotten (conversation);
CREATE TABLE private (conversation TEXT PRIMARY KEY, since REAL) WITHOUT ROWID;

-- Where each message was first read, so that a fork's copy is known. `unlisted` parts are older than this table.
CREATE TABLE said (identity TEXT PRIMARY KEY, conversation TEXT, is_private INTEGER) WITHOUT ROWID;
CREATE TABLE unlisted (created TEXT, path TEXT, PRIMARY KEY (created, path)) WITHOUT ROWID;

-- The notes that agents used, the private notes that the history was checked against, and what deleted notes said.
CREATE TABLE uses (name TEXT, conversation TEXT, mark TEXT, PRIMARY KEY (name, conversation, mark)) WITHOUT ROWID;
CREATE TABLE checked (bundle TEXT, hash TEXT, PRIMARY KEY (bundle, hash)) WITHOUT ROWID;
CREATE TABLE deleted (at REAL, statements TEXT);

-- When a history of version 0.1.0 was taken over, and its parts that tell what a note said that was private by then.
CREATE TABLE taken_over (at REAL);
CREATE TABLE unoffered (path TEXT PRIMARY KEY) WITHOUT ROWID;

-- When capture was off: each change of the setting, how long the transcripts then were, and what hooks saw.
CREATE TABLE switches (id INTEGER PRIMARY KEY, at REAL, setting TEXT);
CREATE TABLE extents (file TEXT, switch INTEGER, extent INTEGER, PRIMARY KEY (file, switch)) WITHOUT ROWID;
CREATE TABLE unheard (name TEXT, start INTEGER, stop INTEGER);
CREATE INDEX unheard_of_name ON unheard (name);

-- The transcripts that `history index` has read to their end.
CREATE TABLE finished (file TEXT PRIMARY KEY, state TEXT) WITHOUT ROWID;
"""


class Bookmark(NamedTuple):
    """It only saves work. If the transcript or the notes are not as it says, reading starts again from the top."""

    offset: int = 0
    private: bool = False  # the conversation is, by there
    transcript: str = ""
    notes: str = ""
    leaf: str | None = None  # the last record before there that names its parent; None in one from version 0.1.0


def short_hash(*facts: object) -> str:
    return content_hash(ascii(facts).encode())[:16]


@contextmanager
def index_as_last_seen(path: str) -> Iterator[sqlite3.Connection]:
    """Open an index with no refresh. Raises sqlite3.Error if there is none."""
    uri = "file:" + path.replace("%", "%25").replace("?", "%3f").replace("#", "%23").replace(os.sep, "/")
    with closing(sqlite3.connect(f"{uri}?mode=rw", uri=True)) as db:
        yield db


class CaptureState:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._bookmarks = os.path.join(config.home, "bookmarks")
        self.path = os.path.join(config.home, "ledger", "ledger.db")
        self._db: sqlite3.Connection | None = None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held from reading a bookmark to saving it, and all through a forgetting. Changes are saved at the end."""
        try:
            self._config.make_home()
            with Lock(os.path.join(self._config.home, "history.lock"), self._config.lock_timeout):
                try:
                    yield
                    self.save()
                finally:
                    self.close()
        except OSError as error:
            raise storage_error(error, f"write {error.filename or self._config.home}") from error

    @property
    def exists(self) -> bool:
        """Whether it can be read without the lock, which making it needs."""
        return os.path.exists(self.path) and os.path.getsize(self.path) > 0

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def run(self, sql: str, *values: object) -> list[Any]:
        """Run a statement and return its rows. A change needs the lock."""
        with self._connected() as db:
            return db.execute(sql, values).fetchall()

    def run_each(self, sql: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._connected() as db:
            db.executemany(sql, rows)

    def save(self) -> None:
        if self._db:
            with self._connected() as db:
                db.commit()

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        """An error from SQLite must not be taken for damage to an index, which is rebuilt without a word."""
        try:
            self._db = self._db or self._open()
            yield self._db
        except sqlite3.Error as error:
            raise StorageError(
                f"{self.path} cannot be used: {error}. Free some space or check its permissions. If it is damaged, "
                "delete it; what was forgotten or left out of the history may then return."
            ) from error

    def _open(self) -> sqlite3.Connection:
        if not os.path.exists(self.path):
            files.make_private_folder(os.path.dirname(self.path))
            os.close(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600))
        db = sqlite3.connect(self.path, timeout=self._config.lock_timeout)
        try:
            db.execute("PRAGMA secure_delete = ON")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > _VERSION:
                raise later_format_error(self.path)
            if not version:
                db.executescript(f"BEGIN IMMEDIATE; {_TABLES}; PRAGMA user_version = {_VERSION};")
                self._take_over(db)
                db.commit()
        except BaseException:
            db.close()
            raise
        return db

    def _take_over(self, db: sqlite3.Connection) -> None:
        """Start from the history that is there. Version 0.1.0 noted what was forgotten in files inside it."""
        history = self._config.history
        folder = os.path.join(history.bundle, STATE, "forgotten")
        for key in os.listdir(folder) if os.path.isdir(folder) else ():
            if "." not in key:  # not a draft
                parts = _forgotten_in(os.path.join(folder, key))
                db.executemany("INSERT INTO forgotten VALUES (?, ?, ?)", ((key, *part) for part in parts.items()))
                if NO_PART in parts:  # its private turns
                    db.execute("INSERT INTO private VALUES (?, 0)", (key,))
        try:
            with index_as_last_seen(history.db) as index:
                rows = index.execute("SELECT created, path FROM notes").fetchall()
        except sqlite3.Error:
            rows = []
        db.executemany("INSERT OR IGNORE INTO unlisted VALUES (?, ?)", rows)
        if os.path.isdir(history.bundle) and any(name[:4].isdigit() for name in os.listdir(history.bundle)):
            db.execute("INSERT INTO taken_over VALUES (?)", (time.time(),))

    def bookmark(self, key: str) -> Bookmark:
        try:
            with open(os.path.join(self._bookmarks, key), "rb") as file:
                saved = Bookmark(**json.load(file))
        except (OSError, ValueError, TypeError, RecursionError):
            return Bookmark()
        is_sound = type(saved.offset) is int and 0 < saved.offset < 2**53 and isinstance(saved.leaf, str | None)
        return saved if is_sound else Bookmark()

    def save_bookmark(self, key: str, bookmark: Bookmark) -> None:
        files.make_private_folder(self._bookmarks)
        with open(os.path.join(self._bookmarks, key), "w", encoding="ascii") as file:
            json.dump(bookmark._asdict(), file)

    def forgotten(self, key: str) -> dict[int, list[str]]:
        """The marks of a conversation's forgotten messages, by the number of the part that held them."""
        parts: dict[int, list[str]] = {}
        for number, marks in self.run("SELECT part, marks FROM forgotten WHERE conversation = ?", key):
            parts.setdefault(number, []).extend(marks.split())
        return parts

    def add_forgotten(self, key: str, number: int, marks: Iterable[str]) -> None:
        """Safe to repeat."""
        row = key, number, " ".join(marks)
        self.run("DELETE FROM forgotten WHERE conversation = ? AND part = ? AND marks = ?", *row)
        self.run("INSERT INTO forgotten VALUES (?, ?, ?)", *row)

    def private_since(self, key: str) -> float | None:
        """The time from which a conversation has had private text in it."""
        return next((since for (since,) in self.run("SELECT since FROM private WHERE conversation = ?", key)), None)

    def mark_private(self, key: str, since: float) -> None:
        known = self.private_since(key)
        if known is None or since < known:
            self.run("INSERT OR REPLACE INTO private VALUES (?, ?)", key, since)


def _forgotten_in(path: str) -> dict[int, str]:
    try:
        with open(path, "rb") as file:
            return {int(number): " ".join(marks.split()) for number, marks in json.load(file).items()}
    except (ValueError, AttributeError):
        raise StorageError(
            f"{path} is damaged. Delete it, and what was forgotten of that conversation may return."
        ) from None
