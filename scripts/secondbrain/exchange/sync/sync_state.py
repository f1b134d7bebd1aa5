"""What sync remembers beside the repository, so that it outlasts a lost `.git`. Losing it loses no note."""

from __future__ import annotations

import os

from secondbrain.core import files
from secondbrain.core.hashing import content_hash
from secondbrain.storage.commits.state import State
from secondbrain.storage.okf.document import Document


def mark_of_copy(note: Document) -> str:
    return content_hash(os.fsencode(note.path) + b"\0" + note.data)


class SyncState:
    """`synced` is the commit at which the last sync ended.

    `copies` marks the notes that a pull made or kept private. Until one is changed here, it holds nothing to send.
    """

    def __init__(self, state: State) -> None:
        self._path = os.path.join(state.folder, "synced")
        try:
            with open(self._path, encoding="ascii", errors="ignore") as file:
                synced, *copies = file.read().split("\n")
        except FileNotFoundError:
            synced, copies = "", []
        self.synced = synced if synced.isalnum() else None
        self.copies = set(copies)

    def save(self, synced: str | None, copies: set[str]) -> None:
        if (synced, copies) != (self.synced, self.copies):
            files.write_private(self._path, "\n".join([synced or "", *sorted(copies)]).encode())
            self.synced, self.copies = synced, copies
