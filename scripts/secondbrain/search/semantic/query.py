"""Put a question to the model within a deadline. Whatever goes wrong, the words are still searched."""

from __future__ import annotations

import _thread
import os
import re
import sqlite3
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from secondbrain.core.advice import advise
from secondbrain.core.config import Config
from secondbrain.core.credentials.redaction import redacted
from secondbrain.core.errors import BrainError, InvalidError, RemoteError
from secondbrain.core.model_client import needed
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index.database import Transaction
from secondbrain.storage.vectors import cache as caches
from secondbrain.storage.vectors.cache import Cache

from . import indexer
from .model import Model, Vector
from .scorer import SimilarityScorer

Result = TypeVar("Result")
Work = Callable[[SimilarityScorer | None], Result]
_QUESTION_CHARACTERS = 1500
_EXCLUDED = r'(?<!\S)-(?:"[^"]*"|[^\W\d_]\S+)'  # to a model, `-draft` would ask for drafts
_FEW_NOTES, _FEW_PIECES = 200, 8  # what a search itself will cut up, and embed
_WAIT = 0.2


class _LateError(RemoteError):
    """The deadline has passed."""


class SemanticQuery:
    """One question, which is embedded once however many Bundles it is put to.

    A `prompt` is what a hook has seen, less its private parts. With `private`, the question is one about private notes.
    """

    def __init__(self, config: Config, text: str, *, prompt: bool = False, private: bool = False) -> None:
        self.warnings: list[str] = []
        self._config, self._prompt, self._private = config, prompt, private
        sendable = redacted(text if prompt else re.sub(_EXCLUDED, "", text))
        self._text = sendable.strip()[-_QUESTION_CHARACTERS:]
        self._left: float | None = None  # seconds that the endpoint may still take
        self._vector: Vector | None = None

    def answer(self, store: Coordinator, work: Work[Result]) -> Result:
        """What `work` gives, with meaning if that can be had. It must read through `store`, and may run twice."""
        try:
            if (found := self._with_meaning(store, work)) is not None:
                return found
        except BrainError as error:  # if it is the work's own, it is raised again below
            self.warnings.append(f"Only words were searched. {error}")
        return work(None)

    def _with_meaning(self, store: Coordinator, work: Work[Result]) -> Result | None:
        weight = float(self._config.get("embedding_weight") or 0)
        if not (weight and any(map(str.isalnum, self._text)) and os.path.isdir(store.bundle.root)):
            return None
        model = Model(needed(self._config, "embedding"), self._config)
        if setting := indexer.withheld(store, model, private=self._private, prompt=self._prompt):
            if self._prompt:  # that is the default, and no news at every prompt
                return None
            host = model.endpoint.host
            raise InvalidError(f"To let this question go to {host}: {advise('config', setting, 'true')}")
        not_yet = InvalidError(f"Nothing is embedded with {model.endpoint.model} yet. Run: {advise('embed')}")
        path = caches.path_for(store.index.path, model.key)
        if not store.config.rights.private and not os.path.exists(path):
            from secondbrain.storage.commits.public_vectors import copy_public_part

            copy_public_part(store, model.key)
        if not os.path.exists(path):
            raise not_yet
        with caches.opened(path, _WAIT) as cache:
            if not (centre := indexer.centre_of(cache)):
                raise not_yet
            question = indexer.centred(model, self._question(store, model, cache), centre)

            def attempt() -> Result:
                with Transaction(cache.db, "DEFERRED"):
                    return work(SimilarityScorer(cache, question, weight))

            found = attempt()  # this also brings the index up to date
            return attempt() if self._catch_up(store, model, cache) else found

    def _question(self, store: Coordinator, model: Model, cache: Cache) -> Vector:
        if self._vector is None:
            try:
                self._vector = self._in_time(model, partial(model.question, self._text))
            except _LateError:
                # A local server gives up loading its model when the caller hangs up, so send one that will wait.
                if model.endpoint.is_local:
                    indexer.fill_in_background(store, cache)
                raise
        return self._vector

    def _catch_up(self, store: Coordinator, model: Model, cache: Cache) -> bool:
        """Embed what is new if it is little, and else have that done. Returns whether there may be more to find."""
        if store.is_stale or store.index.in_memory:
            return False
        changes = cache.db.total_changes
        try:
            is_level = indexer.follow(store, cache, _FEW_NOTES)
            numbers = indexer.waiting(store, model, cache)
            if is_level and not numbers:
                return cache.db.total_changes > changes + 1  # the stamp alone is one
            is_little = is_level and len(numbers) <= _FEW_PIECES and cache.count_lacking(numbers) <= _FEW_PIECES
            if is_little and not self._prompt and self._embed(store, model, cache, numbers):
                return True
            indexer.fill_in_background(store, cache)
        except (caches.FileError, sqlite3.OperationalError) as error:
            if "locked" not in str(error):  # else another process is at it
                raise
        if not self._prompt:
            self.warnings.append(
                f"Some notes are not embedded yet, so only their words were searched. See: {advise('embed')}"
            )
        return False

    def _embed(self, store: Coordinator, model: Model, cache: Cache, numbers: list[int]) -> bool:
        if not (texts := indexer.sendable(store, model, cache.lacking(numbers))):
            return False
        try:
            probe, *vectors = self._in_time(model, partial(model.passages, [indexer.PROBE, *texts.values()]))
        except RemoteError:
            return False
        if not indexer.is_same_model(cache, probe):
            raise model.endpoint.error(
                "gives other vectors than before", f"If its model has changed, run: {advise('embed')}"
            )
        indexer.keep(model, cache, list(texts), vectors)
        return True

    def _in_time(self, model: Model, call: Callable[[float], Result]) -> Result:
        """In a thread, as neither looking up a name nor a reply that trickles in keeps to a socket's timeout."""
        if self._left is None:
            self._left = float(self._config.get("embedding_timeout") or 0)
            if self._prompt:
                self._left = min(self._left, float(self._config.get("recall_timeout") or 0) / 3)
        seconds, started, ended = self._left, time.monotonic(), _thread.allocate_lock()
        outcome: list[Result | Exception] = []

        def run() -> None:
            try:
                outcome.append(call(seconds))
            except Exception as error:  # it is raised in the caller's thread
                outcome.append(error)
            ended.release()

        if seconds > 0:
            ended.acquire()
            _thread.start_new_thread(run, ())
            ended.acquire(timeout=min(seconds, _thread.TIMEOUT_MAX))
        self._left -= time.monotonic() - started
        if outcome and not isinstance(outcome[0], Exception):
            return outcome[0]
        if outcome and self._left > 0 and isinstance(outcome[0], Exception):
            self._left = 0  # one failure is enough for one question
            raise outcome[0]
        advice = "Check that it is running, or raise embedding_timeout."
        raise _LateError(str(model.endpoint.error("did not answer in time", advice)))
