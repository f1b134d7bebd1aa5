"""Convert notes to an Obsidian vault.

Obsidian finds a note by its file name alone, never by its title or id, and has no nested properties. Notes that were
written for Obsidian need no change, and keep their bytes.
"""

from __future__ import annotations

from collections import Counter

from secondbrain.core.errors import BrainError
from secondbrain.core.paths import fold, name_of, without_suffix
from secondbrain.exchange.transfer.formats import basic_memory
from secondbrain.storage.okf import edit, links
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.resolve import link_key
from secondbrain.storage.okf.values import items_of
from secondbrain.storage.okf.verification import keep_verifications

from . import wikilinks
from .selection import ExportSelection
from .wikilinks import Wikilink

# Keys that mean something else, to OKF, to Obsidian or to us.
_RESERVED = frozenset(
    "type title description resource tags tag aliases alias sources generated verified status stale_after timestamp "  # noqa: SIM905
    "created date computation cssclasses publish permalink".split()
)


class VaultConverter:
    """Rewrite the selected notes' links and relations, so that Obsidian can follow them."""

    def __init__(self, selection: ExportSelection) -> None:
        self._selection = selection
        self._stems = Counter(fold(note.stem) for note in selection.notes)
        self._from_elsewhere = {
            note.path for note in selection.notes if note.field("sb_id") or basic_memory.is_basic_memory_note(note)
        }
        self.warnings: list[str] = []

    def convert_notes(self) -> list[Document]:
        return [self._convert(note) for note in self._selection.notes]

    def _convert(self, note: Document) -> Document:
        try:
            linked = wikilinks.rewrite(note, lambda link: self._link_by_file_name(note.path, link))
            return keep_verifications(note, edit.with_fields(linked, self._make_properties(note)))
        except BrainError:
            self.warnings.append(f"{note.path} could not be edited safely, so Obsidian may miss some of its links.")
            return note

    def _choose_link_name(self, path: str | None) -> str | None:
        """Return the shortest name by which Obsidian finds an exported note, or None if no link can."""
        if not path or path not in self._selection.paths or set(path) & set("[]|#^"):
            return None
        stem = without_suffix(name_of(path))
        return stem if self._stems[fold(stem)] == 1 else without_suffix(path)

    def _link_by_file_name(self, source: str, wikilink: Wikilink) -> str | None:
        """Rewrite a link to name its target's file. Return None if the link can stay as it is."""
        link, is_embed, part, label, bar = wikilink
        path = self._selection.resolve_if_nameable(source, link)
        if not path or self._from_elsewhere.isdisjoint((source, path)):
            return None
        key = link_key(link.target)
        if key.startswith(("/", "./", "../")) or f"/{link_key(path)}".endswith(f"/{key}"):
            return None
        name = self._choose_link_name(path)
        prefix = "!" if is_embed else ""
        return name and f"{prefix}[[{name}{part}{bar}{label or link.target}]]"

    def _make_properties(self, note: Document) -> dict[str, list[object]]:
        """Make a property for each type of relation: a list of links, which Obsidian shows, follows and draws."""
        properties: dict[str, list[object]] = {}
        entries = [entry for entry in note.frontmatter.entries if entry.key in (links.RELATIONS, links.SUPERSEDES)]
        for link in (link for entry in entries for link in links.list_entry_links(entry)):
            target = self._selection.resolve_if_nameable(note.path, link)
            name = self._choose_link_name(target) or (link.target if link.form == links.WIKI else None)
            if name:
                key = self._choose_key(note, link.relation)
                items = properties.setdefault(key, [*items_of(note.fields.get(key))])
                if f"[[{name}]]" not in items:
                    items.append(f"[[{name}]]")
        return properties

    def _choose_key(self, note: Document, relation: str) -> str:
        """Name a relation's property after the relation, unless the note uses that key for something else."""
        is_free = all(isinstance(item, str) and "[[" in item for item in items_of(note.fields.get(relation)))
        is_ordinary = relation.lower() not in _RESERVED and not relation.startswith("sb_")
        return relation if is_free and is_ordinary else self._choose_key(note, f"related_{relation}")
