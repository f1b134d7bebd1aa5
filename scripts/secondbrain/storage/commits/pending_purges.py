"""Remember the files that were hard-deleted since the last sync.

Only "marks" are stored: hashes of the files' paths, ids and bytes.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from secondbrain.core import files
from secondbrain.core.hashing import content_hash

from .state import State


def make_path_mark(path: str) -> str:
    """Return the mark of a path."""
    return content_hash(os.fsencode(path))


def find_ids(data: bytes) -> list[bytes]:
    """Find a note's id without parsing the note. The result may include lines of its text that look like an id."""
    return re.findall(rb"""(?m)^sb_id: *["']?([^\s"']+)""", data) if b"sb_id:" in data else []


def make_content_marks(data: bytes) -> set[str]:
    """Return the marks that identify a file under any name: of its bytes, and of its id if it has one."""
    return {content_hash(b"\0" + part) for part in (data, *find_ids(data)[:1])} if data.strip() else set()


def read_marks(state: State) -> set[str]:
    """Read the stored marks."""
    try:
        with open(state.purged, "rb") as file:
            return set(file.read().decode("ascii", "ignore").split())
    except FileNotFoundError:
        return set()


def add(state: State, paths: Iterable[str], contents: Iterable[bytes]) -> None:
    """Remember these paths and contents as hard-deleted, if this Bundle has ever synced."""
    if os.path.exists(state.last_sync):
        _save(state, read_marks(state).union(map(make_path_mark, paths), *map(make_content_marks, contents)))


def forget(state: State, sent: set[str]) -> None:
    """Drop the marks of the hard deletes that a sync has sent."""
    _save(state, read_marks(state) - sent)


def _save(state: State, kept: set[str]) -> None:
    if kept:
        files.write_private(state.purged, "\n".join(sorted(kept)).encode())
    else:
        files.remove(state.purged)
