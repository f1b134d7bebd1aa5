"""Find the other parts of a long ingested source, which share its privacy."""

from __future__ import annotations

from secondbrain.storage.bundle import layout
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import exchange_queries
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.values import field_of

INGEST_KEY = "sb_ingest"


def find_public_parts(store: Coordinator, note: Document) -> list[Document]:
    """Return the other public notes that were ingested from the same source as `note`."""
    if not (origin := field_of(note.fields.get(INGEST_KEY), "of")):
        return []
    cited = (str(source.get("resource")) for source in note.sources)
    files = {file for resource in cited for _, file in exchange_queries.find_citing(store.db, resource)}
    others = map(store.bundle.document, sorted(files - {note.stored.path}))
    return [
        other
        for other in others
        if field_of(other.fields.get(INGEST_KEY), "of") == origin
        and not (other.is_private or layout.is_trashed(other.path))
    ]
