"""Turn what was read from sources into changes to their notes."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from secondbrain.core.advice import advise
from secondbrain.core.errors import ChangedError, RefusedError
from secondbrain.core.files import is_inside
from secondbrain.core.limits import NOTE_BYTES
from secondbrain.core.paths import file_stem, fold, folder_of, join, name_of
from secondbrain.core.query import split_tags
from secondbrain.notes import note_paths
from secondbrain.notes.conflicts import plan_move_parked_versions
from secondbrain.notes.fields import check_validity, frontmatter_for, new_note, stamped
from secondbrain.notes.links.relations import plan_hide_link_titles
from secondbrain.notes.trash import attachment_removal
from secondbrain.storage.bundle import attachments
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, rewrite
from secondbrain.storage.index import lookup
from secondbrain.storage.okf import edit
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.values import typed

from . import provenance
from .provenance import IngestedNotes, IngestedPart
from .readers.prose import Extract, paragraphs
from .sources import IngestSource
from .standing_tags import as_note, is_standing, promotes_itself, unpinned

if TYPE_CHECKING:
    from secondbrain.core.keyword_types import Fields

COLLECTION = "Sources"
PART_BYTES = NOTE_BYTES * 4 // 5  # leaves room for frontmatter, and for what the user adds


class IngestRequest(NamedTuple):
    fields: Fields
    title: str | None
    private: bool
    force: bool
    encoding: str
    dry_run: bool


class IngestItem(NamedTuple):
    source: IngestSource
    hash: str
    extract: Extract | None  # None if the notes have this version's text, and only fields may change
    attachment: bytes | None = None
    suffix: str = ""
    earlier_citation: str = ""  # the address that its notes cite, if that is not the source's now


class Decision(NamedTuple):
    outcome: str  # added, updated or unchanged
    changes: list[Change]
    warnings: list[str]


def refuse_overwriting(held: IngestedNotes, *, force: bool, has_changed: bool) -> None:
    """Each message is the reason to skip the source."""
    if held.parts and not held.live:
        if held.parts[0].is_superseded:
            raise RefusedError("its note has been superseded; delete that with --hard to ingest it anew")
        raise RefusedError("its note is in the trash; restore that, or delete it with --hard")
    if has_changed and held.is_edited and not force:
        raise ChangedError("it has changed, but so has its note's text; to replace your edits, add --force")


def split(text: str) -> Iterator[str]:
    """Pieces that each fit in a note, cut at a heading, a paragraph or a word if one is near."""
    data = text.encode()
    while len(data) > PART_BYTES:
        cuts = (data.rfind(mark, PART_BYTES // 2, PART_BYTES) for mark in (b"\n## ", b"\n\n", b"\n", b" "))
        piece = data[: next((cut for cut in cuts if cut > 0), PART_BYTES)].decode(errors="ignore")
        yield piece.rstrip("\n")
        data = data[len(piece.encode()) :].lstrip(b"\n")
    yield data.decode()


def as_parts(text: str) -> tuple[list[str], bool]:
    """Return the text of each of a source's notes, and whether any has a private mark."""
    texts, is_marked = [], False
    for piece in split(text):
        note = as_note(piece)
        is_marked |= note.is_private
        texts.append(unpinned(piece) if promotes_itself(note) else piece)
    return texts, is_marked


