"""Delete a note, softly or for good, and bring one back."""

from __future__ import annotations

from itertools import count

from secondbrain.core import clock
from secondbrain.core.advice import advise
from secondbrain.core.errors import RefusedError
from secondbrain.storage.bundle import attachments, layout
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan, rewrite
from secondbrain.storage.index import lookup, role_queries
from secondbrain.storage.okf import edit
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.links import SUPERSEDES
from secondbrain.storage.okf.values import Plain

from . import note_paths, view
from .projects.caller import own_project
from .versions import other_versions


def plan_delete(store: Coordinator, ref: str) -> Plan:
    note = view.load_to_write(store, ref)
    if layout.is_trashed(note.path):
        raise RefusedError(
            f'"{note.title}" is already in the trash. To remove it for good, run: '
            + advise("delete", note.path, hard=True)
        )
    paths = (layout.trash_path(note.path, copy) for copy in count(1))
    trashed = edit.moved(note, next(path for path in paths if note_paths.is_free(store, path)))
    trashed = _marked(trashed, Plain(clock.now()))
    reopen = advise("update", old, valid_to="") if (old := note.field(SUPERSEDES)) else ""
    advice = f"The note that this superseded keeps its end date. If it is true again, run: {reopen}"
    return Plan(rewrite(note, trashed), trashed, [advice] * bool(old))


def plan_purge(store: Coordinator, ref: str) -> Plan:
    found = lookup.find_anywhere(store.db, view.within_bundle(store, ref), own_project(store))
    note = store.bundle.document(found.file)
    others = other_versions(store, note)
    warnings = [f"{other.path} is another version of this note, and was deleted with it." for other in others]
    files = attachment_removal(store, note)
    if files is None:
        warnings.append(f"Its attachment {attachments.claim_of(note)} is still there, as another note claims it.")
    return Plan([*map(Change.remove, [note, *others]), *(files or ())], note, warnings, purge=True)


def attachment_removal(store: Coordinator, note: Document) -> list[Change] | None:
    """The changes that take away the file that `note` keeps, or None if another note claims it too."""
    if (path := attachments.claim_of(note)) is None:
        return []
    stored = {file: attachments.read(store.bundle, file) for file in (path, attachments.sealed_path(path))}
    changes = [Change(file, data, None, note.is_private) for file, data in stored.items() if data is not None]
    # An encrypted file is a private note's, and that note may be one that no key here opens.
    is_anothers = not note.is_private and stored[attachments.sealed_path(path)] is not None
    # A private file is not left to a public note, as sync would then send it.
    others = [private for other, private in role_queries.claiming(store.db, path).items() if other != note.path]
    is_shared = is_anothers or any(private or not note.is_private for private in others)
    return None if changes and is_shared else changes


def plan_restore(store: Coordinator, ref: str) -> Plan:
    found = lookup.find_deleted(store.db, view.within_bundle(store, ref), own_project(store))
    trashed = store.bundle.document(found.file)
    path = layout.path_before_trash(trashed.path)
    if not note_paths.is_free(store, path):
        raise note_paths.exists_error(trashed.title, path, "Rename or delete that note, then restore this one.")
    note = _marked(edit.moved(trashed, path), None)
    return Plan(rewrite(trashed, note), note)


def _marked(note: Document, deleted: Plain | None) -> Document:
    """Its place is what makes a note deleted. The time is a courtesy, noted only in a note of ours that can take it."""
    try:
        return edit.with_fields(note, {"sb_deleted": deleted}) if note.is_ours else note
    except RefusedError:
        return note
