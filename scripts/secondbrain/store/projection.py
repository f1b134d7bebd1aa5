"""Keep the index in step with the Bundle. Callers decide which locks are held."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..bundle.folder import Bundle
from ..index import freshness
from ..index.database import Index, Transaction
from ..index.freshness import Survey
from .state import State

Progress = Callable[[int, int], None]


class Projection:
    def __init__(self, bundle: Bundle, state: State, index: Index, progress: Progress) -> None:
        self._bundle = bundle
        self._state = state
        self._index = index
        self.progress = progress
        self.updated: list[str] = []
        self.removed = 0

    @property
    def is_behind(self) -> bool:
        """Whether there are commits that the index has not seen, or an indexer was stopped before it finished."""
        receipt = self._index.receipt()
        return any(receipt.get(key) != value for key, value in self._state.receipt().items()) or bool(
            self._index.db.execute("SELECT 1 FROM links WHERE dest IS NULL").fetchone()
        )

    def survey(self, *, fresh: bool, within: str | None = None) -> Survey:
        db = self._index.db
        with Transaction(db, "DEFERRED"):
            if not fresh and freshness.is_large(db) and not self.is_behind:
                survey = Survey(db, self._bundle)
                survey.glance(None if self._index.in_memory else self._index.path + ".sweep", within)
                if not (survey.gone and freshness.is_few(db, without=len(survey.gone))):
                    return survey
            survey = Survey(db, self._bundle)
            survey.sweep()
        return survey

    def survey_of(self, paths: Iterable[str]) -> Survey:
        survey = Survey(self._index.db, self._bundle)
        survey.look_at(paths)
        return survey

    def absorb(self, survey: Survey) -> None:
        from ..index import refresh

        absorbed = refresh.absorb(self._index.db, self._bundle, survey.paths, survey.gone, self.progress)
        self.updated += absorbed.updated
        self.removed += absorbed.removed

    def update(self, survey: Survey) -> None:
        """Absorb the survey, which holds all that differs, and record that the index now holds every commit."""
        db, behind = self._index.db, self.is_behind
        receipt, wanted = self._index.receipt(), self._state.receipt()  # a key that changes from now on is seen later
        scrubbed = receipt.get("purge")
        if receipt.get("key") != wanted["key"]:
            survey.reopen_envelopes()
        if scrubbed is None and db.execute("SELECT 1 FROM files").fetchone():
            scrubbed = ""  # an indexer was killed, and its rows may be older than any hard delete
        if survey.paths or behind:
            self.absorb(survey)
        if behind or survey.has_stamps:
            key_is_gone = receipt.get("key") not in (None, wanted["key"]) and self.removed
            if scrubbed not in (None, wanted["purge"]) or key_is_gone:
                self._index.scrub()
            with Transaction(db):
                survey.store_stamps(db)
                if survey.gone and freshness.is_large(db) and freshness.is_few(db):
                    db.execute("DELETE FROM folders")
                self._index.record(**wanted)
