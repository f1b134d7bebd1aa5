"""The notes as a Bundle that conforms to OKF 0.2, for readers that know nothing of Obsidian or of us."""

from __future__ import annotations

import posixpath
from collections.abc import Collection
from typing import NamedTuple

from secondbrain.core.decoding import describe_problem
from secondbrain.core.errors import BrainError, InvalidError, RefusedError
from secondbrain.core.paths import NOTE_SUFFIXES, RESERVED_STEMS, fold, folder_of, name_of, numbered, without_suffix
from secondbrain.storage.bundle.file_links import Attachments
from secondbrain.storage.okf import edit, links, relink
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.links import NoteLink

from . import wikilinks
from .conformance import conformant, is_log
from .listings import as_text, as_url, listings
from .selection import ExportSelection
from .wikilinks import Wikilink


class Conformed(NamedTuple):
    notes: list[Document]
    listings: dict[str, bytes]
    repairs: dict[str, list[str]]  # by the path in the Bundle


def conformed(selection: ExportSelection, attachments: Collection[str]) -> Conformed:
    logs = [listing for listing in selection.listings if name_of(listing.path).lower() == "log.md"]
    originals = [*selection.notes, *logs]
    places = _places(originals)
    linker = _Linker(selection, places, Attachments(attachments))
    notes, repairs = [], {}
    for original in originals:
        if problem := original.text.problem:  # to save it as UTF-8 would lose the letters that could not be read
            raise RefusedError(describe_problem(original.path, problem, original.path))
        try:
            note, done = _repaired(original)
            note = edit.moved(linker.relinked(note), places[original.path])
        except BrainError as error:
            raise InvalidError(f"{original.path} cannot be made to conform: {error}. Mend it by hand.") from None
        if note.path != original.path:
            done.append(f"named it {note.path}")
        notes.append(note)
        if done:
            repairs[original.path] = done
    return Conformed(notes, listings(note for note in notes if not is_log(note)), repairs)


def _repaired(note: Document) -> tuple[Document, list[str]]:
    is_bare_log = is_log(note) and not note.frontmatter.body_start
    return (note, []) if is_bare_log else conformant(note)


def _places(notes: list[Document]) -> dict[str, str]:
    """OKF knows only `.md`, and reserves two names."""
    taken = {fold(note.path) for note in notes if note.path.endswith(".md")}
    places = {}
    for note in notes:
        is_reserved = note.stem.lower() in RESERVED_STEMS and not is_log(note)
        path = f"{without_suffix(note.path)}{'_' * is_reserved}.md"
        if path != note.path:
            path = next(other for other in numbered(path) if fold(other) not in taken)
            taken.add(fold(path))
        places[note.path] = path
    return places


class _Linker:
    def __init__(self, selection: ExportSelection, places: dict[str, str], attachments: Attachments) -> None:
        self._selection = selection
        self._places = places
        self._attachments = attachments
        self._moved = {old: new for old, new in places.items() if old != new}

    def relinked(self, note: Document) -> Document:
        """A wikilink in the text becomes a Markdown link, and any link follows a note that is renamed."""
        spelt = wikilinks.rewritten(note, lambda link: self._as_markdown(note.path, link))
        return relink.relinked(spelt, lambda link: self._followed(note.path, link)) if self._moved else spelt

    def _followed(self, source: str, link: NoteLink) -> str | None:
        # A link that spells the file's name has nothing left to give away.
        spells_file = link.form != links.WIKI and link.target.lower().endswith(NOTE_SUFFIXES)
        meant = self._selection.target(source, link) if spells_file else self._selection.nameable(source, link)
        path = self._moved.get(meant or "")
        if not path or link.target == link.id:
            return None
        return without_suffix(path) if link.form == links.WIKI else posixpath.relpath(path, folder_of(source) or ".")

    def _as_markdown(self, source: str, wikilink: Wikilink) -> str | None:
        link, is_embed, part, label, _ = wikilink
        if path := self._places.get(self._selection.nameable(source, link) or ""):
            anchor = f"#{as_url(part[1:])}" if part[1:2] not in ("", "^") else ""
            return f"[{label or as_text(link.target)}](/{as_url(path)}{anchor})"
        if path := self._attachments.meant(source, link.target, relative=False):
            is_size = label.replace("x", "").isdigit()
            return f"{'!' * is_embed}[{as_text(link.target) if is_size or not label else label}](/{as_url(path)})"
        return None
