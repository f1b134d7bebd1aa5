"""Which files were deleted for good since the last sync. Only hashes of their paths, ids and bytes are kept."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from secondbrain.core import files
from secondbrain.core.hashing import content_hash

from .state import State


def mark_of(path: str) -> str:
    return content_hash(os.fsencode(path))


def ids_in(data: bytes) -> list[bytes]:
    """Find a note's id without parsing it. A line of its text may look like one too."""
    return re.findall(rb"""(?m)^sb_id: *["']?([^\s"']+)""", data) if b"sb_id:" in data else []


def marks_of_content(data: bytes) -> set[str]:
    """Marks by which a file is known under any name: its bytes, and its id if it is a note with one."""
    return {content_hash(b"\0" + part) for part in (data, *ids_in(data)[:1])} if data.strip() else set()


def marks(state: State) -> set[str]:
    try:
        with open(state.purged, "rb") as file:
            return set(file.read().decode("ascii", "ignore").split())
    except FileNotFoundError:
        return set()


def add(state: State, paths: Iterable[str], contents: Iterable[bytes]) -> None:
    if os.path.exists(state.last_sync):
        _save(state, marks(state).union(map(mark_of, paths), *map(marks_of_content, contents)))


def forget(state: State, sent: set[str]) -> None:
    _save(state, marks(state) - sent)


def _save(state: State, kept: set[str]) -> None:
    if kept:
        files.write_private(state.purged, "\n".join(sorted(kept)).encode())
    else:
        files.remove(state.purged)
