"""Finding and reading notes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from secondbrain.core.errors import InvalidError
from secondbrain.core.query import Query, check_range, query_of
from secondbrain.core.records import Context, Count, Hit, Note, Page

from .asking import Asking

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from secondbrain.core.keyword_types import Filters


class Reading(Asking):
    def show(self, ref: str, *, section: str | None = None, offset: int = 0, max_chars: int | None = None) -> Note:
        """Read a note by its id, a unique start of its id, its path, its title or an alias."""
        from secondbrain.notes.view import show

        store = self._store
        return self._report(store.read(lambda: show(store, ref, section, offset, max_chars)))

    def search(
        self, text: str | Query, *, min_score: float = 0.0, fresh: bool = False, **filters: Unpack[Filters]
    ) -> Page[Hit]:
        """The notes that best answer `text`. `fresh` does nothing, as every call sees every edit."""
        from secondbrain.search.engine import search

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
        from secondbrain.search.context import context

        check_range("max_chars", max_chars, 1, 10**9)
        check_range("min_score", min_score, 0, 1)
        query = query_of(filters, text)
        return self._ask(lambda meaning: context(self._store.db, query, max_chars, min_score, meaning), query)

    def list(self, *, sort: str = "updated", deleted: bool = False, **filters: Unpack[Filters]) -> Page[Hit]:
        """Notes by `updated` or `created`, the latest first, or by `title`. With `deleted`, those in the trash."""
        from secondbrain.storage.index import select

        if sort not in select.SORTS:
            raise InvalidError(f'There is no sort "{sort}". Choose from {", ".join(select.SORTS)}.')
        query = query_of(filters)
        return self._page(lambda: select.listing(self._store.db, query, sort, deleted=deleted), query)

    def collections(self, **filters: Unpack[Filters]) -> Page[Count]:
        """The folders that hold notes, the fullest first."""
        from secondbrain.storage.index import counts

        query = query_of(filters)
        return self._page(lambda: counts.collections(self._store.db, query), query)

    def tags(self, **filters: Unpack[Filters]) -> Page[Count]:
        """The tags in use, the commonest first."""
        from secondbrain.storage.index import counts

        query = query_of(filters)
        return self._page(lambda: counts.tags(self._store.db, query), query)
