"""Archive notes, and bring them back. This does not change what a note says, so it does not renew `generated`."""

from __future__ import annotations

from collections.abc import Iterable

from secondbrain.core.errors import RefusedError, UsageError
from secondbrain.core.query import Query, check_range
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Plan, rewrite_keeping_time
from secondbrain.storage.index import note_queries, select
from secondbrain.storage.okf import edit
from secondbrain.storage.okf.document import Document

from . import view

_ARCHIVED = "sb_archived"


def plan_archive(
    store: Coordinator, ref: str | None, older_than_days: float | None, query: Query, *, archiving: bool
) -> Plan:
    """Archive or unarchive one note, or all that fit the filters. The plan's `result` lists the changed paths."""
    check_range("older_than_days", older_than_days, 0, 10**6)
    has_filter = older_than_days is not None or select.build_filter(query).narrows  # `--tag ""` is not a filter
    if (ref is not None) == has_filter:
        ways = "--older-than-days or a filter" if archiving else "a filter"
        raise UsageError(f"Either name one note, or choose several with {ways} such as --collection.")
    notes: Iterable[Document]
    if ref is None:
        paths, warnings = _select_paths(store, older_than_days, query, archiving)
        notes = map(store.document, paths)
    else:
        warnings = []
        notes = [view.load_live(store, ref)]
    changes, changed_paths = [], []
    for note in notes:
        try:
            if note.is_archived != archiving:
                changes += rewrite_keeping_time(note, _set_archived(note, archiving))
                changed_paths.append(note.path)
        except RefusedError as error:
            if ref is not None:
                raise
            warnings.append(f"One note was left as it is. {error}")
    return Plan(changes, warnings=warnings, result=changed_paths)


def _select_paths(
    store: Coordinator, older_than_days: float | None, query: Query, archiving: bool
) -> tuple[list[str], list[str]]:
    """Return the paths of the notes that fit, and a warning if private notes were left out."""
    rows = note_queries.list_archive_candidates(store.db, query, older_than_days, archiving=archiving)
    paths = [path for path, is_private in rows if query.private or not is_private]
    return paths[query.window(len(paths))], select.describe_hidden_private(len(rows) - len(paths))


def _set_archived(note: Document, archived: bool) -> Document:
    after = edit.with_fields(note, {_ARCHIVED: archived or None})
    is_frontmatter_empty = after.frontmatter.start == after.frontmatter.end
    if is_frontmatter_empty and not after.body.lstrip().startswith("---"):  # the fences were added only for the mark
        return edit.with_text(after, after.body)
    return after
