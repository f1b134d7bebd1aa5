"""The methods of `Brain` for finding notes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from secondbrain.core.errors import InvalidError
from secondbrain.core.query import ANY_AFFECT, Query, check_range, query_of
from secondbrain.core.records import Context, Hit, Page
from secondbrain.notes.base import BaseApi, Listing

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from secondbrain.core.keyword_types import Filters

    from .semantic.scorer import SimilarityScorer


class SearchApi(BaseApi):
    def search(
        self, text: str | Query, *, min_score: float = 0.0, fresh: bool = False, **filters: Unpack[Filters]
    ) -> Page[Hit]:
        """The notes that best answer `text`. `fresh` does nothing, as every call sees every edit."""
        from .engine import search

        check_range("min_score", min_score, 0, 1)
        query = query_of(filters, text)
        return self._ask(lambda meaning: search(self._store.db, query, min_score, meaning), query)

    def context(
        self,
        text: str | Query,
        *,
        max_chars: int = 6000,
        min_score: float = 0.0,
        fresh: bool = False,
        **filters: Unpack[Filters],
    ) -> Context:
        """The best passages for `text` and their linked neighbours, cited by path, in at most `max_chars`."""
        from .context import context

        check_range("max_chars", max_chars, 1, 10**9)
        check_range("min_score", min_score, 0, 1)
        query = query_of(filters, text)
        return self._ask(lambda meaning: context(self._store.db, query, max_chars, min_score, meaning), query)

    def recall(self, text: str = "", **filters: Unpack[Filters]) -> Page[Hit]:
        """What held at the time `as_of`: the best answers to `text`, or with none all notes, the latest first."""
        return self._recall(query_of(filters, text))

    def recall_subject(self, subject: str, text: str = "", **filters: Any) -> Page[Hit]:
        """The notes about a person, private ones too."""
        if not subject.strip():
            raise InvalidError("No one was named. Give the subject, as it was given to --subject.")
        return self._recall(query_of(filters | {"subject": subject.strip().strip("[]"), "private": True}, text))

    def recall_affect(self, text: str = "", **filters: Unpack[Filters]) -> Page[Hit]:
        """The notes that say how something felt, private ones too."""
        return self._recall(
            query_of({**filters, "emotion": filters.get("emotion") or ANY_AFFECT, "private": True}, text)
        )

    def _recall(self, query: Query) -> Page[Hit]:
        from secondbrain.storage.index.select import listing

        from .engine import search

        store = self._store
        if query.text.strip():
            return self._ask(lambda meaning: search(store.db, query, meaning=meaning), query)
        return self._page(lambda: listing(store.db, query, "created", deleted=False), query)

    def _ask(self, find: Callable[[SimilarityScorer | None], Listing], query: Query) -> Listing:
        """A page of answers: by meaning too, if an embedding endpoint is set."""

        def page(meaning: SimilarityScorer | None) -> Listing:
            return self._page(lambda: find(meaning), query)

        if self._config.source("embedding_url") == "default":
            return page(None)
        from .semantic.query import SemanticQuery

        asker = SemanticQuery(self._config, query.text, private=query.private)
        found = asker.answer(self._store, page)
        found.warnings.extend(asker.warnings)
        return found
