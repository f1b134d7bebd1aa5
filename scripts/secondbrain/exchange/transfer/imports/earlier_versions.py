"""The earlier versions of notes, as far as the undo records still hold them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property

from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.core.hashing import content_hash
from secondbrain.core.paths import NOTE_SUFFIXES
from secondbrain.storage.bundle.sealed import opened
from secondbrain.storage.commits import record as records
from secondbrain.storage.commits import undo
from secondbrain.storage.commits.plan import Change
from secondbrain.storage.commits.state import State
from secondbrain.storage.okf import envelope

_IMPORTS = ("import", "merge-brain")


class EarlierVersions:
    """Nothing is read until it is asked for."""

    def __init__(self, state: State) -> None:
        self._state = state

    def _changes(self) -> Iterator[Change]:
        """An import that was undone brought nothing: its versions must not pass for earlier ones of the notes here."""
        commits = undo.log(self._state, private=None)
        void = {commit.id for commit in commits if commit.undone and commit.action in _IMPORTS}
        for name in self._state.record_names():
            record = records.load(os.path.join(self._state.records, name), self._state.keys)
            if record and void.isdisjoint((record.id, record.undoes)):
                yield from (change for change in record.changes if change.path.lower().endswith(NOTE_SUFFIXES))

    @cached_property
    def _read(self) -> tuple[dict[str, tuple[str, bytes]], dict[str, str]]:
        texts, moves = {}, {}
        for change in self._changes():
            if change.origin:
                moves[change.origin] = change.path
            for data in (change.old, change.new):
                if data is not None and (version := self._opened(change.path, data)):
                    texts[content_hash(version[1])] = version
        return texts, moves

    def _opened(self, file: str, data: bytes) -> tuple[str, bytes] | None:
        if not envelope.parse(data):
            return file, data
        try:
            note = opened(self._state.keys, file, data, 0)
        except (InvalidError, LimitError):
            return None
        return note.path, note.data

    def version(self, digest: str) -> tuple[str, bytes] | None:
        """The path and bytes that had this hash."""
        return self._read[0].get(digest)

    @cached_property
    def _by_path(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for digest, (path, _) in self._read[0].items():
            found.setdefault(path, []).append(digest)
        return found

    def digests(self, path: str) -> list[str]:
        """Those of the versions that were last at `path`."""
        return self._by_path.get(path, [])

    def moves(self, file: str) -> list[str]:
        """Where the note that was at `file` went, one move after another."""
        trail, moves = [file], self._read[1]
        while (after := moves.get(trail[-1])) and after not in trail:
            trail.append(after)
        return trail[1:]
