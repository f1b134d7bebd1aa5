"""OpenCode's conversations, which share one SQLite file. It is opened read-only."""

from __future__ import annotations

import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from .formats import CALL, RESULT, Entry, Record, entries_of, instant, object_at, text_at
from .transcripts import Transcript, parsed


@contextmanager
def _opened(path: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            db.execute("BEGIN")  # one state of the store, though OpenCode goes on writing
            yield db
    except sqlite3.Error as error:  # not to be taken for damage to our own index
        raise ValueError(str(error)) from error


def _object(data: object) -> Record:
    return (parsed(data) if isinstance(data, (str, bytes)) else None) or {}


def _sessions(db: sqlite3.Connection, only: str = "") -> dict[str, Record]:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'session'").fetchone():
        return {}
    rows = db.execute("SELECT * FROM session WHERE ? IN ('', id)", (only,))
    records = [dict(zip((column[0] for column in rows.description), row, strict=True)) for row in rows]
    return {record["id"]: record for record in records}


class Session(Transcript):
    """An offset is the row number up to which every message has been read."""

    def entries(self, offset: int) -> Iterator[Entry]:
        with _opened(self.path) as db:
            if _sessions(db, self.conversation).get(self.conversation, {}).get("parent_id"):
                return
            for reached, record in _messages(db, self.conversation, offset):
                for entry in (*entries_of(record), *_helper_entries(db, record)):
                    yield entry._replace(span=(offset, reached))
                offset = reached

    def fingerprint(self, offset: int) -> str:
        with _opened(self.path) as db:
            return str(db.execute("SELECT id FROM message WHERE rowid = ?", (offset,)).fetchone())


def _messages(db: sqlite3.Connection, session: str, after: int) -> Iterator[tuple[int, Record]]:
    """Each message with its parts, as `opencode export` prints it, after the offset that is then reached.

    They come in the order of time, which need not be that of the rows.
    """
    sql = "SELECT rowid, id, data FROM message WHERE session_id = ? AND rowid > ? ORDER BY rowid"
    infos = [(row, _object(data) | {"id": key}) for row, key, data in db.execute(sql, (session, after))]
    rows, read = deque(row for row, _ in infos), set()
    for row, info in sorted(infos, key=lambda pair: instant(object_at(pair[1], "time").get("created"))):
        read.add(row)
        while rows and rows[0] in read:
            after = rows.popleft()
        parts = db.execute("SELECT data FROM part WHERE message_id = ? ORDER BY rowid", (info["id"],))
        yield after, {"info": info, "parts": [_object(data) for (data,) in parts]}


def _helper_entries(db: sqlite3.Connection, record: Record) -> Iterator[Entry]:
    """A subagent works in a session of its own. What that touched, the turn touched."""
    for part in record["parts"]:
        if helper := text_at(object_at(part, "state", "metadata"), "sessionId"):
            for _, message in _messages(db, helper, 0):
                yield from (entry for entry in entries_of(message) if entry.kind in (CALL, RESULT))


def sessions_in(path: str) -> list[Transcript]:
    found: list[Transcript] = []
    with _opened(path) as db:
        known = _sessions(db)
        for name, _, data in db.execute("SELECT session_id, max(rowid), data FROM message GROUP BY session_id"):
            folder = text_at(known.get(name, {}), "directory") or text_at(object_at(_object(data), "path"), "cwd")
            found.append(Session(path, str(name), folder))
    return found
