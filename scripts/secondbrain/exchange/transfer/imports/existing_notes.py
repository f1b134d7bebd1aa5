"""Match each imported file with the note that it is in the Bundle, if there is one."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from secondbrain.core.errors import BrainError
from secondbrain.core.paths import fold, folder_of
from secondbrain.exchange.transfer.source import ImportItem
from secondbrain.notes.supersede import strip_until_date
from secondbrain.storage.bundle import layout
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import chains, exchange_queries, schema, select
from secondbrain.storage.okf.document import derive_id


class ExistingNote(NamedTuple):
    """A note as the index has it. `file` differs from `path` if the note is encrypted."""

    path: str
    file: str
    id: str
    digest: str
    kind: int


class ExistingNotes:
    """The Bundle's notes, by path and by id. `items` are all the files of the import."""

    def __init__(self, store: Coordinator, items: Sequence[ImportItem], *, is_indexed: bool) -> None:
        self._store, self._bundle = store, store.bundle
        self.all = [ExistingNote(*row) for row in exchange_queries.list_notes(store.db)] if is_indexed else []
        self._at: dict[str, list[ExistingNote]] = {}
        self._with_id: dict[str, list[ExistingNote]] = {}
        self._set_aside: dict[str, list[ExistingNote]] = {}
        for existing in self.all:
            self._at.setdefault(fold(layout.path_before_trash(existing.path)), []).append(existing)
            if existing.id:
                self._with_id.setdefault(existing.id, []).append(existing)
                if (was_at := strip_until_date(existing.path)) != existing.path:
                    self._set_aside.setdefault(fold(was_at), []).append(existing)
        self.offered = {item.path for item in items}
        self._offered_ids: dict[str, list[str]] = {}
        for item in items:
            self._offered_ids.setdefault(item.id, []).append(item.path)
        self._obstacles: dict[str, str] = {}
        self._folders: dict[str, bool] = {}  # whether each is there

    def find_at(self, path: str) -> ExistingNote | None:
        """Find the note at a path. Case is ignored, as on most disks, unless the source has both spellings."""
        if not (found := self._at.get(fold(path))):
            return None
        live = [existing for existing in found if existing.kind != schema.TRASHED]
        exact = next((existing for existing in live if existing.path == path), None)
        return exact or next((existing for existing in live if existing.path not in self.offered), None)

    def find_match(self, item: ImportItem) -> ExistingNote | None:
        """Find an item's note by id, or by path if either has no id. Two ids at one path are two notes."""
        if not self.all:
            return None
        found = self._with_id.get(item.id, []) if item.id else self._find_superseded(item)
        same = [existing for existing in found if existing.kind == schema.NOTE]
        if item.id and len(self._offered_ids[item.id]) > 1:  # a copied file repeats its id
            same = [existing for existing in same if existing.path == item.path or self._is_displaced(existing, item)]
        if same:
            return min(same, key=lambda existing: (existing.path != item.path, existing.digest != item.digest))
        existing = self.find_at(item.path)
        if existing and existing.kind == schema.PARKED:
            return existing
        return existing if existing and not (existing.id and (item.id or existing.id in self._offered_ids)) else None

    def _find_superseded(self, item: ImportItem) -> list[ExistingNote]:
        """Find the note that an item with no id became, when it was superseded here and given an id.

        A note that was only renamed does not count: any vault may have another note at its old path.
        """
        found = self._with_id.get(derive_id(item.path)) or [  # a private note's id is random, so its name must tell
            existing
            for existing in self._set_aside.get(fold(item.path), ())
            if not self._bundle.document(existing.file).is_ours
        ]
        return [
            existing for existing in found if existing.id not in self._offered_ids and self._has_successor(existing)
        ]

    def _has_successor(self, existing: ExistingNote) -> bool:
        db = self._store.db
        return bool(chains.find_replaced(db, [select.find_rowid(db, existing.file) or 0]))

    def _is_displaced(self, existing: ExistingNote, item: ImportItem) -> bool:
        """Tell whether a note has the item's bytes, at a path where the source has no file with its id."""
        return existing.digest == item.digest and existing.path not in self._offered_ids[item.id]

    def is_trashed(self, item: ImportItem) -> bool:
        """Tell whether this note was deleted here. A note with no id is matched by its path and its bytes."""
        same = self._with_id.get(item.id) or [
            note for note in self._at.get(fold(item.path), ()) if note.digest == item.digest
        ]
        return any(existing.kind == schema.TRASHED for existing in same)

    def list_parked(self, note: ExistingNote) -> list[ExistingNote]:
        """List the conflicting versions that are parked beside a note."""
        stem = note.path.rpartition(".")[0]
        return [
            existing
            for existing in self.all
            if existing.kind == schema.PARKED
            and (layout.conflict_of(existing.path) == stem or (note.id and existing.id == note.id))
        ]

    def is_taken(self, path: str) -> bool:
        """Tell whether a note or any other file has this path."""
        if (folder := folder_of(path)) not in self._folders:
            self._folders[folder] = os.path.lexists(self._bundle.full(folder))
        return bool(self.find_at(path)) or (self._folders[folder] and os.path.lexists(self._bundle.full(path)))

    def find_obstacle(self, path: str) -> str:
        """Return the reason why nothing can be written in this file's folder, or ""."""
        if (folder := folder_of(path)) not in self._obstacles:
            try:
                self._bundle.check_writable(f"{folder}/-.md".lstrip("/"), replaces=False)
                self._obstacles[folder] = ""
            except BrainError as error:
                self._obstacles[folder] = str(error).replace("/-.md", "/").rstrip(".")
        return self._obstacles[folder]
