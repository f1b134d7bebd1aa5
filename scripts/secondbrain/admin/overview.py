"""The brain as a whole: its figures, its outline and its recent commits."""

from __future__ import annotations

from secondbrain.core.advice import advise
from secondbrain.core.query import Query
from secondbrain.core.records import Page
from secondbrain.core.results import Commit
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import chains, counts, schema, select

from .results import Reindexed, Stats, Summary


def _advice(name: str, size: int) -> str:
    """What to do about one of the summary's lists, which has `size` items in all."""
    return {
        "hubs": f"Much leads to these, so keep them true. See what does with: {advise('related', 'REF')}",
        "pending": f"Write these notes, or mend the links. Start one with: {advise('add', 'TITLE')}",
        "orphans": f"{size:,} in all. Link each to a note on its subject, or put it away with: "
        + advise("archive", "REF"),
        "stale": f"{size:,} in all. Supersede those that have changed, and confirm the others with: "
        + advise("verify", "REF"),
        "duplicates": f"{size:,} in all. Keep one of each pair. If one is newer, run: "
        + advise("update", "NEW", supersedes="OLD"),
    }[name]


def _all_warnings(store: Coordinator) -> list[str]:
    parked = counts.of_kind(store.db, schema.PARKED)
    conflicts = [f"{parked:,} parked *.conflict.md to look at. See: {advise('conflicts')}"]
    forks = chains.fork_warnings(chains.forks(store.db, private=False))
    return [*select.file_warnings(store.db, None), *counts.duplicate_id_warnings(store.db), *conflicts[:parked], *forks]


def stats(store: Coordinator) -> Stats:
    db = store.db
    return Stats(
        *counts.totals(db),
        collections=counts.distinct_collections(db),
        tags=counts.distinct_tags(db),
        private=counts.of_kind(db, schema.NOTE, "private = 1"),
        archived=counts.archived(db),
        deleted=counts.of_kind(db, schema.TRASHED),
        conflicts=counts.of_kind(db, schema.PARKED),
        bundle=store.bundle.root,
        db=store.index.path,
        warnings=_all_warnings(store),
    )


def summary(store: Coordinator, query: Query) -> Summary:
    from secondbrain.storage.index import duplicates as likeness

    db, top = store.db, query._replace(limit=query.limit or 8)
    recent = select.listing(db, top, "updated", deleted=False)
    totals = counts.totals_of(db, query) if query.is_narrowed else counts.totals(db)
    hubs, pending = counts.hubs(db, top).results, counts.pending(db, top).results
    orphans, stale, duplicates = counts.orphans(db, query), counts.stale(db, query), likeness.duplicates(db, query)
    sizes = {"hubs": len(hubs), "pending": len(pending), "orphans": len(orphans), "stale": len(stale)}
    sizes["duplicates"] = len(duplicates)
    return Summary(
        *totals,
        collections=counts.collections(db, top).results,
        tags=counts.tags(db, top).results,
        types=counts.types(db, top).results,
        hubs=hubs,
        pending=pending,
        recent=recent.results,
        growth=counts.growth(db, query),
        orphans=orphans[top.window(0)],
        stale=stale[top.window(0)],
        duplicates=duplicates[top.window(0)],
        advice={name: _advice(name, size) for name, size in sizes.items() if size},
        warnings=recent.warnings + _all_warnings(store),
    )


def reindexed(store: Coordinator) -> Reindexed:
    return Reindexed(
        *counts.totals(store.db), len(store.index_updater.updated), store.index_updater.removed, _all_warnings(store)
    )


def log(store: Coordinator, query: Query) -> Page[Commit]:
    from secondbrain.storage.commits import undo

    private = {path for (path,) in store.db.execute("SELECT path FROM notes WHERE private")}
    commits, window = undo.log(store.state, private=None if query.private else private), query.window(20)
    inside = dict(store.db.execute("SELECT envelope, path FROM notes WHERE envelope IS NOT NULL"))
    shown = [
        commit._replace(paths=[*dict.fromkeys(inside.get(path, path) for path in commit.paths)])
        for commit in commits[window]
    ]
    return Page(shown, window.stop if window.stop < len(commits) else None)
