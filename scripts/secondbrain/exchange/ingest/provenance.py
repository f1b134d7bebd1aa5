"""What an ingested note records of its source. The notes are the only ledger, so it travels with them."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from secondbrain.core.errors import BrainError
from secondbrain.core.hashing import content_hash
from secondbrain.core.paths import fold
from secondbrain.storage.bundle import layout
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import chains, schema
from secondbrain.storage.okf import edit
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.values import field_of, typed

KEY = "sb_ingest"
_DIGITS = 16
_CITING = f"""SELECT DISTINCT id, coalesce(envelope, path) FROM marks JOIN notes ON id = note
              WHERE key = 'source' AND kind IN ({schema.NOTE}, {schema.TRASHED}) AND """
Result = TypeVar("Result")


def _short(text: str) -> str:
    return content_hash(text.encode())[:_DIGITS]


def entry(resource: str, source_hash: str, text: str, part: int) -> dict[str, Any]:
    """`of` tells the source from others that the user has cited in the note since."""
    return {
        "of": _short(resource),
        "hash": source_hash[:_DIGITS],
        "text": _short(text),
        "size": len(text),
        "part": part,
    }


class IngestedPart(NamedTuple):
    note: Document
    resource: str
    is_superseded: bool

    def field(self, name: str) -> str:
        return field_of(self.note.fields[KEY], name)

    def _number(self, name: str) -> int:
        text = self.field(name)
        return int(text) if text.isdecimal() and len(text) < 10 else 0

    @property
    def number(self) -> int:
        return self._number("part")

    @property
    def content(self) -> str:
        return self.note.text.plain[slice(*self.note.content_span)]

    @property
    def text(self) -> str:
        return self.content[: self._number("size")]

    @property
    def addition(self) -> str:
        """What the user has written below the text."""
        return self.content[self._number("size") :]

    @property
    def is_edited(self) -> bool:
        return _short(self.text) != self.field("text") or self.addition[:1] not in ("", "\n")

    @property
    def is_live(self) -> bool:
        return not (self.is_superseded or layout.is_trashed(self.note.path))

    @property
    def source_hash(self) -> str:
        return self.field("hash")


class IngestedNotes(NamedTuple):
    """The notes of one source, in order."""

    parts: list[IngestedPart]

    @property
    def live(self) -> list[IngestedPart]:
        return [part for part in self.parts if part.is_live]

    @property
    def is_private(self) -> bool:
        return any(part.note.is_private for part in self.parts)

    @property
    def is_edited(self) -> bool:
        return any(part.is_edited for part in self.live)

    def is_from(self, source_hash: str) -> bool:
        return bool(self.live) and all(part.source_hash == source_hash[:_DIGITS] for part in self.live)


def read_if_bundle_exists(store: Coordinator, work: Callable[[], Result], otherwise: Result) -> Result:
    """A read of a Bundle that the first write may have yet to make."""
    return store.read(work) if os.path.lexists(store.bundle.root) else otherwise


def held(store: Coordinator, resource: str) -> IngestedNotes:
    parts = [part for part in _citing(store, resource) if part.resource == resource]
    by_number: dict[int, IngestedPart] = {}
    # Of copies, as two devices or a file manager make them, the oldest live one is kept up.
    for part in sorted(parts, key=lambda part: (not part.is_live, part.note.created, part.note.stem, part.note.path)):
        by_number.setdefault(part.number, part)
    return IngestedNotes([by_number[number] for number in sorted(by_number)])


def find_earlier_citation(store: Coordinator, resource: str, url: str, source_hash: str) -> str:
    """Return the address under which a page has its notes, if that is not `resource`.

    That is the whole `url` in a note from before tokens were left out, or the same page fetched with another token.
    """
    if not url or url == resource or held(store, resource).parts:
        return ""
    if held(store, url).parts:
        return url
    page = resource.partition("#")[0]
    rows = store.db.execute(_CITING + "value > ? AND value < ?", (fold(page) + "#", fold(page) + "$")).fetchall()
    for _, file in rows:
        part = _part(store, file, is_superseded=False)
        if part and part.resource.startswith(f"{page}#") and part.source_hash == source_hash[:_DIGITS]:
            return part.resource
    return ""


def cite_anew(note: Document, old: str, new: str) -> Document:
    """Make an ingested note cite the address `new` in place of `old`."""
    sources = [one | {"resource": new} if one.get("resource") == old else one for one in note.sources]
    return edit.with_fields(note, {"sources": sources, KEY: typed(note.fields[KEY]) | {"of": _short(new)}})


def resources(store: Coordinator) -> list[str]:
    """Every source that has a note."""
    rows = store.db.execute(_CITING + "(value GLOB 'file://*' OR value GLOB 'http*://*')").fetchall()
    return sorted({part.resource for _, file in rows if (part := _part(store, file, is_superseded=False))})


def _citing(store: Coordinator, resource: str) -> list[IngestedPart]:
    rows = store.db.execute(_CITING + "value = ?", (fold(resource),)).fetchall()
    old = chains.replaced(store.db, [number for number, _ in rows]) if rows else ()
    return [part for number, file in rows if (part := _part(store, file, is_superseded=number in old))]


def _part(store: Coordinator, file: str, *, is_superseded: bool) -> IngestedPart | None:
    try:
        note = store.bundle.document(file)
    except BrainError:  # it has gone since the index was read
        return None
    cited = (str(source.get("resource")) for source in note.sources)
    resource = next((one for one in cited if _short(one) == field_of(note.fields.get(KEY), "of")), None)
    return None if resource is None else IngestedPart(note, resource, is_superseded)
