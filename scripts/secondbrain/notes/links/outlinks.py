"""Where each link in a note leads."""

from __future__ import annotations

from secondbrain.core.query import Query
from secondbrain.core.records import Page
from secondbrain.notes import view
from secondbrain.notes.results import Link
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import schema, select
from secondbrain.storage.okf.links import WIKI
from secondbrain.storage.okf.resolve import link_key

_DEFAULT_LIMIT = 1000
_WITHOUT_NOTE = {None: "pending", schema.PENDING: "pending", schema.NOT_A_NOTE: "file"}


def links(store: Coordinator, ref: str, query: Query) -> Page[Link]:
    """The index keeps one spelling of each link, so the spellings come from the file and the ends from the index."""
    found, where = view.locate(store, ref), select.filter_for(query, excluded=True)
    rows = store.db.execute(
        f"""SELECT l.key, l.relative, l.uid, l.dest, n.path, n.title FROM links l
            LEFT JOIN notes n ON n.id = l.dest AND (n.id = :number OR ({where.sql})) WHERE l.source = :number""",
        where.values | {"number": found.number},
    )
    ends = {(key, bool(relative), uid): end for key, relative, uid, *end in rows}
    results = []
    for link in store.bundle.document(found.file).links:
        dest, path, title = ends.get((link_key(link.target), link.form != WIKI, link.id), (None, None, None))
        status = "note" if path else _WITHOUT_NOTE.get(dest, "hidden")
        if dest is None and "." in link.target.rpartition("/")[2] and link.form != WIKI:
            status = "file"  # a Markdown link to an attachment has no row
        results.append(Link(link.target, link.form, link.relation, status, path, title))
    distinct, window = list(dict.fromkeys(results)), query.window(_DEFAULT_LIMIT)
    return Page(distinct[window], window.stop if window.stop < len(distinct) else None)
