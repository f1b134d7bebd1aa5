"""Open the index, check its receipt, and start it afresh when it cannot be used."""

from __future__ import annotations

import os
import sqlite3
import stat
from typing import Any

from secondbrain.core import files
from secondbrain.core.config import Location
from secondbrain.core.errors import RefusedError, StorageError
from secondbrain.core.lock import Lock
from secondbrain.core.paths import fold

from . import schema

PUBLIC_INDEX = ".public.db"
_SQLITE_HEADER = b"SQLite format 3\0"
_PASSING = ("locked", "busy", "disk is full", "readonly", "unable to open", "disk I/O", "locking protocol")


def is_damage(error: Exception) -> bool:
    """Whether a new index would mend this, as opposed to a full disk, a lock or a fault in our own code."""
    if isinstance(error, sqlite3.OperationalError):
        return not any(cause in str(error) for cause in _PASSING)
    return type(error) in (sqlite3.DatabaseError, sqlite3.IntegrityError)


def public_index(path: str) -> str:
    """Where the index without private notes lies, given the whole one."""
    return path.removesuffix(".db") + PUBLIC_INDEX


def whole_index(path: str) -> str:
    """The other way round. A whole index is given back as it is."""
    if not path.endswith(PUBLIC_INDEX):
        return path
    stem = path.removesuffix(PUBLIC_INDEX)
    return stem if os.path.isfile(stem) else f"{stem}.db"


def paired_bundle(path: str) -> str | None:
    """The Bundle that the index at `path` names in its receipt."""
    if not os.path.isfile(path):
        return None
    db = None
    try:
        db = sqlite3.connect(path)
        return bundle_named_in(db)
    except sqlite3.DatabaseError:
        return None
    finally:
        if db:
            db.close()


def bundle_named_in(db: sqlite3.Connection) -> str | None:
    row = db.execute("SELECT value FROM receipt WHERE key = 'bundle'").fetchone()
    return os.fsdecode(row[0]) if row and isinstance(row[0], bytes) else None


def _connect(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)
    db.create_function("fold", 1, fold, deterministic=True)
    return db


class Transaction:
    """Commits at the end of a `with` block, or rolls back if it raises."""

    def __init__(self, db: sqlite3.Connection, mode: str = "IMMEDIATE") -> None:
        self._db = db
        self._mode = mode

    def __enter__(self) -> None:
        self._db.execute(f"BEGIN {self._mode}")

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if not error_type:
                self._db.commit()
        finally:
            self._db.rollback()  # a commit that fails may leave the transaction open


