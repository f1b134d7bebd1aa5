"""`brain embed`: meet the model, then embed all that may be sent to it."""

from __future__ import annotations

import os
from array import array
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from secondbrain.core import files
from secondbrain.core.advice import advise
from secondbrain.core.errors import BusyError, RemoteError, StorageError, storage_error
from secondbrain.core.formatting import counted
from secondbrain.core.lock import Lock
from secondbrain.core.model_client import StatusError, needed
from secondbrain.core.progress import Progress
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.public_vectors import drop_public_parts
from secondbrain.storage.vectors import cache as caches
from secondbrain.storage.vectors import packing
from secondbrain.storage.vectors.cache import REFUSED, WAITING, Cache

from . import indexer
from .baseline_sentences import SENTENCES
from .model import Model, Vector
from .results import Embedded

# As multiples of embedding_timeout, which is meant for one question to a model that is loaded.
_FIRST_CALL, _BATCH_CALL = 20, 100
_CENTRING = 0.8  # the share of the yardstick's mean that is taken off every vector; the rest is its own bias
_WAIT = 60.0


def embed(stores: Sequence[Coordinator], progress: Progress, *, full: bool, dry_run: bool) -> Embedded:
    """`stores` are the user's notes, and then their work history."""
    model = Model(needed(stores[0].config, "embedding"), stores[0].config)
    allowed = [store for store in stores if not indexer.withheld(store, model)]
    warnings: list[str] = []
    if any(os.path.isdir(store.bundle.root) for store in stores if store not in allowed):
        warnings.append(_held_back("Captured conversations were", model, "send_history"))
    seconds = _seconds(stores[0], _FIRST_CALL)
    # Asked first, so that `full` drops nothing unless the model answers.
    probe = model.passages([indexer.PROBE], seconds)[0] if allowed and not dry_run else None
    with ExitStack() as stack:
        jobs = [_Job(store, model, stack, warnings, full=full and not dry_run) for store in allowed]
        if probe:
            _meet(model, probe, [job.cache for job in jobs], seconds, warnings)
        total, done = sum(job.count(full=full) for job in jobs), 0

        def sent(count: int) -> None:
            nonlocal done
            progress(done := done + count, max(total, done))

        try:
            for job in () if dry_run else jobs:
                job.fill(sent)
        except RemoteError as error:
            kept = f" {done:,} of {total:,} passages are done and kept: {advise('embed')} goes on from there."
            raise RemoteError(f"{error}{kept * bool(done)}") from error
        held_back = sum(job.held_back() for job in jobs)
        if held_back:
            notes = counted(held_back, "private note was", "private notes were")
            warnings.append(_held_back(notes, model, "send_private"))
        return Embedded(
            model=model.endpoint.model,
            dimensions=max((len(indexer.centre_of(job.cache)) for job in jobs), default=0),
            notes=sum(job.cache.size()[0] for job in jobs),
            passages=sum(job.cache.size()[1] for job in jobs),
            embedded=total if dry_run else done,
            held_back=held_back,
            dry_run=dry_run,
            warnings=list(dict.fromkeys(warnings)),
        )


def carry_on(store: Coordinator) -> None:
    """Embed what is new, unless another process is at it. Only `embed` may drop the vectors of a changed model."""
    model = Model(needed(store.config, "embedding"), store.config)
    path = caches.path_for(store.index.path, model.key)
    with Lock(f"{path}.lock", 0), caches.opened(path, _WAIT) as cache:
        (probe,) = model.passages([indexer.PROBE], _seconds(store, _FIRST_CALL))  # a local server loads its model now
        store.read(lambda: None)
        if store.is_stale or not indexer.is_same_model(cache, probe):
            return
        indexer.follow(store, cache)
        indexer.fill(store, model, cache, _seconds(store, _BATCH_CALL), lambda count: None)
        cache.record(started=0)  # nothing failed, so the next need not wait


