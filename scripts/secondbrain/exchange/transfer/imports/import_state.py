"""What earlier imports took from one source, so that a later one can tell which side has changed.

It lies in the Bundle's state folder and holds only hashes, never a name or a text. Losing it loses no note: the next
merge only has less to go by.
"""

from __future__ import annotations

import json
import os
from typing import NamedTuple

from secondbrain.core import files
from secondbrain.core.hashing import content_hash
from secondbrain.exchange.transfer.source import ImportItem
from secondbrain.storage.commits import undo
from secondbrain.storage.commits.state import State

_SHORT = 24


class Seen(NamedTuple):
    digest: str  # of the source's version
    place: str  # the hash of its path there
    base: str  # of the latest version that was written here unmerged, and so may be in the undo records
    commit: str
    export: str = ""  # the id of our latest export to the source, at the time


class ImportState:
    def __init__(self, state: State, source: str, export: str) -> None:
        self._export = export
        self._salt = os.fsencode(source) + b"\0"
        self._file = os.path.join(state.folder, "imports", self.key(""))
        self._state = state
        self._changed = False
        self._entries = self._read()

    def _read(self) -> dict[str, list[Seen]]:
        """An import that was undone did not happen."""
        try:
            with open(self._file, "rb") as file:
                entries = {key: [Seen(*map(str, one)) for one in seen] for key, seen in json.load(file).items()}
        except (OSError, ValueError, TypeError, AttributeError):
            return {}
        undone = {commit.id for commit in undo.log(self._state, private=None) if commit.undone}
        return {key: [one for one in seen if one.commit not in undone] for key, seen in entries.items()}

    def key(self, name: str) -> str:
        return content_hash(self._salt + name.encode())[:_SHORT]

    def seen(self, item: ImportItem) -> Seen | None:
        """A note may have gained its id since."""
        return (self.under(item.id) if item.id else None) or self.under(item.path)

    def under(self, name: str) -> Seen | None:
        return next(reversed(self._entries.get(self.key(name), [])), None) if self._entries else None

    def remember(self, item: ImportItem, commit: str, *, merged: bool) -> None:
        was, place = self.seen(item), self.key(item.path)
        if not was or (was.digest, was.place, was.export) != (item.digest, place, self._export):
            seen = Seen(item.digest, place, was.base if was and merged else item.digest, commit, self._export)
            self._entries[self.key(item.id) if item.id else place] = [was, seen] if was else [seen]
            self._changed = True

    def save(self) -> None:
        """A Bundle that was never written to is left without a trace."""
        if self._changed and self._state.exists:
            files.make_private_folder(os.path.dirname(self._file))
            files.write_private(self._file, json.dumps(self._entries).encode())
            self._changed = False
