"""Erase from a turn, before it is saved, what it tells of a private note or of one that was deleted since."""

from __future__ import annotations

import json
from bisect import bisect_left
from functools import cached_property

from secondbrain.core.config import Config
from secondbrain.storage.index.database import paired_bundle

from .capture_state import CaptureState
from .fact_matching import Facts, Statement, blur, statements_of
from .scrubbing import private_sources

_CHARACTERS = 20_000  # of each note, where only some are compared


class Withheld:
    """Only the `most` private notes that changed last are compared, or with -1 all."""

    def __init__(self, config: Config, ledger: CaptureState, most: int) -> None:
        self._config = config
        self._ledger = ledger
        self._most = most
        self._times: list[float] = []  # of the hard deletes, in order
        self._deleted: dict[int, Facts] = {}  # of those from each on

    def catch_up(self) -> None:
        """Learn of the deletes that were made while the ledger was not locked."""
        times = [at for (at,) in self._ledger.run("SELECT at FROM deleted ORDER BY at")]
        if times != self._times:
            self._times, self._deleted = times, {}

    def erased_from(self, turn: list[str], began: float) -> list[str]:
        """What the user says anew after a delete is kept."""
        first = bisect_left(self._times, began)
        if first < len(self._times):
            turn = self._deleted_from(first).erased_from(turn)
        return self._private.erased_from(turn)

    def _deleted_from(self, first: int) -> Facts:
        if first not in self._deleted:
            rows = self._ledger.run("SELECT statements FROM deleted WHERE at >= ?", self._times[first])
            listed = (statement for (statements,) in rows for statement in json.loads(statements))
            statements = (
                Statement(frozenset(stems), least, frozenset(around), is_short, frozenset(code_lengths))
                for stems, least, around, is_short, code_lengths in listed
            )
            self._deleted[first] = Facts(statements, blur)
        return self._deleted[first]

    @cached_property
    def _private(self) -> Facts:
        if not self._config.rights.private:  # what is erased would tell this caller what the private notes say
            return Facts([])
        sources = private_sources(self._config.locate(paired_bundle).db, limit=self._most)
        end = None if self._most < 0 else _CHARACTERS
        return Facts(statement for source in sources for statement in statements_of(source.title, source.body[:end]))
