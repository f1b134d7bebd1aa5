"""Keep sync's own state outside the repository, so that it outlasts a lost `.git`. Losing it loses no note."""

from __future__ import annotations

import os

from secondbrain.core import files
from secondbrain.storage.commits.state import State


class SyncState:
    """The state that one sync leaves for the next.

    `synced` is the commit at which the last sync ended.

    `copies` has the hash of each private copy: a note that a pull made or kept private. Until such a copy is edited on
    this device, it holds nothing to send.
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
        """Write the state, if it has changed."""
        if (synced, copies) != (self.synced, self.copies):
            files.write_private(self._path, "\n".join([synced or "", *sorted(copies)]).encode())
            self.synced, self.copies = synced, copies
