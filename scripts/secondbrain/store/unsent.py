"""Which files were deleted for good since the last sync. Only hashes of their paths are kept."""

from __future__ import annotations

import os
from collections.abc import Iterable

from .. import files
from ..digest import content_hash
from .state import State


def mark_of(path: str) -> str:
    return content_hash(os.fsencode(path))


def marks(state: State) -> set[str]:
    try:
        with open(state.purged, "rb") as file:
            return set(file.read().decode("ascii", "ignore").split())
    except FileNotFoundError:
        return set()


def add(state: State, paths: Iterable[str]) -> None:
    if os.path.exists(state.last_sync):
        _save(state, marks(state) | set(map(mark_of, paths)))


def forget(state: State, sent: set[str]) -> None:
    _save(state, marks(state) - sent)


def _save(state: State, kept: set[str]) -> None:
    if kept:
        files.write_private(state.purged, "\n".join(sorted(kept)).encode())
    else:
        files.remove(state.purged)
