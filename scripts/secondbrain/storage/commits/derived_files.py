"""Find and scrub the files beside an index that hold note text too: vector caches, and the Bundle's other indexes."""

from __future__ import annotations

import os
from collections.abc import Iterator

from secondbrain.core.config import Config, Location
from secondbrain.core.errors import StorageError
from secondbrain.storage.index.database import Index, read_paired_bundle, to_public_index
from secondbrain.storage.vectors import cache


def scrub_vectors(index: Index, wait: float) -> list[str]:
    """Drop the titles and vectors of the notes that the index no longer has, for every model. Returns warnings."""
    warnings = []
    for path in cache.list_caches(to_public_index(index.path)):
        cache.discard(path)  # the next search copies them again, which is cheaper than embedding twice
    for path in cache.list_caches(index.path):
        try:
            with cache.open_cache(path, wait) as vectors:
                vectors.follow(index.db)
                vectors.leave_no_trace()
        except cache.DamagedError as error:
            warnings.append(str(error))
        except StorageError as error:
            warnings.append(f"The note is deleted, but perhaps not its vectors. {error}")
    return warnings


def find_other_indexes(config: Config, location: Location) -> Iterator[Location]:
    """Yield this Bundle's other indexes: the one without private notes, and any in the home."""
    paths = {to_public_index(location.db)}
    for folder in (config.home, os.path.join(config.home, "indexes")):
        if os.path.isdir(folder):
            names = [name for name in os.listdir(folder) if name.endswith(".db") and not name.endswith(".vectors.db")]
            paths.update(os.path.join(folder, name) for name in names)
    for path in sorted(paths - {location.db}):
        if read_paired_bundle(path) == location.bundle:
            yield location._replace(db=path)
