"""Build an index for a restored Bundle."""

from __future__ import annotations

import os

from secondbrain.core.errors import NotFoundError, StorageError
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index.receipt import delete_receipt

from . import overview
from .results import Reindexed


def rebuild(store: Coordinator) -> Reindexed:
    """Index the Bundle from nothing, then delete the index's receipt, so that the Bundle may still be moved."""

    def unpair() -> Reindexed:
        if store.index.in_memory:
            raise StorageError(f"The index {store.index.path} cannot be written. Check its folder, or name another.")
        delete_receipt(store.db)
        return overview.report_reindex(store)

    if not os.path.isdir(store.bundle.root):
        raise NotFoundError(f"There is no folder {store.bundle.root}. Check the path.")
    report = store.reindex(unpair, full=True)
    return report._replace(warnings=[*store.warnings, *report.warnings])
