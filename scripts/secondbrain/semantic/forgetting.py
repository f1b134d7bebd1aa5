"""Take a note's vectors away with the note."""

from __future__ import annotations

from ..advice import advise
from ..errors import StorageError
from ..store.coordinator import Coordinator
from . import cache as caches
from .public import drop_public_parts


def forget_removed(store: Coordinator) -> list[str]:
    """For after a hard delete, whether or not an endpoint is still set. Returns warnings, as the delete stands."""
    warnings = drop_public_parts(store)
    for path in caches.paths_beside(store.index.path):
        try:
            with caches.opened(path, store.config.lock_timeout) as cache:
                store.read(lambda: None)
                cache.follow(store.db)
                cache.leave_no_trace()
        except caches.DamagedError as error:
            warnings.append(str(error))
        except StorageError as error:
            warnings.append(f"The note is deleted, but perhaps not its vectors. {error} Then run: {advise('embed')}")
    return warnings
