"""Convert notes to a Bundle that conforms to OKF 0.2, for programs that know neither Obsidian nor second-brain."""

from __future__ import annotations

import posixpath
from collections.abc import Collection
from typing import NamedTuple

from secondbrain.core.decoding import describe_problem
from secondbrain.core.errors import BrainError, InvalidError, RefusedError
from secondbrain.core.paths import (
    NOTE_SUFFIXES,
    RESERVED_STEMS,
    fold,
    folder_of,
    iter_numbered_paths,
    name_of,
    without_suffix,
)
from secondbrain.storage.bundle.file_links import FileResolver
from secondbrain.storage.okf import edit, links, relink
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.links import NoteLink

from . import wikilinks
from .conformance import is_log, make_conformant
from .listings import escape_text, make_listings, quote_path
from .selection import ExportSelection
from .wikilinks import Wikilink


class OkfExport(NamedTuple):
    """The files of an OKF export, and the repairs that were made to each note."""

    notes: list[Document]
    listings: dict[str, bytes]
    repairs: dict[str, list[str]]  # by the path in the Bundle


def convert_to_okf(selection: ExportSelection, attachments: Collection[str]) -> OkfExport:
    """Repair, rename and relink the selected notes as OKF requires, and list each folder."""
    logs = [listing for listing in selection.listings if name_of(listing.path).lower() == "log.md"]
    originals = [*selection.notes, *logs]
    new_paths = _choose_paths(originals)
    linker = _Linker(selection, new_paths, FileResolver(attachments))
    notes, repairs = [], {}
    for original in originals:
        if problem := original.text.problem:  # to save it as UTF-8 would lose the letters that could not be read
            raise RefusedError(describe_problem(original.path, problem, original.path))
        try:
            note, fixes = _repair(original)
            note = edit.move_document(linker.relink_note(note), new_paths[original.path])
        except BrainError as error:
            raise InvalidError(f"{original.path} cannot be made to conform: {error}. Mend it by hand.") from None
        if note.path != original.path:
            fixes.append(f"named it {note.path}")
        notes.append(note)
        if fixes:
            repairs[original.path] = fixes
    return OkfExport(notes, make_listings(note for note in notes if not is_log(note)), repairs)


def _repair(note: Document) -> tuple[Document, list[str]]:
    is_bare_log = is_log(note) and not note.frontmatter.body_start
    return (note, []) if is_bare_log else make_conformant(note)


def _choose_paths(notes: list[Document]) -> dict[str, str]:
    """Map each note's path to the one it is exported at. OKF knows only `.md`, and reserves two names."""
    taken = {fold(note.path) for note in notes if note.path.endswith(".md")}
    new_paths = {}
    for note in notes:
        is_reserved = note.stem.lower() in RESERVED_STEMS and not is_log(note)
        path = without_suffix(note.path) + ("_.md" if is_reserved else ".md")
        if path != note.path:
            path = next(other for other in iter_numbered_paths(path) if fold(other) not in taken)
            taken.add(fold(path))
        new_paths[note.path] = path
    return new_paths


class _Linker:
    """Rewrite links for an OKF export."""

    def __init__(self, selection: ExportSelection, new_paths: dict[str, str], attachments: FileResolver) -> None:
        self._selection = selection
        self._new_paths = new_paths
        self._attachments = attachments
        self._moved = {old: new for old, new in new_paths.items() if old != new}

    def relink_note(self, note: Document) -> Document:
        """Turn a note's wikilinks into Markdown links, and repoint its links to notes that were renamed."""
        converted = wikilinks.rewrite(note, lambda link: self._format_as_markdown(note.path, link))
        return (
            relink.rewrite_links(converted, lambda link: self._repoint(note.path, link)) if self._moved else converted
        )

    def _repoint(self, source: str, link: NoteLink) -> str | None:
        # A link that already has the file's name cannot reveal more of a private note.
        spells_file = link.form != links.WIKI and link.target.lower().endswith(NOTE_SUFFIXES)
        meant = (
            self._selection.resolve(source, link) if spells_file else self._selection.resolve_if_nameable(source, link)
        )
        path = self._moved.get(meant or "")
        if not path or link.target == link.id:
            return None
        return without_suffix(path) if link.form == links.WIKI else posixpath.relpath(path, folder_of(source) or ".")

    def _format_as_markdown(self, source: str, wikilink: Wikilink) -> str | None:
        link, is_embed, part, label, _ = wikilink
        if path := self._new_paths.get(self._selection.resolve_if_nameable(source, link) or ""):
            anchor = f"#{quote_path(part[1:])}" if part[1:2] not in ("", "^") else ""
            return f"[{label or escape_text(link.target)}](/{quote_path(path)}{anchor})"
        if path := self._attachments.meant(source, link.target, relative=False):
            is_size = label.replace("x", "").isdigit()
            if is_size or not label:
                label = escape_text(link.target)
            prefix = "!" if is_embed else ""
            return f"{prefix}[{label}](/{quote_path(path)})"
        return None
