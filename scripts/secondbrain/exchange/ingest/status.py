"""How each source stands to its note. Nothing is fetched, sent or written."""

from __future__ import annotations

import os
from collections.abc import Sequence

from secondbrain.core.formatting import printable
from secondbrain.core.records import Page
from secondbrain.exchange.walk import file_hash
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index.select import hidden_private

from . import provenance, sources
from .provenance import IngestedNotes
from .results import Ingested
from .sources import IngestSource


def listing(store: Coordinator, named: Sequence[str], *, private: bool) -> Page[Ingested]:
    found = sources.gather(store, named)

    def look() -> Page[Ingested]:
        cited = [] if named else provenance.resources(store)
        listed = found or [IngestSource((file := sources.file_of(one)) or one, one, file) for one in cited]
        rows = []
        for done, source in enumerate(listed):
            store.index_updater.progress(done, len(listed))
            held = provenance.held(store, source.resource)
            if private or named or not held.is_private:
                rows.append(_row(source, held, is_shown=private or not held.is_private))
        return Page(rows, None, [*store.warnings, *hidden_private(len(listed) - len(rows))])

    return provenance.read_if_bundle_exists(
        store, look, Page([_row(source, IngestedNotes([]), is_shown=True) for source in found])
    )


def _row(source: IngestSource, held: IngestedNotes, *, is_shown: bool) -> Ingested:
    label = printable(source.label)
    if not held.parts:
        return Ingested(label, "skipped" if source.problem else "new", None, False, source.problem or None)
    path = (held.live or held.parts)[0].note.path
    return Ingested(label, _state(source, held), path if is_shown else None, held.is_edited)


def _state(source: IngestSource, held: IngestedNotes) -> str:
    if not held.live:
        return "superseded" if held.parts[0].is_superseded else "deleted"
    if source.file is None:
        return "fetched"
    try:
        if os.path.isfile(source.file):  # a note may cite a device, which has no end
            return "current" if held.is_from(file_hash(source.file)) else "changed"
    except OSError:
        pass
    return "missing"
