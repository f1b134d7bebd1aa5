"""What the areas that search share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from secondbrain.core.query import Query
from secondbrain.notes.base import Base, Listing

if TYPE_CHECKING:
    from secondbrain.search.semantic.scorer import Meaning


class Asking(Base):
    def _ask(self, find: Callable[[Meaning | None], Listing], query: Query) -> Listing:
        """A page of answers: by meaning too, if an embedding endpoint is set."""

        def page(meaning: Meaning | None) -> Listing:
            return self._page(lambda: find(meaning), query)

        if self._config.source("embedding_url") == "default":
            return page(None)
        from secondbrain.search.semantic.query import Asker

        asker = Asker(self._config, query.text, private=query.private)
        found = asker.answer(self._store, page)
        found.warnings.extend(asker.warnings)
        return found
