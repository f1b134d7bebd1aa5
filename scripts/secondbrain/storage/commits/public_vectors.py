"""Give the index without private notes its own vectors, by copying the public ones from the whole index.

That index serves API keys that have no access to private notes.
"""

from __future__ import annotations

import os

from secondbrain.core import files
from secondbrain.core.errors import BusyError
from secondbrain.core.lock import Lock
from secondbrain.storage.index.database import to_public_index, to_whole_index
from secondbrain.storage.vectors import cache

from .coordinator import Coordinator

_WAIT_SECONDS = 2.0


def copy_public_part(store: Coordinator, model_key: str) -> None:
    """Copy the vectors of public notes for `store`.

    The copy is put in place only after the private ones are removed.
    """
    source = cache.path_for(to_whole_index(store.index.path), model_key)
    target = cache.path_for(store.index.path, model_key)
    if not os.path.exists(source):
        return
    store.read(lambda: None)
    staged = cache.path_for(store.index.path, "0" * len(model_key))
    with cache.open_cache(source, _WAIT_SECONDS) as whole:
        try:
            with Lock(f"{staged}.lock", _WAIT_SECONDS):
                if not os.path.exists(target):
                    with cache.open_cache(staged, _WAIT_SECONDS) as copy:
                        whole.db.backup(copy.db)
                        copy.follow(store.db)
                    files.replace(staged, target)
        except BusyError:
            raise BusyError("The vectors are being made ready for this key.") from None


def drop_public_parts(store: Coordinator) -> list[str]:
    """Delete the copied vectors, and return warnings.

    The next search copies them again, which is cheaper than embedding.
    """
    try:
        for path in cache.list_caches(to_public_index(store.index.path)):
            cache.discard(path)
    except OSError as error:
        return [f"Could not remove {error.filename}, which holds old vectors: {error.strerror}. Delete it."]
    return []