class Index:
    def __init__(self, location: Location) -> None:
        self.path = location.db
        self._location = location
        self._db: sqlite3.Connection | None = None
        self._identity: tuple[int, int] | None = None
        self._written: tuple[int, int] | None = None
        self.in_memory = False

    @property
    def db(self) -> sqlite3.Connection:
        assert self._db, "the index is used before it is opened"
        return self._db

    def lock(self, wait: float) -> Lock:
        """Whoever changes the index holds this. SQLite's own lock would not outlast replacing the file."""
        return Lock(None if self.in_memory else self.path + ".lock", wait)

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db, self._identity, self.in_memory = None, None, False

    def __del__(self) -> None:
        """`Brain(path).search(...)` is a fair way to use it, and Python 3.13 would warn of the open connection."""
        self.close()

    def _status(self) -> os.stat_result | None:
        try:
            return os.stat(self.path)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _file_identity(self) -> tuple[int, int] | None:
        return (status.st_dev, status.st_ino) if (status := self._status()) else None

    def _last_written(self) -> tuple[int, int] | None:
        return (status.st_size, status.st_mtime_ns) if (status := self._status()) else None

    def check_named(self) -> None:
        """Refuse now what `open` would, without making or mending anything."""
        if self._location.db_is_named:
            self._try_existing()
        self.close()

    def open(self, wait: float) -> None:
        """Make `db` usable. Safe to call before every operation: it notices a file that was deleted or replaced."""
        # SQLite trusts its cache over a file that was cut or overwritten. Only a checkpoint writes there otherwise.
        if self._is_current() and self._written == self._last_written():
            return
        try:
            usable = self._try_existing()
        except sqlite3.OperationalError:  # it may be being replaced just now, so only a look under the lock counts
            usable = False
        files.make_private_folder(os.path.dirname(self.path))
        os.close(os.open(self.path + ".lock", os.O_RDWR | os.O_CREAT, 0o600))  # fails now if nothing can be written
        if not usable:
            with self.lock(wait):
                self.follow_file()
        self._written = self._last_written()

    def _is_current(self) -> bool:
        return bool(self._db) and not self.in_memory and self._identity == self._file_identity()

    def follow_file(self) -> None:
        """Open the file that is at the path now, which another process may have replaced. The caller holds the lock."""
        if not self.in_memory and not self._is_current() and not self._try_existing():
            self.recreate()

    def open_in_memory(self) -> None:
        if not self.in_memory:
            self.close()
            self._db, self.in_memory = _connect(":memory:"), True
            self._create_tables()

    def _try_existing(self) -> bool:
        self.close()
        if (status := self._status()) is None:
            return False
        identity = status.st_dev, status.st_ino
        # SQLite would take a file of one byte for an empty database.
        if not stat.S_ISREG(status.st_mode) or (status.st_size == 1 and self._is_foreign()):
            raise self._not_ours()
        db = _connect(self.path)
        try:
            with Transaction(db, "DEFERRED"):  # one view, as another process may be making the tables just now
                usable = self._check(db) and identity == self._file_identity()
            db.execute("PRAGMA synchronous = NORMAL")  # a lost transaction only leaves the index behind
        except BaseException as error:
            db.close()
            if not isinstance(error, Exception) or not is_damage(error):
                raise
            if self._is_foreign():
                raise self._not_ours() from None
            return False
        if usable:
            self._db, self._identity = db, identity
        else:
            db.close()
        return usable

    def _check(self, db: sqlite3.Connection) -> bool:
        if db.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID:
            if db.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise self._not_ours()
            return False
        paired = bundle_named_in(db)
        if paired not in (None, self._location.bundle) and not self._is_same_folder(paired):
            if not self._location.db_is_named and not os.path.exists(paired):
                return False  # the home was moved, with its Bundle inside
            raise RefusedError(
                f"{self.path} is the index of {paired}, not of {self._location.bundle}. "
                "Name another file with --db, or delete this one: an index holds nothing that the notes do not."
            )
        return bool(db.execute("PRAGMA user_version").fetchone()[0] == schema.VERSION)

    def _is_same_folder(self, paired: str) -> bool:
        bundle = self._location.bundle
        return os.path.exists(paired) and os.path.exists(bundle) and os.path.samefile(paired, bundle)

    def _is_foreign(self) -> bool:
        """Whether a file that SQLite cannot vouch for may be someone else's."""
        if not self._location.db_is_named:
            return False
        with open(self.path, "rb") as file:
            header = file.read(72)
        mark = schema.APPLICATION_ID.to_bytes(4, "big")
        return not (_SQLITE_HEADER.startswith(header[:16]) and mark.startswith(header[68:]))

    def _not_ours(self) -> RefusedError:
        return RefusedError(f"{self.path} is not a second-brain index, so it was left alone. Name another with --db.")

    def recreate(self) -> None:
        """Replace the index with an empty one. The caller holds the lock."""
        in_memory = self.in_memory
        self.close()
        if in_memory:
            return self.open_in_memory()
        for suffix in ("-wal", "-shm", "-journal", ""):
            files.remove(self.path + suffix)
        os.close(os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o600))  # SQLite gives its other files the same mode
        os.chmod(self.path, 0o600)  # a reader that connected in the gap has made it first
        self._db, self._identity = _connect(self.path), self._file_identity()
        try:
            return self._create_tables()
        except BaseException:
            self.close()
            raise

    def _create_tables(self) -> None:
        # The id goes into the file itself, ahead of the log, so that even a cut file can be told to be ours.
        self.db.executescript(
            f"PRAGMA synchronous = OFF; PRAGMA application_id = {schema.APPLICATION_ID};"
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL"
        )
        try:
            self.db.executescript(f"BEGIN; {schema.TABLES} PRAGMA user_version = {schema.VERSION}; COMMIT")
        except sqlite3.OperationalError as error:
            if "fts5" not in str(error):
                raise
            raise StorageError(
                f"This Python's SQLite {sqlite3.sqlite_version} was built without FTS5, which search needs. "
                "Use a Python from python.org, Homebrew, uv or your system's packages."
            ) from None

    def receipt(self) -> dict[str, Any]:
        return dict(self.db.execute("SELECT key, value FROM receipt"))

    def record(self, **values: object) -> None:
        """Write to the receipt. The first time, this pairs the index with its Bundle."""
        values["bundle"] = os.fsencode(self._location.bundle)
        self.db.executemany("INSERT OR REPLACE INTO receipt VALUES (?, ?)", values.items())

    def scrub(self) -> None:
        """Leave no trace of removed rows in the full-text segments, the free pages or the log."""
        self.db.execute("INSERT INTO words (words) VALUES ('optimize')")
        self.db.execute("VACUUM")
        if self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise sqlite3.OperationalError("database is busy")
