"""The methods of `Brain` for links and relations."""

from __future__ import annotations

from typing import TYPE_CHECKING

from secondbrain.core.query import check_range, query_of
from secondbrain.core.records import Hit, Note, Page
from secondbrain.notes.base import BaseApi

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from secondbrain.core.keyword_types import Filters
    from secondbrain.core.results import Graph
    from secondbrain.notes.results import Link


class LinksApi(BaseApi):
    """Record relations, and follow the links between notes."""

    def relate(self, source: str, target: str, *, type: str = "references", strength: float | None = None) -> Note:
        """Record a typed relation in the note `source`."""
        from .relations import plan_relate

        return self._write("relate", lambda: plan_relate(self._store, self.actor, source, target, type, strength))

    def unrelate(self, source: str, target: str, *, type: str | None = None) -> Note:
        """Remove the relations from `source` to `target`, or only that of one type."""
        from .relations import plan_unrelate

        return self._write("unrelate", lambda: plan_unrelate(self._store, self.actor, source, target, type))

    def related(self, ref: str, **filters: Unpack[Filters]) -> Page[Hit]:
        """List the links from and to a note."""
        from secondbrain.notes.view import locate
        from secondbrain.storage.index import graph

        store, query = self._store, query_of(filters)
        return self._page(lambda: graph.find_related(store.db, locate(store, ref).number, query), query)

    def traverse(self, ref: str, *, depth: int = 2, **filters: Unpack[Filters]) -> Page[Hit]:
        """List the notes within `depth` links of a note, in either direction, the nearest first."""
        from secondbrain.notes.view import locate
        from secondbrain.storage.index import graph

        check_range("depth", depth, 1, 100)
        store, query = self._store, query_of(filters)
        return self._page(lambda: graph.traverse(store.db, locate(store, ref).number, depth, query), query)

    def graph(self, ref: str | None = None, *, depth: int = 1, **filters: Unpack[Filters]) -> Graph:
        """Return at most `limit` notes and the links between them: those near `ref`, or without it the best linked."""
        from secondbrain.notes.view import locate
        from secondbrain.storage.index import network

        store, query = self._store, query_of(filters)
        check_range("depth", depth, 1, 100)
        check_range("limit", query.limit, 1, network.MAX_NODES)

        def select() -> Graph:
            if ref is None:
                return network.build_overview(store.db, query)
            return network.build_neighbourhood(store.db, locate(store, ref).number, depth, query)

        return self._report(store.read(select))

    def links(self, ref: str, **filters: Unpack[Filters]) -> Page[Link]:
        """List each link as it is written in a note, and where it leads.

        A link to a hidden note has no path or title.
        """
        from .outlinks import list_links

        query = query_of(filters)
        return self._page(lambda: list_links(self._store, ref, query), query)
