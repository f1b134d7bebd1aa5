"""A server's key without private notes has an index of its own. Its vectors begin as a copy of the owner's."""

from __future__ import annotations

import os

from secondbrain.core import files
from secondbrain.core.errors import BusyError
from secondbrain.core.lock import Lock
from secondbrain.storage.index.database import public_index, whole_index
from secondbrain.storage.vectors import cache as caches

from .coordinator import Coordinator

_WAIT = 2.0


def copy_public_part(store: Coordinator, model_key: str) -> None:
    """The copy takes its place only once the private notes are out of it."""
    source, target = (caches.path_for(index, model_key) for index in (whole_index(store.index.path), store.index.path))
    if not os.path.exists(source):
        return
    store.read(lambda: None)
    staged = caches.path_for(store.index.path, "0" * len(model_key))
    with caches.opened(source, _WAIT) as whole:
        try:
            with Lock(f"{staged}.lock", _WAIT):
                if not os.path.exists(target):
                    with caches.opened(staged, _WAIT) as copy:
                        whole.db.backup(copy.db)
                        copy.follow(store.db)
                    files.replace(staged, target)
        except BusyError:
            raise BusyError("The vectors are being made ready for this key.") from None


def drop_public_parts(store: Coordinator) -> list[str]:
    """The next search copies them again, which is cheaper than embedding twice. Returns warnings."""
    try:
        for path in caches.paths_beside(public_index(store.index.path)):
            caches.discard(path)
    except OSError as error:
        return [f"Could not remove {error.filename}, which holds old vectors: {error.strerror}. Delete it."]
    return []
