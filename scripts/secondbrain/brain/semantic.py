"""Search by meaning."""

from __future__ import annotations

from typing import TYPE_CHECKING

from secondbrain.notes.base import Base

if TYPE_CHECKING:
    from secondbrain.reports import Embedded


class Semantic(Base):
    def embed(self, *, full: bool = False, dry_run: bool = False) -> Embedded:
        """Send new and changed passages to the embedding endpoint, so that search finds them by meaning too."""
        from secondbrain.agents.history.scrubbing import scrub_private
        from secondbrain.search.semantic.embedding import embed
        from secondbrain.storage.commits.coordinator import Coordinator

        store, config = self._store, self._config
        if not dry_run:
            scrub_private(config, refresh=True)
        history = Coordinator(config, self._progress, config.history)
        stores = [store] if store.bundle.root == history.bundle.root else [store, history]
        try:
            return embed(stores, self._progress, full=full, dry_run=dry_run)
        finally:
            history.index.close()
