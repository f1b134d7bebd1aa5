"""Read the tools that a search found, and check whether the Toolshed has any."""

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

from .note import FOLDER, read_tool
from .results import Tool

_MAX_FILES_READ = 200


def read_tools(store: Coordinator, page: Page[Hit]) -> Page[Tool]:
    """Read the tool in each hit's note. A note that cannot be read gives a warning."""
    tools, warnings = [], list(page.warnings)
    for hit in page.results:
        try:
            tools.append(read_tool(store.document(hit.path), hit))
        except BrainError as error:
            warnings.append(str(error))
    return Page(tools, page.next_offset, warnings)


def has_public_tools(store: Coordinator) -> bool:
    """Return whether the Toolshed has a public tool that is not archived.

    A host asks this as it starts, and will not wait. So the index is not refreshed, and only a few files are read.
    """
    known = role_queries.paths_with_role_without_refresh(store.index.path, roles.TOOL, _MAX_FILES_READ)
    for path in chain(known, islice(_walk_toolshed(store), _MAX_FILES_READ)):
        reading = store.bundle.read_parsed(path)
        note = reading.document if reading else None
        if note and roles.role_of(note) == roles.TOOL and not (note.is_private or note.is_archived):
            return True
    return False


def _walk_toolshed(store: Coordinator) -> Iterator[str]:
    for folder, _, names in os.walk(store.bundle.full(FOLDER)):
        for name in names:
            if name.endswith(NOTE_SUFFIXES):
                yield os.path.relpath(os.path.join(folder, name), store.bundle.root).replace(os.sep, "/")
