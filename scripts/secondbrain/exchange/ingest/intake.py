"""Get the words of one source, from a reader or a model, unless its note has them already."""

from __future__ import annotations

import os

from secondbrain.core.errors import InvalidError
from secondbrain.storage.commits.coordinator import Coordinator

from . import kinds, provenance, sources
from .cleaning import without_secrets
from .models import Models
from .planning import IngestItem, IngestRequest, is_private_request, refuse_overwriting
from .provenance import IngestedNotes, read_if_bundle_exists
from .readers.prose import Extract, one_line
from .sources import IngestSource, SourceData

ATTACHMENT_BYTES = 64 * 2**20  # encrypted, it is still under the 100 MB that git hosts take
_TITLE_CHARACTERS = 200
_NO_TEXT = {
    kinds.PDF: "it has no text, as a scan has none; run OCR on it, as with ocrmypdf, or give --description",
    kinds.HTML: "it has no text; if scripts draw the page, save it from a browser",
}


class Intake:
    """`read` raises an error whose message is the reason to skip the source. Warnings are added to `warnings`."""

    def __init__(self, store: Coordinator, request: IngestRequest, warnings: list[str]) -> None:
        self._store = store
        self._request = request
        self._models = Models(store.config)
        self._warnings = warnings

    def read(self, source: IngestSource) -> IngestItem:
        material = sources.load(self._store, source)
        earlier = ""
        if source.url and os.path.lexists(self._store.bundle.root):
            earlier = provenance.find_earlier_citation(self._store, source.resource, source.url, material.hash)
        item = self._item(source._replace(resource=earlier or source.resource), material)
        extract = item.extract and without_secrets(item.extract, material.secrets)
        if extract:
            self._warnings += [f"{source.label} {warning}." for warning in extract.warnings]
            extract = extract._replace(title=extract.title[:_TITLE_CHARACTERS].rstrip())
        return item._replace(source=source, extract=extract, earlier_citation=earlier)

    def _item(self, source: IngestSource, material: SourceData) -> IngestItem:
        request = self._request
        held, kind = self._held(source, fresh=False), kinds.kind_of(material.suffix, material.data or b"")
        again = request.force or (bool(request.encoding) and kind not in (*kinds.MEDIA, kinds.PDF, kinds.DOCX))
        has_changed = again or not held.is_from(material.hash)
        refuse_overwriting(held, force=request.force, has_changed=has_changed)
        if not has_changed:
            return IngestItem(source, material.hash, None)
        if material.data == b"":
            raise InvalidError("it is empty")
        if kind in kinds.MEDIA:
            return self._attaching(source, material, self._words(source, material, kind))
        assert material.data is not None
        extract = kinds.extract(kind, material.data, request.encoding, material.charset)
        if extract.text.strip():
            return IngestItem(source, material.hash, extract._replace(title=_title(extract, material)))
        if kind == kinds.PDF and self._is_described(source, held):
            return self._attaching(source, material._replace(suffix=".pdf"), "")
        raise InvalidError(_NO_TEXT.get(kind, "it has no text"))

    def _held(self, source: IngestSource, *, fresh: bool) -> IngestedNotes:
        """Without `fresh`, as of the last sweep: a folder would otherwise cost one for each file."""
        if fresh or not os.path.lexists(self._store.bundle.root):
            return read_if_bundle_exists(
                self._store, lambda: provenance.held(self._store, source.resource), IngestedNotes([])
            )
        return provenance.held(self._store, source.resource)

    def _is_described(self, source: IngestSource, held: IngestedNotes) -> bool:
        """Whoever gave the words for one version has not asked that the next be sent to a model."""
        if (given := self._request.fields.get("description")) is not None:
            return bool(given.strip())
        if by_hand := any(part.note.field("description") and "\n" not in part.text for part in held.live):
            self._warnings.append(f"{source.label} keeps its description. Check that it still fits.")
        return by_hand

    def _words(self, source: IngestSource, material: SourceData, kind: str) -> str:
        held = self._held(source, fresh=True)  # the note may have turned private during a long run
        if self._is_described(source, held):
            return ""
        server = self._models.chosen(kind, material, private=held.is_private or is_private_request(self._request))
        if self._request.dry_run:
            self._warnings.append(f"Each {kind} would be sent to {server.host}.")
            return ""
        return self._models.words(server, material)

    def _attaching(self, source: IngestSource, material: SourceData, words: str) -> IngestItem:
        data = material.data if material.data and len(material.data) <= ATTACHMENT_BYTES else None
        if data is None:
            self._warnings.append(
                f"{source.label} is over {ATTACHMENT_BYTES // 2**20} MB, so its note cites it, but keeps no copy."
            )
        return IngestItem(source, material.hash, Extract(words, _title(Extract(""), material)), data, material.suffix)


def _title(extract: Extract, material: SourceData) -> str:
    stem = material.name.rpartition(".")[0] if kinds.suffix_of(material.name) in kinds.KINDS else material.name
    return one_line(extract.title) or one_line(stem) or "Untitled"
