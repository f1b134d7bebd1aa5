"""Mark notes as verified or archived. Neither changes what a note says, so neither renews `generated`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from secondbrain.core import clock
from secondbrain.core.advice import advise
from secondbrain.core.errors import RefusedError, UsageError
from secondbrain.core.query import Query, check_range
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Plan, keeping_time
from secondbrain.storage.index import select
from secondbrain.storage.okf import edit
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.values import Plain, field_of, items_of
from secondbrain.storage.okf.verification import TEXT_HASH, text_hash

from . import view
from .fields import frontmatter_for

if TYPE_CHECKING:
    from secondbrain.storage.okf.values import Value

_ARCHIVED = "sb_archived"


def plan_verify(store: Coordinator, actor: str, ref: str, stale_after: str | None, if_match: str | None) -> Plan:
    before = view.load_live(store, ref)
    view.check_unchanged(before, ref, if_match)
    if any(entry.key == "verified" and entry.opaque for entry in before.frontmatter.entries):
        raise RefusedError(f"The key verified of {before.path} cannot be read. Mend it by hand first.")
    if not all(isinstance(event, dict) for event in items_of(before.fields.get("verified"))):
        raise RefusedError(f"{before.path} uses the key verified for something else. Rename that key first.")
    events: list[Value] = [event for event in items_of(before.fields.get("verified")) if field_of(event, "by") != actor]
    keys = {"verified": [*events, {"by": actor, "at": Plain(clock.now()), TEXT_HASH: text_hash(before)}]}
    after = edit.with_fields(before, keys | frontmatter_for({"stale_after": stale_after}))
    is_stale = (end := after.time("stale_after")) and clock.local(end) <= clock.local(clock.now())
    advice = f"It is still stale. Say when to check it next with: {advise('verify', ref, stale_after='DATE')}"
    return Plan(keeping_time(before, after), after, [advice] if is_stale else [])


def plan_archive(
    store: Coordinator, ref: str | None, older_than_days: float | None, query: Query, *, archiving: bool
) -> tuple[Plan, list[str]]:
    """The plan, and the paths of the notes that it changes."""
    check_range("older_than_days", older_than_days, 0, 10**6)
    is_selecting = older_than_days is not None or select.filter_for(query).narrows  # `--tag ""` is no choice
    if (ref is not None) == is_selecting:
        ways = "--older-than-days or a filter" if archiving else "a filter"
        raise UsageError(f"Either name one note, or choose several with {ways} such as --collection.")
    paths, warnings = _selected(store, older_than_days, query, archiving) if ref is None else ([], [])
    changes, changed = [], []
    for note in map(store.document, paths) if ref is None else [view.load_live(store, ref)]:
        try:
            if note.is_archived != archiving:
                changes += keeping_time(note, _marked(note, archiving))
                changed.append(note.path)
        except RefusedError as error:
            if ref is not None:
                raise
            warnings.append(f"One note was left as it is. {error}")
    return Plan(changes, warnings=warnings), changed


def _selected(store: Coordinator, days: float | None, query: Query, archiving: bool) -> tuple[list[str], list[str]]:
    where = select.filter_for(query._replace(private=True, archived=not archiving))
    tests = [where.sql, "julianday(updated, 'utc') <= julianday('now') - :days" if days is not None else "1"]
    # A search for a project also gives the notes of none, but those are not the project's to put away.
    for key in ("project",) * bool(query.project) + ("archived",) * (not archiving):
        tests.append(f"id IN (SELECT note FROM marks WHERE key = '{key}')")
    sql = f"SELECT path, private FROM notes n WHERE {' AND '.join(tests)} ORDER BY updated, path"
    rows = store.db.execute(sql, where.values | {"days": days}).fetchall()
    paths = [path for path, is_private in rows if query.private or not is_private]
    return paths[query.window(len(paths))], select.hidden_private(len(rows) - len(paths))


def _marked(note: Document, archiving: bool) -> Document:
    after = edit.with_fields(note, {_ARCHIVED: archiving or None})
    block = after.frontmatter
    if block.start == block.end and not after.body.lstrip().startswith("---"):  # the fences were made for the mark
        return edit.with_text(after, after.body)
    return after