class IngestPlanner:
    """For one commit."""

    def __init__(self, store: Coordinator, actor: str, request: IngestRequest) -> None:
        self._store = store
        self._actor = actor
        self._request = request
        self._taken: set[str] = set()

    def decide(self, item: IngestItem) -> Decision:
        held = provenance.held(self._store, item.earlier_citation or item.source.resource)
        refuse_overwriting(held, force=self._request.force, has_changed=item.extract is not None)
        if item.extract is None:
            pairs = [(part.note, _marked(self._with_fields(part.note), held.is_private)) for part in held.live]
            files: list[Change] = []
            created: list[Document] = []
        else:
            pairs, created, files = self._versions(item, item.extract, held)
        if old := item.earlier_citation:
            pairs = [(before, provenance.cite_anew(after, old, item.source.resource)) for before, after in pairs]
        written = [*created, *(after for _, after in pairs)]
        is_private = any(note.is_private for note in written)
        if is_private and self._store.config.get("require_encryption") and not self._store.bundle.keys.exist:
            raise RefusedError(
                f"its note is private, which strict mode refuses with no key; run: {advise('crypto init')}"
            )
        changes = [*map(Change.create, created), *(change._replace(private=is_private) for change in files)]
        warnings: list[str] = []
        for before, after in pairs:
            if (before.path, before.data) != (after.path, after.data):
                check_validity(after)
                changes += rewrite(before, after := stamped(before, after, self._actor))
            if after.is_private and not before.is_private:
                changes += plan_move_parked_versions(self._store, before, after)
                unnamed, advice = plan_hide_link_titles(self._store, [before], {one.path for one in changes})
                changes, warnings = changes + unnamed, warnings + advice
        if changes and is_private and not self._store.bundle.keys.exist:
            warnings.append(
                "Private notes and their attachments are never synced, but not encrypted either. "
                f"Run: {advise('crypto init')}"
            )
        if created and is_private and not held.parts and not is_private_request(self._request):
            warnings.append(f"{item.source.label} is marked private, and so is its note.")
        return Decision("added" if not held.parts else "updated" if changes else "unchanged", changes, warnings)

    def _versions(
        self, item: IngestItem, extract: Extract, held: IngestedNotes
    ) -> tuple[list[tuple[Document, Document]], list[Document], list[Change]]:
        """The notes that change, each before and after; the new notes; and the changes to attachments."""
        path, files = self._attachment(item, held)
        texts, is_marked = as_parts(paragraphs([f"![[{name_of(path)}]]" if path else "", extract.text]))
        # Privacy belongs to the whole source, and a later version that lacks the mark does not take it away.
        private = extract.private or held.is_private or is_marked
        parts, pairs, created = {part.number: part for part in held.parts}, [], list[Document]()
        for number, text in enumerate(texts, 1):
            keys = {
                provenance.KEY: provenance.entry(item.source.resource, item.hash, text, number),
                attachments.KEY: path,
            }
            if (part := parts.pop(number, None)) is None:
                first = held.live[0].note if held.live else created[0] if created else None
                created.append(self._new(item, extract, text, keys, number, first, private))
            elif part.is_live:
                pairs.append((part.note, self._rewritten(part, text, keys, private)))
        for part in filter(lambda part: part.is_live, parts.values()):  # the source has become shorter
            emptied = {provenance.KEY: provenance.entry(item.source.resource, item.hash, "", part.number)}
            pairs.append((part.note, self._rewritten(part, "", emptied, private)))
        return pairs, created, files

    def _attachment(self, item: IngestItem, held: IngestedNotes) -> tuple[str | None, list[Change]]:
        """New bytes get a new name, so that two devices never hold two versions of one attachment."""
        bundle, old = self._store.bundle, attachments.claim_of(held.live[0].note) if held.live else None
        if attachments.size_of(bundle, old) and held.is_from(item.hash):
            return old, []
        changes = (attachment_removal(self._store, held.live[0].note) if old else None) or []
        if item.attachment is None:
            return None, changes
        return (path := attachments.new_path(item.suffix)), [*changes, Change(path, None, item.attachment)]

    def _rewritten(self, part: IngestedPart, text: str, keys: dict[str, Any], private: bool) -> Document:
        addition = "" if part.is_edited else part.addition
        note = edit.with_content(part.note, text + addition) if text + addition != part.content else part.note
        return _marked(self._with_fields(edit.with_fields(note, keys)), private)

    def _with_fields(self, note: Document) -> Document:
        fields = self._request.fields.copy()
        if given := fields.pop("tags", None):
            present = set(map(fold, note.own_tags))
            fields["tags"] = [*note.own_tags, *(tag for tag in split_tags(given) if fold(tag) not in present)]
        return _marked(edit.with_fields(note, frontmatter_for(fields, note)), self._request.private)

    def _new(
        self,
        item: IngestItem,
        extract: Extract,
        text: str,
        keys: dict[str, Any],
        number: int,
        first: Document | None,
        private: bool,
    ) -> Document:
        head: dict[str, Any] = {
            "type": "Reference",
            "tags": [tag for tag in extract.tags if not is_standing(tag)] or None,
        }
        if first:
            folder, title = folder_of(first.path), f"{first.title} (part {number})"
            head |= {key: typed(first.fields[key]) for key in ("type", "tags", "sb_project") if key in first.fields}
        else:
            collection = self._request.fields.get("collection")
            folder = note_paths.folder_for(
                self._store, join(COLLECTION if collection is None else collection, item.source.folder)
            )
            title = self._request.title or extract.title
        path, title = self._place(folder, title)
        head["description"] = self._request.fields.get("description") or None  # first, as snippets show keys in order
        head |= {"sources": [{"resource": item.source.resource}]} | keys
        if item.source.file and is_inside(item.source.file, self._store.bundle.root):  # it shares the note's privacy
            head["sb_original"] = "/" + os.path.relpath(item.source.file, self._store.bundle.root).replace(os.sep, "/")
        draft = _marked(self._with_fields(new_note(path, self._actor, title, text, head)), private)
        check_validity(draft)
        return draft

    def _place(self, folder: str, title: str) -> tuple[str, str]:
        """A title that is taken gets a number, so that each note can be named."""
        for copy in count(1):
            ending = f" ({copy})" * (copy > 1)
            path = join(folder, f"{file_stem(title)}{ending}.md")
            is_free = fold(path) not in self._taken and note_paths.is_free(self._store, path)
            if is_free and not lookup.titled(self._store.db, folder, title + ending):
                break
        self._taken.add(fold(path))
        return path, title + ending


def is_private_request(request: IngestRequest) -> bool:
    """Also refuses fields that no note could have."""
    return request.private | new_note("a.md", "", "a", "", frontmatter_for(request.fields)).is_private


def _marked(note: Document, private: bool) -> Document:
    return edit.with_fields(note, {"sb_private": True}) if private and not note.is_private else note
