"""List and resolve conflicts. In a conflict, the version that lost is parked in a file beside the note."""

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
from secondbrain.storage.index import linking, note_queries, select
from secondbrain.storage.okf import edit, merge
from secondbrain.storage.okf.document import Document

from . import note_paths, parked_files, view
from .fields import stamp_if_changed
from .results import Conflict

CHOICES = ("current", "parked", "both")
_MAX_DIFF_LINES = 20_000
_MAX_DIFF_CHARS = 4000


class _ParkedVersion(NamedTuple):
    path: str
    file: str  # differs from `path` if the version is encrypted
    winner: str | None  # the path of the note that it lost to, unless that note is gone
    private: bool  # by its own mark or by the winner's


def _list_parked(store: Coordinator) -> list[_ParkedVersion]:
    db = store.db
    found = []
    for path, file, uid, private in note_queries.list_parked_versions(db):
        beside = [f"{layout.conflict_of(path)}{suffix}" for suffix in NOTE_SUFFIXES]
        same_id = sorted(linking.find_notes_with_id(db, uid))  # the note may have been renamed since
        candidates = [other for other in beside if other in same_id] + same_id + beside
        winner = next((other for other in candidates if select.find_rowid(db, other)), None)
        if winner and not private:
            private = note_queries.is_private(db, select.find_rowid(db, winner))
        found.append(_ParkedVersion(path, file, winner, bool(private)))
    return found


def find_unmarked_parked_versions(store: Coordinator) -> list[Document]:
    """Find the parked versions that are not marked private, although their note now is."""
    parked = (
        store.bundle.document(entry.file) for entry in _list_parked(store) if entry.private and entry.file == entry.path
    )
    return [version for version in parked if not version.is_private]


def plan_move_parked_versions(store: Coordinator, before: Document, after: Document) -> list[Change]:
    """Give a note's parked versions its new path and title, and make them private if the note is."""
    changes = []
    for entry in _list_parked(store):
        if entry.winner == before.path:
            old = store.bundle.document(entry.file)
            path = layout.conflict_path(after.path, layout.conflict_hash(old.path))
            new = edit.move_document(old, path) if note_paths.is_free(store, path) else old
            if old.field("title") == before.title:
                with suppress(RefusedError):
                    new = edit.with_fields(new, {"title": after.title})
            changes += rewrite(old, merge.mark_as_private(new) if after.is_private else new)
    return changes


def list_conflicts(store: Coordinator, query: Query) -> Page[Conflict]:
    """Return a page of conflicts, each with a diff from the note to its parked version."""
    parked, window = _list_parked(store), query.window(20)
    shown = [entry for entry in parked if query.private or not entry.private]
    results = []
    for entry in shown[window]:
        lost = store.bundle.document(entry.file)
        current = store.document(entry.winner) if entry.winner else None
        note = current or lost
        results.append(Conflict(note.id, entry.winner, note.title, entry.path, _format_diff(current, lost)))
    warnings = [*select.describe_hidden_private(len(parked) - len(shown)), *_warn_of_parked_files(store, query)]
    return Page(results, window.stop if window.stop < len(shown) else None, warnings)


def _warn_of_parked_files(store: Coordinator, query: Query) -> list[str]:
    """Name the parked files that are not notes in a warning, since they have no diff to list."""
    if not (parked := [printable(path) for path in parked_files.find(store, private=query.private)]):
        return []
    settle = advise("resolve", parked[0])
    return [f"Other versions of files are parked: {some_of(parked)}. Run: {settle} --keep current, parked or both"]


def _format_diff(current: Document | None, parked: Document) -> str:
    old, new = (note.text.plain.splitlines() if note else [] for note in (current, parked))
    if max(len(old), len(new)) > _MAX_DIFF_LINES:
        return "The two are too long to compare here."
    text = "\n".join(unified_diff(old, new, "current", "parked", n=1, lineterm=""))
    return text if len(text) <= _MAX_DIFF_CHARS else f"{text[:_MAX_DIFF_CHARS]}…"


def plan_resolve(store: Coordinator, actor: str, ref: str, keep: str, if_match: str | None) -> Plan:
    """Resolve a conflict by keeping the current version, the parked one, or both.

    `if_match` is the hash of the note, or of the parked version if the note is gone.
    """
    if keep not in CHOICES:
        raise InvalidError(f'There is no way to keep "{keep}". Choose from {", ".join(CHOICES)}.')
    try:
        chosen = _find_parked_for_ref(store, ref)
    except (NotFoundError, InvalidError, LimitError):
        if not (files := parked_files.find_for_path(store, view.make_ref_relative(store, ref))):
            raise
        return parked_files.plan_resolve(store, files, keep, if_match)
    if len(chosen) > 1 and keep == "parked":
        raise AmbiguousError(
            f'"{ref}" has {len(chosen)} parked versions. Name one by its path; see: {advise("conflicts")}'
        )
    parked = [store.bundle.document(entry.file) for entry in chosen]
    current = note = store.document(chosen[0].winner) if chosen[0].winner else parked[0]
    view.check_unchanged(current, current.path, if_match)
    if chosen[0].winner is None:
        return _plan_resolve_without_winner(store, current, keep)
    changes, warnings, taken = [], [], {current.path}
    for other in parked:
        joined = _choose_version(note, other, keep)
        if joined is None:
            separate = _make_separate_note(store, other, current, taken)
            changes += rewrite(other, separate)
            warnings.append(
                f"The two differ in a field, so the parked version is now a note of its own: {separate.path}"
            )
        else:
            changes.append(Change.remove(other))
            is_private = current.is_private or (other.is_private and keep != "current")
            note = merge.mark_as_private(joined) if is_private else joined
    note = stamp_if_changed(current, note, actor)
    return Plan([*rewrite(current, note), *changes], note, warnings)


def _choose_version(note: Document, parked: Document, keep: str) -> Document | None:
    """Return the version to keep, or None if both are wanted and they cannot be merged."""
    if keep == "both":
        return merge.merge_both_texts(note, parked)
    if keep == "parked":
        return edit.move_document(parked, note.path)
    return note


def _find_parked_for_ref(store: Coordinator, ref: str) -> list[_ParkedVersion]:
    """Find the parked version that `ref` names, or all parked versions of the note that it names."""
    named = view.locate(store, ref)
    if not (
        chosen := [entry for entry in _list_parked(store) if entry.file == named.file or entry.winner == named.path]
    ):
        raise NotFoundError(f'"{ref}" has no parked version. See those that do with: {advise("conflicts")}')
    return chosen


def _plan_resolve_without_winner(store: Coordinator, parked: Document, keep: str) -> Plan:
    """Resolve a conflict whose note is gone: drop the parked version, or make it the note."""
    if keep == "current":
        return Plan([Change.remove(parked)], parked)
    path = layout.conflict_of(parked.path) or ""
    note = edit.move_document(parked, note_paths.find_free_path(store, folder_of(path), name_of(path)))
    return Plan(rewrite(parked, note), note)


def _make_separate_note(store: Coordinator, parked: Document, current: Document, taken: set[str]) -> Document:
    """Turn a parked version into a separate note, and add its new path to `taken`."""
    path = note_paths.find_free_path(store, folder_of(current.path), f"{current.stem} ({len(taken) + 1})")
    taken.add(path)
    note = edit.move_document(merge.mark_as_private(parked) if current.is_private else parked, path)
    fields = {"sb_id": os.urandom(16).hex()} if note.field("sb_id") else {}
    if note.title == current.title:
        fields["title"] = note.stem
    try:
        return edit.with_fields(note, fields)
    except RefusedError:
        return note
