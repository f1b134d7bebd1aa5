"""Find what a user of Cline took back.

To rewind, Cline starts a new session with copies of the messages that are kept, and leaves the old session as it was.
The new one need not name the old, but it inherits its first message, or at least its first checkpoint.
"""

from __future__ import annotations

import os
from collections.abc import Hashable
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from secondbrain.core.files import read_or_empty

from .formats import Record, get_object_at, get_text_at, list_json_objects, parse_json_object
from .transcripts import JsonTranscript, Transcript

_SUFFIX = ".messages.json"


class _Session(NamedTuple):
    """The outline of a session. Times are seconds since 1970."""

    path: str
    ids: list[str]  # of its messages
    origins: dict[Hashable, float]  # its first message and first checkpoint, each with its time
    started: float
    last_used: float
    is_fork: bool  # the user asked for a copy, so the session that it came from stands


class ClineRewinds:
    """Compares sessions of a common origin. Each file is read at most once, and only if it is recent enough."""

    def __init__(self) -> None:
        self._unread: dict[str, list[tuple[float, str]]] = {}  # by folder of sessions: each file, the latest last
        self._by_origin: dict[Hashable, list[_Session]] = {}

    def find_cuts(self, transcript: JsonTranscript) -> dict[str, int]:
        """Return the rewound sessions among this one and its relatives, by path, each with the offset of its cut."""
        folder, name = os.path.split(transcript.path)
        if name != os.path.basename(folder) + _SUFFIX:
            return {}
        own, sessions = _outline(transcript.path, transcript.messages), os.path.dirname(folder)
        if own is None:
            return {}
        since = min(own.origins.values())
        if since >= own.started and os.path.getmtime(sessions) < own.last_used:  # it has no source and no successor
            return {}
        self._read_since(sessions, since)
        family = {other.path: other for origin in own.origins for other in self._by_origin.get(origin, ())}
        return _find_cuts(sorted((family | {own.path: own}).values(), key=lambda session: session.started))

    def _read_since(self, sessions: str, since: float) -> None:
        if sessions not in self._unread:
            self._unread[sessions] = _list_by_age(sessions)
        unread = self._unread[sessions]
        while unread and unread[-1][0] >= since - 2:  # some disks round a file's time to two seconds
            path = unread.pop()[1]
            if session := _outline(path, _read_messages(path)):
                for origin in session.origins:
                    self._by_origin.setdefault(origin, []).append(session)


def open_session(path: str) -> Transcript:
    """Open a session's transcript. It has no messages if the file is gone or damaged."""
    return JsonTranscript(path, {"messages": _read_messages(path)})


def _read_messages(path: str) -> list[Record]:
    return list_json_objects((parse_json_object(read_or_empty(path)) or {}).get("messages"))


def _list_by_age(sessions: str) -> list[tuple[float, str]]:
    found = []
    for name in os.listdir(sessions):
        path = os.path.join(sessions, name, name + _SUFFIX)
        with suppress(OSError):
            found.append((os.path.getmtime(path), path))
    return sorted(found)


def _get_seconds(record: Record, key: str) -> float:
    milliseconds = record.get(key)
    return milliseconds / 1000 if isinstance(milliseconds, int) and 0 < milliseconds < 10**13 else 0.0


def _outline(path: str, messages: list[Record]) -> _Session | None:
    """Outline a session from its messages and its manifest. Returns None if they lack ids or times."""
    manifest = parse_json_object(read_or_empty(path.removesuffix(_SUFFIX) + ".json")) or {}
    ids = [get_text_at(message, "id") for message in messages]
    times = [seconds for message in messages if (seconds := _get_seconds(message, "ts"))]
    try:
        started = datetime.fromisoformat(get_text_at(manifest, "started_at").replace("Z", "+00:00")).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
    if not (times and all(ids)):
        return None
    origins: dict[Hashable, float] = {ids[0]: times[0]}
    for checkpoint in list_json_objects(get_object_at(manifest, "metadata", "checkpoint").get("history"))[:1]:
        if created := _get_seconds(checkpoint, "createdAt"):
            origins[get_text_at(checkpoint, "ref"), created] = created
    fork = get_object_at(manifest, "metadata", "fork")  # editing a message makes one too, from before that message
    return _Session(path, ids, origins, started, max(times), bool(fork) and "beforeRunCount" not in fork)


def _count_shared(first: _Session, second: _Session) -> int:
    return sum(takewhile(bool, map(str.__eq__, first.ids, second.ids)))


def _find_cuts(family: list[_Session]) -> dict[str, int]:
    """Cut each replaced session after the last message that a standing one has. `family` is in order of starting.

    A session replaces the one that it shares most with, unless that was used again or could be either of two.
    """
    replaced = set()
    for position, session in enumerate(family):
        shared = [(_count_shared(session, other), other) for other in family[:position]]
        most = max((count for count, _ in shared), default=0)
        sources = [other for count, other in shared if count == most and other.path not in replaced]
        if len(sources) == 1 and not session.is_fork and sources[0].last_used < session.started:
            replaced.add(sources[0].path)
    standing = [session for session in family if session.path not in replaced]
    kept = ((old, max(_count_shared(old, new) for new in standing)) for old in family if old.path in replaced)
    return {old.path: count for old, count in kept if count < len(old.ids)}
