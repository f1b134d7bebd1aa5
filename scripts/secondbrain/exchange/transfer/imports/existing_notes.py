"""What the Bundle holds, and which of it an imported file is."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from secondbrain.core.errors import BrainError
from secondbrain.core.paths import fold, folder_of
from secondbrain.exchange.transfer.source import ImportItem
from secondbrain.notes.supersede import path_before_set_aside
from secondbrain.storage.bundle import layout
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import chains, schema, select
from secondbrain.storage.okf.document import derived_id


class ExistingNote(NamedTuple):
    path: str
    file: str
    id: str
    digest: str
    kind: int


class ExistingNotes:
    """As the index has it now. `items` are all that the source offers."""

    def __init__(self, store: Coordinator, items: Sequence[ImportItem], *, is_indexed: bool) -> None:
        self._store, self._bundle = store, store.bundle
        sql = "SELECT path, coalesce(envelope, path), uid, hash, kind FROM notes ORDER BY path"
        self.all = [ExistingNote(*row) for row in store.db.execute(sql)] if is_indexed else []
        self._at: dict[str, list[ExistingNote]] = {}
        self._with_id: dict[str, list[ExistingNote]] = {}
        self._set_aside: dict[str, list[ExistingNote]] = {}
        for held in self.all:
            self._at.setdefault(fold(layout.path_before_trash(held.path)), []).append(held)
            if held.id:
                self._with_id.setdefault(held.id, []).append(held)
                if (was_at := path_before_set_aside(held.path)) != held.path:
                    self._set_aside.setdefault(fold(was_at), []).append(held)
        self.offered = {item.path for item in items}
        self._offered_ids: dict[str, list[str]] = {}
        for item in items:
            self._offered_ids.setdefault(item.id, []).append(item.path)
        self._obstacles: dict[str, str] = {}
        self._folders: dict[str, bool] = {}  # whether each is there

    def at(self, path: str) -> ExistingNote | None:
        """Case is ignored, as on most disks, unless the source has both spellings."""
        if not (found := self._at.get(fold(path))):
            return None
        live = [held for held in found if held.kind != schema.TRASHED]
        return next((held for held in live if held.path == path), None) or next(
            (held for held in live if held.path not in self.offered), None
        )

    def partner(self, item: ImportItem) -> ExistingNote | None:
        """By id, or by path where a side has none. Two ids at one path are two notes."""
        found = self._with_id.get(item.id, []) if item.id else self._superseded(item)
        same = [held for held in found if held.kind == schema.NOTE]
        if item.id and len(self._offered_ids[item.id]) > 1:  # a copied file repeats its id
            same = [held for held in same if held.path == item.path or self._is_displaced(held, item)]
        if same:
            return min(same, key=lambda held: (held.path != item.path, held.digest != item.digest))
        held = self.at(item.path)
        if held and held.kind == schema.PARKED:
            return held
        return held if held and not (held.id and (item.id or held.id in self._offered_ids)) else None

    def _superseded(self, item: ImportItem) -> list[ExistingNote]:
        """A note with no id may have been given one here, and have left its path to a successor.

        One that was only renamed is not meant: any vault may have another note at its old path.
        """
        found = self._with_id.get(derived_id(item.path)) or [  # a private note's id is random, so its name must tell
            held for held in self._set_aside.get(fold(item.path), ()) if not self._bundle.document(held.file).is_ours
        ]
        return [held for held in found if held.id not in self._offered_ids and self._has_successor(held)]

    def _has_successor(self, held: ExistingNote) -> bool:
        db = self._store.db
        return bool(chains.replaced(db, [select.number_at(db, held.file) or 0]))

    def _is_displaced(self, held: ExistingNote, item: ImportItem) -> bool:
        return held.digest == item.digest and held.path not in self._offered_ids[item.id]

    def is_trashed(self, item: ImportItem) -> bool:
        """Whether this note was deleted here. One with no id is known by its path and its bytes."""
        same = self._with_id.get(item.id) or [h for h in self._at.get(fold(item.path), ()) if h.digest == item.digest]
        return any(held.kind == schema.TRASHED for held in same)

    def parked(self, note: ExistingNote) -> list[ExistingNote]:
        stem = note.path.rpartition(".")[0]
        return [
            held
            for held in self.all
            if held.kind == schema.PARKED
            and (layout.conflict_of(held.path) == stem or (note.id and held.id == note.id))
        ]

    def is_taken(self, path: str) -> bool:
        if (folder := folder_of(path)) not in self._folders:
            self._folders[folder] = os.path.lexists(self._bundle.full(folder))
        return bool(self.at(path)) or (self._folders[folder] and os.path.lexists(self._bundle.full(path)))

    def obstacle(self, path: str) -> str:
        """Why nothing can be written in this file's folder, if so."""
        if (folder := folder_of(path)) not in self._obstacles:
            try:
                self._bundle.check_writable(f"{folder}/-.md".lstrip("/"), replaces=False)
                self._obstacles[folder] = ""
            except BrainError as error:
                self._obstacles[folder] = str(error).replace("/-.md", "/").rstrip(".")
        return self._obstacles[folder]
