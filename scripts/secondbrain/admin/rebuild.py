"""An index for a restored Bundle. It has no receipt, so the Bundle may still be moved."""

from __future__ import annotations

import os

from secondbrain.core.errors import NotFoundError, StorageError
from secondbrain.storage.commits.coordinator import Coordinator

from . import overview
from .results import Reindexed


def rebuild(store: Coordinator) -> Reindexed:
    def unpair() -> Reindexed:
        if store.index.in_memory:
            raise StorageError(f"The index {store.index.path} cannot be written. Check its folder, or name another.")
        store.db.execute("DELETE FROM receipt")
        return overview.reindexed(store)

    if not os.path.isdir(store.bundle.root):
        raise NotFoundError(f"There is no folder {store.bundle.root}. Check the path.")
    report = store.reindex(unpair, full=True)
    return report._replace(warnings=[*store.warnings, *report.warnings])