class _Job:
    """One Bundle's cache, locked against other embedders and in step with its index."""

    def __init__(self, store: Coordinator, model: Model, stack: ExitStack, warnings: list[str], *, full: bool) -> None:
        self._store, self._model, self._warnings = store, model, warnings
        store.reindex(lambda: None, full=False)
        warnings += store.warnings
        if store.index.in_memory and os.path.isdir(store.bundle.root):
            raise StorageError(f"Vectors are kept beside {store.index.path}, which cannot be written. Mend that.")
        path = caches.path_for(store.index.path, model.key)
        try:
            files.make_private_folder(os.path.dirname(path))
            stack.enter_context(Lock(f"{path}.lock", store.config.lock_timeout))
            for other in caches.paths_beside(store.index.path) if full else ():
                caches.discard(other)
        except BusyError:
            raise BusyError("Another process is embedding these notes. Let it finish, then try again.") from None
        except OSError as error:
            raise storage_error(error, f"write {path}") from error
        try:
            self.cache = self._open(path, stack)
        except caches.DamagedError:
            warnings.append("The stored vectors were damaged, so they are made again.")
            self.cache = self._open(path, stack)

    def _open(self, path: str, stack: ExitStack) -> Cache:
        with caches.opened(path, _WAIT) as cache:
            cache.check()
            indexer.follow(self._store, cache)
            for private in (False, True):
                cache.set_state(cache.in_state(REFUSED, private=private), WAITING)
        return stack.enter_context(caches.opened(path, _WAIT))

    def count(self, *, full: bool) -> int:
        if full:
            return self.cache.count_all(private=not indexer.withheld(self._store, self._model, private=True))
        return self.cache.count_lacking(indexer.waiting(self._store, self._model, self.cache))

    def fill(self, sent: Callable[[int], None]) -> None:
        store, cache = self._store, self.cache
        indexer.fill(store, self._model, cache, _seconds(store, _BATCH_CALL), sent)
        store.reindex(lambda: None, full=False)
        indexer.follow(store, cache)
        self._warnings += drop_public_parts(store)
        if changed := len(indexer.waiting(store, self._model, cache)):
            self._warnings.append(f"Notes that changed meanwhile are still to be embedded: {changed:,}.")
        for private in (False, True):
            for number in cache.in_state(REFUSED, private=private):
                row = store.db.execute("SELECT path FROM notes WHERE id = ? AND NOT private", (number,)).fetchone()
                name = row[0] if row else "a private note"
                self._warnings.append(f"The endpoint refused a passage of {name}. Its words are still searched.")

    def held_back(self) -> int:
        withheld = indexer.withheld(self._store, self._model, private=True)
        return len(self.cache.in_state(WAITING, private=True)) if withheld else 0


def _meet(model: Model, first: Vector, found: Sequence[Cache], seconds: float, warnings: list[str]) -> None:
    """Start afresh each cache that is new, or that another model filled. `first` is this one's vector for PROBE."""
    yardstick = [first]
    for cache in found:
        if indexer.is_same_model(cache, first):
            continue
        if known := len(indexer.centre_of(cache)):
            how = f"{len(first):,} dimensions, not {known:,}" if known != len(first) else "other vectors than before"
            warnings.append(f"{model.endpoint.model} now gives {how}, so everything is embedded again.")
        for answer in model.embed_splitting_on_error(SENTENCES[1:], seconds) if len(yardstick) == 1 else ():
            if isinstance(answer, StatusError):
                raise answer
            indexer.check_dimensions(model, answer, first)
            yardstick.append(answer)
        centre = array("f", [_CENTRING * sum(numbers) / len(yardstick) for numbers in zip(*yardstick, strict=True)])
        joined = b"".join(packing.pack(packing.centred(vector, centre)) for vector in yardstick)
        cache.start_afresh(centre=centre.tobytes(), first=packing.pack(first), yardstick=joined)


def _seconds(store: Coordinator, multiple: int) -> float:
    return multiple * float(store.config.get("embedding_timeout") or 0)


def _held_back(what: str, model: Model, setting: str) -> str:
    return f"{what} not sent to {model.endpoint.host}. To allow that: {advise('config', setting, 'true')}"
