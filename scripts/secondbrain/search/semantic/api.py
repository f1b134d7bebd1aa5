"""The methods of `Brain` for embedding notes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from secondbrain.notes.base import BaseApi

if TYPE_CHECKING:
    from .results import Embedded


class SemanticApi(BaseApi):
    """Embed notes, so that search can find them by meaning."""

    def embed(self, *, full: bool = False, dry_run: bool = False) -> Embedded:
        """Send new and changed passages to the embedding endpoint, so that search finds them by meaning too."""
        from secondbrain.storage.mounts import Mounts

        from .embedding import embed

        store, config = self._store, self._config
        if not dry_run:
            self._scrub_history()
        history = Mounts(config, self._progress).open("history")
        stores = [store] if store.bundle.root == history.bundle.root else [store, history]
        try:
            return embed(stores, self._progress, full=full, dry_run=dry_run)
        finally:
            history.index.close()
