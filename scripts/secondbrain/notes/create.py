"""Add a note."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..advice import advise
from ..index import lookup
from ..names import fold, folder_of
from ..okf import edit
from ..okf.links import SUPERSEDES
from ..store.coordinator import Coordinator
from ..store.plan import Change, Plan
from . import places, view
from .fields import check_validity, clean_title, frontmatter_for, new_note

if TYPE_CHECKING:
    from ..options import Fields


def plan_add(store: Coordinator, actor: str, title: str, content: str, fields: Fields) -> Plan:
    title, keys = clean_title(title), frontmatter_for(fields)
    folder = places.folder_for(store, fields.get("collection") or "")
    ref = fields.get("supersedes") or ""
    old = view.load_live(store, ref) if ref else None
    is_namesake = old is not None and fold(old.title) == fold(title)
    if old and is_namesake and fields.get("collection") is None:
        folder = folder_of(old.path)
    existing = lookup.titled(store.db, folder, title)
    if old and is_namesake and folder == folder_of(old.path) and (existing is None or existing.path == old.path):
        from .succession import plan_supersede

        return plan_supersede(store, actor, ref, content, None, fields)
    if existing:
        return _already_there(store, existing.path, content, keys, bool(old))
    note = new_note(places.path_for(store, folder, title), actor, title, content, keys)
    closing: list[Change] = []
    warnings: list[str] = []
    if old:
        from ..okf.merge import as_private
        from .succession import superseding

        note, closing, warnings = superseding(store, as_private(note) if old.is_private else note, ref)
    check_validity(note)
    return Plan([Change.create(note), *closing], note, warnings)


def _already_there(store: Coordinator, path: str, content: str, keys: dict[str, object], supersedes: bool) -> Plan:
    """Adding the same thing again is no error, so that a retry is safe."""
    note = store.document(path)
    ref = lookup.ref_for(store.db, path, note.title)
    if note.content != content:
        raise places.exists_error(note.title, note.path, f"Add to it with: {advise('append', ref, '...')}")
    differs = edit.with_fields(note, keys).data != note.data or (supersedes and SUPERSEDES not in note.fields)
    advice = "The note was already there, and its fields were left as they are. Set them with: "
    return Plan([], note, [advice + advise("update", ref)] if differs else [])
