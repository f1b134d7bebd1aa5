"""OpenCode's conversations, which share one SQLite file. It is opened read-only."""

from __future__ import annotations

import re
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from .formats import CALL, RESULT, REWIND, Record, TranscriptEntry, instant, object_at, parsed, text_at
from .readers import TranscriptReader
from .transcripts import Transcript

_SUBAGENT = r'<task(?: id="|_id: ?)([\w-]{1,60})'  # in the message by which one that ran in the background reports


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
    rows = db.execute("SELECT * FROM session WHERE id = ?", (only,)) if only else db.execute("SELECT * FROM session")
    records = [dict(zip((column[0] for column in rows.description), row, strict=True)) for row in rows]
    return {record["id"]: record for record in records}


class OpenCodeSession(Transcript):
    """An offset is the row number up to which every message has been read."""

    deletes_on_rewind = True

    def entries(self, offset: int) -> Iterator[TranscriptEntry]:
        reader = TranscriptReader()
        with _opened(self.path) as db:
            if self._about(db).get("parent_id"):
                return
            for reached, record in _messages(db, self.conversation, offset):
                for entry in (*reader.entries_of(record), *_subagent_entries(db, record)):
                    yield entry._replace(span=(offset, reached))
                offset = reached
            if undone := self._undone_from(db):
                yield TranscriptEntry(REWIND, undone, host="opencode", span=(offset, offset))

    def fingerprint(self, offset: int) -> str:
        with _opened(self.path) as db:
            message = db.execute("SELECT id FROM message WHERE rowid = ?", (offset,)).fetchone()
            return f"{message}{self._undone_from(db)}"

    def extent(self) -> int:
        with _opened(self.path) as db:
            return int(db.execute("SELECT max(rowid) FROM message").fetchone()[0] or 0)

    def _about(self, db: sqlite3.Connection) -> Record:
        return _sessions(db, self.conversation).get(self.conversation, {})

    def _undone_from(self, db: sqlite3.Connection) -> str:
        """The first message that the user has undone. OpenCode deletes it, and all after it, at the next prompt."""
        return text_at(_object(self._about(db).get("revert")), "messageID")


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


def _subagent_entries(db: sqlite3.Connection, record: Record) -> Iterator[TranscriptEntry]:
    """A subagent works in a session of its own, and may start others. What they touched, the turn touched."""
    waiting = _subagents_in(record)
    seen = set(waiting)
    while waiting:
        reader = TranscriptReader()
        for _, message in _messages(db, waiting.pop(), 0):
            yield from (entry for entry in reader.entries_of(message) if entry.kind in (CALL, RESULT))
            waiting |= _subagents_in(message) - seen
            seen |= waiting


def _subagents_in(record: Record) -> set[str]:
    named = {text_at(object_at(part, "state", "metadata"), "sessionId") for part in record["parts"]}
    for part in record["parts"]:
        if part.get("synthetic"):
            named.update(re.findall(_SUBAGENT, text_at(part, "text")))
    return named - {""}


def sessions_in(path: str) -> list[Transcript]:
    found: list[Transcript] = []
    with _opened(path) as db:
        known = _sessions(db)
        starts = dict(db.execute("SELECT session_id, min(rowid) FROM message GROUP BY session_id"))
        latest = db.execute("SELECT session_id, max(rowid), data FROM message GROUP BY session_id")
        for name, _, data in sorted(latest, key=lambda row: starts[row[0]]):  # a fork after its parent
            folder = text_at(known.get(name, {}), "directory") or text_at(object_at(_object(data), "path"), "cwd")
            found.append(OpenCodeSession(path, str(name), folder))
    return found
