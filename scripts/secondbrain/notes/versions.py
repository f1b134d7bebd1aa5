"""Find the other versions of a note that a hard delete must take too: parked ones, and copies in the trash."""

from __future__ import annotations

from secondbrain.core.paths import without_suffix
from secondbrain.storage.bundle import layout
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import linking, note_queries
from secondbrain.storage.okf.document import Document


def find_other_versions(store: Coordinator, note: Document) -> list[Document]:
    """Find the parked and trashed versions that have the note's id, and those with no id that are parked beside it.

    There are none if `note` is itself only a version: parked, or a copy of a note that stays.
    """
    db, uid = store.db, note.field("sb_id")
    if layout.conflict_of(note.path) or linking.find_notes_with_id(db, uid).keys() - {note.path}:
        return []
    files = note_queries.list_version_files(db, uid, without_suffix(note.path))
    return [store.bundle.document(file) for file in files if file != note.stored.path]
