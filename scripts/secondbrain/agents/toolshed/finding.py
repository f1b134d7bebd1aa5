"""The tools behind a search's hits, and whether there are any at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import chain, islice

from secondbrain.core.errors import BrainError
from secondbrain.core.paths import NOTE_SUFFIXES
from secondbrain.core.records import Hit, Page
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import role_queries
from secondbrain.storage.okf import roles

from .note import FOLDER, as_tool
from .results import Tool

_LOOKED_AT = 200


def tools_of(store: Coordinator, page: Page[Hit]) -> Page[Tool]:
    tools, warnings = [], list(page.warnings)
    for hit in page.results:
        try:
            tools.append(as_tool(store.document(hit.path), hit))
        except BrainError as error:
            warnings.append(str(error))
    return Page(tools, page.next_offset, warnings)


def is_stocked(store: Coordinator) -> bool:
    """A host asks as it starts and will not wait for an index, so this reads one only as it lies, and a few files."""
    known = role_queries.paths_with_role_as_last_seen(store.index.path, roles.TOOL, _LOOKED_AT)
    for path in chain(known, islice(_shelved(store), _LOOKED_AT)):
        reading = store.bundle.reading(path)
        if (note := reading and reading.document) and roles.role_of(note) == roles.TOOL:  # noqa: SIM102
            if not (note.is_private or note.is_archived):
                return True
    return False


def _shelved(store: Coordinator) -> Iterator[str]:
    for folder, _, names in os.walk(store.bundle.full(FOLDER)):
        for name in names:
            if name.endswith(NOTE_SUFFIXES):
                yield os.path.relpath(os.path.join(folder, name), store.bundle.root).replace(os.sep, "/")
