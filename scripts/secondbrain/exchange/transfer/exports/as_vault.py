"""The notes as an Obsidian vault.

Obsidian finds a note by its file name alone, never by its title or id, and has no nested properties. Notes that were
written for it need nothing, and keep their bytes.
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


class Vault:
    def __init__(self, selection: ExportSelection) -> None:
        self._selection = selection
        self._stems = Counter(fold(note.stem) for note in selection.notes)
        self._from_elsewhere = {n.path for n in selection.notes if n.field("sb_id") or basic_memory.is_theirs(n)}
        self.warnings: list[str] = []

    def notes(self) -> list[Document]:
        return [self._converted(note) for note in self._selection.notes]

    def _converted(self, note: Document) -> Document:
        try:
            linked = wikilinks.rewritten(note, lambda link: self._by_file_name(note.path, link))
            return keep_verifications(note, edit.with_fields(linked, self._properties(note)))
        except BrainError:
            self.warnings.append(f"{note.path} could not be edited safely, so Obsidian may miss some of its links.")
            return note

    def _name(self, path: str | None) -> str | None:
        """What a link to an exported note must say."""
        if not path or path not in self._selection.paths or set(path) & set("[]|#^"):
            return None
        stem = without_suffix(name_of(path))
        return stem if self._stems[fold(stem)] == 1 else without_suffix(path)

    def _by_file_name(self, source: str, wikilink: Wikilink) -> str | None:
        link, is_embed, part, label, bar = wikilink
        path = self._selection.nameable(source, link)
        if not path or self._from_elsewhere.isdisjoint((source, path)):
            return None
        key = link_key(link.target)
        if key.startswith(("/", "./", "../")) or f"/{link_key(path)}".endswith(f"/{key}"):
            return None
        name = self._name(path)
        return name and f"{'!' * is_embed}[[{name}{part}{bar}{label or link.target}]]"

    def _properties(self, note: Document) -> dict[str, list[object]]:
        """A list of links for each type of relation, which Obsidian shows, follows and draws."""
        properties: dict[str, list[object]] = {}
        entries = [entry for entry in note.frontmatter.entries if entry.key in (links.RELATIONS, links.SUPERSEDES)]
        for link in (link for entry in entries for link in links.entry_links(entry)):
            target = self._selection.nameable(note.path, link)
            name = self._name(target) or (link.target if link.form == links.WIKI else None)
            if name:
                key = self._key(note, link.relation)
                items = properties.setdefault(key, [*items_of(note.fields.get(key))])
                items += [f"[[{name}]]"] * (f"[[{name}]]" not in items)
        return properties

    def _key(self, note: Document, relation: str) -> str:
        """The relation's own name, unless the note uses that for something other than links."""
        is_free = all(isinstance(item, str) and "[[" in item for item in items_of(note.fields.get(relation)))
        is_ordinary = relation.lower() not in _RESERVED and not relation.startswith("sb_")
        return relation if is_free and is_ordinary else self._key(note, f"related_{relation}")
