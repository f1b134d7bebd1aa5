"""List the parked versions of notes, and settle them."""

from __future__ import annotations

import os
from contextlib import suppress
from difflib import unified_diff

from secondbrain.core.advice import advise
from secondbrain.core.errors import AmbiguousError, InvalidError, LimitError, NotFoundError, RefusedError
from secondbrain.core.formatting import printable, some_of
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import NOTE_SUFFIXES, folder_of, name_of
from secondbrain.core.query import Query
from secondbrain.core.records import Page
from secondbrain.storage.bundle import layout
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan, rewrite
from secondbrain.storage.index import linking, schema, select
from secondbrain.storage.okf import edit, merge
from secondbrain.storage.okf.document import Document

from . import note_paths, parked_files, view
from .fields import stamped
from .results import Conflict

CHOICES = ("current", "parked", "both")
_DIFF_LINES, _DIFF_CHARACTERS = 20_000, 4000


class _Parked(NamedTuple):
    path: str
    file: str
    winner: str | None
    private: bool


def _all(store: Coordinator) -> list[_Parked]:
    db, found = store.db, []
    for path, file, uid, private in db.execute(
        f"SELECT path, coalesce(envelope, path), uid, private FROM notes WHERE kind = {schema.PARKED} ORDER BY path"
    ).fetchall():
        beside = [f"{layout.conflict_of(path)}{suffix}" for suffix in NOTE_SUFFIXES]
        same_id = sorted(linking.notes_with_id(db, uid))  # the note may have been renamed since
        candidates = [one for one in beside if one in same_id] + same_id + beside
        winner = next((one for one in candidates if select.number_at(db, one)), None)
        sql = "SELECT 1 FROM notes WHERE id = ? AND private"
        private = private or (winner and db.execute(sql, (select.number_at(db, winner),)).fetchone())
        found.append(_Parked(path, file, winner, bool(private)))
    return found


def private_by_their_note(store: Coordinator) -> list[Document]:
    """The parked versions that lack the mark which their note has gained."""
    parked = (store.bundle.document(one.file) for one in _all(store) if one.private and one.file == one.path)
    return [version for version in parked if not version.is_private]


def plan_move_parked_versions(store: Coordinator, before: Document, after: Document) -> list[Change]:
    """A note's parked versions take its new path and title, and turn private with it."""
    changes = []
    for one in _all(store):
        if one.winner == before.path:
            old = store.bundle.document(one.file)
            path = layout.conflict_path(after.path, layout.conflict_hash(old.path))
            new = edit.moved(old, path) if note_paths.is_free(store, path) else old
            if old.field("title") == before.title:
                with suppress(RefusedError):
                    new = edit.with_fields(new, {"title": after.title})
            changes += rewrite(old, merge.as_private(new) if after.is_private else new)
    return changes


def listing(store: Coordinator, query: Query) -> Page[Conflict]:
    parked, window = _all(store), query.window(20)
    shown = [one for one in parked if query.private or not one.private]
    results = []
    for one in shown[window]:
        lost = store.bundle.document(one.file)
        current = store.document(one.winner) if one.winner else None
        results.append(
            Conflict((current or lost).id, one.winner, (current or lost).title, one.path, _diff(current, lost))
        )
    warnings = [*select.hidden_private(len(parked) - len(shown)), *_parked_files(store, query)]
    return Page(results, window.stop if window.stop < len(shown) else None, warnings)


def _parked_files(store: Coordinator, query: Query) -> list[str]:
    """They have no diff, so a warning names them."""
    if not (parked := [printable(path) for path in parked_files.find(store, private=query.private)]):
        return []
    settle = advise("resolve", parked[0])
    return [f"Other versions of files are parked: {some_of(parked)}. Run: {settle} --keep current, parked or both"]


def _diff(current: Document | None, parked: Document) -> str:
    old, new = (note.text.plain.splitlines() if note else [] for note in (current, parked))
    if max(len(old), len(new)) > _DIFF_LINES:
        return "The two are too long to compare here."
    text = "\n".join(unified_diff(old, new, "current", "parked", n=1, lineterm=""))
    return text if len(text) <= _DIFF_CHARACTERS else f"{text[:_DIFF_CHARACTERS]}…"


def plan_resolve(store: Coordinator, actor: str, ref: str, keep: str, if_match: str | None) -> Plan:
    """`if_match` is the hash of the note, or of the parked version if that note is gone."""
    if keep not in CHOICES:
        raise InvalidError(f'There is no way to keep "{keep}". Choose from {", ".join(CHOICES)}.')
    try:
        chosen = _named(store, ref)
    except (NotFoundError, InvalidError, LimitError):
        if not (files := parked_files.named(store, view.within_bundle(store, ref))):
            raise
        return parked_files.plan_resolve(store, files, keep, if_match)
    if len(chosen) > 1 and keep == "parked":
        raise AmbiguousError(
            f'"{ref}" has {len(chosen)} parked versions. Name one by its path; see: {advise("conflicts")}'
        )
    parked = [store.bundle.document(one.file) for one in chosen]
    current = note = store.document(chosen[0].winner) if chosen[0].winner else parked[0]
    view.check_unchanged(current, current.path, if_match)
    if chosen[0].winner is None:
        return _without_winner(store, current, keep)
    changes, warnings, taken = [], [], {current.path}
    for other in parked:
        joined = (
            merge.union(note, other) if keep == "both" else edit.moved(other, note.path) if keep == "parked" else note
        )
        if joined is None:
            changes += rewrite(other, twin := _as_own_note(store, other, current, taken))
            warnings.append(f"The two differ in a field, so the parked version is now a note of its own: {twin.path}")
        else:
            changes.append(Change.remove(other))
            note = (
                merge.as_private(joined) if current.is_private or (other.is_private and keep != "current") else joined
            )
    note = stamped(current, note, actor)
    return Plan([*rewrite(current, note), *changes], note, warnings)


def _named(store: Coordinator, ref: str) -> list[_Parked]:
    named = view.locate(store, ref)
    if not (chosen := [one for one in _all(store) if one.file == named.file or one.winner == named.path]):
        raise NotFoundError(f'"{ref}" has no parked version. See those that do with: {advise("conflicts")}')
    return chosen


def _without_winner(store: Coordinator, parked: Document, keep: str) -> Plan:
    if keep == "current":
        return Plan([Change.remove(parked)], parked)
    path = layout.conflict_of(parked.path) or ""
    note = edit.moved(parked, note_paths.free_path(store, folder_of(path), name_of(path)))
    return Plan(rewrite(parked, note), note)


def _as_own_note(store: Coordinator, parked: Document, current: Document, taken: set[str]) -> Document:
    path = note_paths.free_path(store, folder_of(current.path), f"{current.stem} ({len(taken) + 1})")
    taken.add(path)
    note = edit.moved(merge.as_private(parked) if current.is_private else parked, path)
    fields = {"sb_id": os.urandom(16).hex()} if note.field("sb_id") else {}
    try:
        return edit.with_fields(note, fields | ({"title": note.stem} if note.title == current.title else {}))
    except RefusedError:
        return note
