"""Choose the snapshot to restore: the one that was named, or the latest of the Bundle that is meant."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from secondbrain.core.advice import advise, option
from secondbrain.core.config import Config
from secondbrain.core.errors import AmbiguousError, NotFoundError
from secondbrain.core.paths import NOTE_SUFFIXES

from . import manifest, targets
from .backends import Backend
from .catalog import Pointer, SnapshotCatalog, manifest_name
from .scratch import scratch
from .series import Series
from .unpack import download

_CONVERSATION = r"\d{4}-\d\d/\d{4}-\d\d-\d\d \S+ [0-9a-f]{12}-\d+\.md"  # as release 0.1.0 named one


def choose(
    config: Config, backend: Backend, known: SnapshotCatalog, wanted: str | None, roots: list[str]
) -> tuple[str, list[str]]:
    """Return a snapshot's id, and warnings. `roots` are the Bundles that may be meant, the likeliest first."""
    known.refuse_if_empty()
    if wanted is not None and wanted != "latest":
        return known.find(wanted), []
    if not known.pointers:
        raise NotFoundError(f"No pointer says which snapshot is the latest. Choose from: {advise('snapshot list')}")
    meant = [Series.of(config, root) for root in roots]
    latest = {Series.read(pointer.label): pointer for pointer in known.pointers if pointer.label}
    is_history = meant[0].is_history or (meant[0] not in latest and meant[-1].is_history)
    latest = {series: pointer for series, pointer in latest.items() if series.is_history == is_history}
    pointer = next((latest[series] for series in meant if series in latest), None)
    # Without a series of its own, a Bundle that this device has pushed was last pushed by release 0.1.0.
    if not pointer and (not latest or targets.last_push(config, roots[-1])):
        pointer = _latest_unlabelled(config, backend, known, is_history=is_history)
    if not pointer:
        pointer = _on_new_machine(latest, meant, backend.place, is_history=is_history)
        if os.path.isdir(roots[-1]) and pointer.bundle not in [series.name for series in meant]:
            return pointer.id, [f"The store has no snapshot of {roots[-1]}. This one is of {pointer.bundle}."]
    later = [other for other in latest.values() if other.serial > pointer.serial]
    warning = f"That is the latest snapshot of this Bundle. The store has later ones of others: {_choices(later)}."
    return pointer.id, [warning] if later else []


def _on_new_machine(latest: dict[Series, Pointer], meant: list[Series], place: str, *, is_history: bool) -> Pointer:
    """The Bundle had another path there. Go by its folder's name, or take the only one."""
    namesakes = ([pointer for series, pointer in latest.items() if series.name == one.name] for one in meant)
    fitting = next(filter(None, namesakes), list(latest.values()))
    if len(fitting) > 1:
        raise AmbiguousError(
            f"{place} holds several Bundles. Name the latest snapshot of one with {option('snapshot')}: "
            f"{_choices(fitting)}."
        )
    if not fitting:
        what = "the work history" if is_history else "notes, only of the work history"
        raise NotFoundError(f"{place} holds no snapshot of {what}. See what it has with: {advise('snapshot list')}")
    return fitting[0]


def _choices(pointers: Iterable[Pointer]) -> str:
    return ", ".join(f"{pointer.id[:12]} ({pointer.bundle}, {pointer.time})" for pointer in pointers)


def _latest_unlabelled(config: Config, backend: Backend, known: SnapshotCatalog, *, is_history: bool) -> Pointer | None:
    """A pointer of release 0.1.0 names no Bundle, so the history is told from notes by its files' names."""
    seen = set()
    config.make_home()
    with scratch(config.home) as work:
        for pointer in reversed(known.pointers):
            if not pointer.label and pointer.id not in seen:
                seen.add(pointer.id)
                if _holds_history(backend, known, pointer.id, os.path.join(work, pointer.id)) in (is_history, None):
                    return pointer
    return None


def _holds_history(backend: Backend, known: SnapshotCatalog, snapshot: str, file: str) -> bool | None:
    """None if the manifest is damaged. The restore then says so, rather than take an older snapshot in silence."""
    if manifest_name(snapshot) in known.sizes:
        with suppress(manifest.DamageError):
            download(backend, known, manifest_name(snapshot), file)
            paths = [entry.path for entry in manifest.entries(file)]
            notes = [path for path in paths if path.lower().endswith(NOTE_SUFFIXES) and path != "index.md"]
            conversations = [path for path in notes if re.fullmatch(_CONVERSATION, path)]
            return 2 * len(conversations) > len(notes)
    return None
