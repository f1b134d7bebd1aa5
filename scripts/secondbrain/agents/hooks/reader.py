"""Read a Bundle without making a prompt wait for its index."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from sqlite3 import Connection
from typing import TYPE_CHECKING

from secondbrain.core.config import Config
from secondbrain.core.errors import BrainError, BusyError
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.storage.commits.sweeper import sweep_in_background
from secondbrain.storage.mounts import MountName, Mounts

from .masking import mask_credentials

if TYPE_CHECKING:
    from secondbrain.search.semantic.query import SemanticQuery
    from secondbrain.search.semantic.scorer import SimilarityScorer

_FILES_AT_ONCE = 300  # about a tenth of a second's indexing
_TRIES = 3


class RecalledPassage(NamedTuple):
    """One cited passage. `key` is recorded so that it is not offered again; with none it may be."""

    path: str
    key: str
    text: str


Choose = Callable[[Connection, "SimilarityScorer | None"], list[RecalledPassage]]


class _BacklogError(Exception):
    """More has changed than a prompt can wait for."""


def _refuse_backlog(done: int, total: int) -> None:
    if total > _FILES_AT_ONCE:
        raise _BacklogError


class NonBlockingReader:
    def __init__(self, config: Config, mount: MountName = "notes") -> None:
        self._store = Mounts(config, _refuse_backlog).open(mount)
        self.is_behind = False  # so the latest `offers` could give nothing

    def offers(self, choose: Choose, asker: SemanticQuery | None = None) -> list[RecalledPassage]:
        """Nothing comes from an index that is behind: a note in it may since have been replaced or made private."""
        store = self._store
        if not os.path.isdir(store.bundle.root):
            return []
        self.is_behind = False

        def chosen(meaning: SimilarityScorer | None) -> list[RecalledPassage]:
            offers = choose(store.db, meaning)
            return [offer._replace(text=mask_credentials(store.db, offer.path, offer.text)) for offer in offers]

        def read(meaning: SimilarityScorer | None) -> list[RecalledPassage]:
            return store.read_quickly(lambda: chosen(meaning), shows=lambda offers: [offer.path for offer in offers])

        try:
            for _ in range(_TRIES):
                found = asker.answer(store, read) if asker else read(None)
                if not store.is_stale:
                    sweep_in_background(store)
                    return found
                time.sleep(0.05)
            self.is_behind = True
        except _BacklogError:
            self.is_behind = True
            self.index_in_background()
        except BrainError as error:  # one Bundle's trouble does not silence the other
            self.is_behind = isinstance(error, BusyError)
            print(f"second-brain: {error}", file=sys.stderr)
        finally:
            store.index.close()
        return []

    def index_in_background(self) -> None:
        from secondbrain.core.background import start_detached

        store = self._store
        if store.index.in_memory or not os.path.isdir(store.bundle.root):
            return
        start_detached("secondbrain", ["--bundle", store.bundle.root, "--db", store.index.path, "reindex"])
