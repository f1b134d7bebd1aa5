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


def choose_snapshot(
    config: Config, backend: Backend, contents: SnapshotCatalog, wanted: str | None, roots: list[str]
) -> tuple[str, list[str]]:
    """Return a snapshot's id, and warnings. `roots` are the Bundles that the user may mean, the likeliest first."""
    contents.refuse_if_empty()
    if wanted is not None and wanted != "latest":
        return contents.find(wanted), []
    if not contents.pointers:
        raise NotFoundError(f"No pointer says which snapshot is the latest. Choose from: {advise('snapshot list')}")
    candidates = [Series.of(config, root) for root in roots]
    latest = {Series.read(pointer.label): pointer for pointer in contents.pointers if pointer.label}
    is_history = candidates[0].is_history or (candidates[0] not in latest and candidates[-1].is_history)
    latest = {series: pointer for series, pointer in latest.items() if series.is_history == is_history}
    pointer = next((latest[series] for series in candidates if series in latest), None)
    # Without a series of its own, a Bundle that this device has pushed was last pushed by release 0.1.0.
    if not pointer and (not latest or targets.last_push(config, roots[-1])):
        pointer = _find_latest_unlabelled(config, backend, contents, is_history=is_history)
    if not pointer:
        pointer = _choose_by_name(latest, candidates, backend.place, is_history=is_history)
        if os.path.isdir(roots[-1]) and pointer.bundle not in [series.name for series in candidates]:
            return pointer.id, [f"The store has no snapshot of {roots[-1]}. This one is of {pointer.bundle}."]
    later = [other for other in latest.values() if other.serial > pointer.serial]
    warning = (
        f"That is the latest snapshot of this Bundle. The store has later ones of others: {_describe_pointers(later)}."
    )
    return pointer.id, [warning] if later else []


def _choose_by_name(
    latest: dict[Series, Pointer], candidates: list[Series], place: str, *, is_history: bool
) -> Pointer:
    """Choose among Bundles that were pushed from another path: by folder name, or else the only one."""
    matches = list(latest.values())
    for wanted in candidates:
        if namesakes := [pointer for series, pointer in latest.items() if series.name == wanted.name]:
            matches = namesakes
            break
    if len(matches) > 1:
        raise AmbiguousError(
            f"{place} holds several Bundles. Name the latest snapshot of one with {option('snapshot')}: "
            f"{_describe_pointers(matches)}."
        )
    if not matches:
        subject = "the work history" if is_history else "notes, only of the work history"
        raise NotFoundError(f"{place} holds no snapshot of {subject}. See what it has with: {advise('snapshot list')}")
    return matches[0]


def _describe_pointers(pointers: Iterable[Pointer]) -> str:
    return ", ".join(f"{pointer.id[:12]} ({pointer.bundle}, {pointer.time})" for pointer in pointers)


def _find_latest_unlabelled(
    config: Config, backend: Backend, contents: SnapshotCatalog, *, is_history: bool
) -> Pointer | None:
    """Find the latest pointer of release 0.1.0 for the work history, or for notes.

    Such a pointer names no Bundle, so the two are told apart by the file names in the manifest.
    """
    seen = set()
    config.make_home()
    with scratch(config.home) as work:
        for pointer in reversed(contents.pointers):
            if not pointer.label and pointer.id not in seen:
                seen.add(pointer.id)
                if _is_history_snapshot(backend, contents, pointer.id, os.path.join(work, pointer.id)) in (
                    is_history,
                    None,
                ):
                    return pointer
    return None


def _is_history_snapshot(backend: Backend, contents: SnapshotCatalog, snapshot: str, file: str) -> bool | None:
    """Return True if most notes in a snapshot are conversations, or None if its manifest is damaged.

    The restore then reports the damage, and does not silently take an older snapshot.
    """
    if manifest_name(snapshot) in contents.sizes:
        with suppress(manifest.DamageError):
            download(backend, contents, manifest_name(snapshot), file)
            paths = [entry.path for entry in manifest.read_entries(file)]
            notes = [path for path in paths if path.lower().endswith(NOTE_SUFFIXES) and path != "index.md"]
            conversations = [path for path in notes if re.fullmatch(_CONVERSATION, path)]
            return 2 * len(conversations) > len(notes)
    return None
