"""Keep a repeated write from passing on to a namesake of the note that the first write changed.

A write may take a name away from its note, by renaming it, moving it to another project or deleting it. So whenever a
write's ref also fits other notes, those are barred from that ref for a day. The list is beside the index, and holds
only hashes.
"""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from secondbrain.core import files
from secondbrain.core.hashing import content_hash
from secondbrain.core.paths import fold
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import lookup


def claim_ref(
    store: Coordinator, ref: str, own: Callable[[], str], found: lookup.FoundNote, fitting: Iterable[lookup.FoundNote]
) -> None:
    """Raise if `ref` has just meant another note than `found` in the caller's project. Otherwise bar the others."""
    file, now = f"{store.index.path}.refs", time.time()
    barred = {mark: since for mark, since in _read(file).items() if now - since < lookup.REMEMBERED_SECONDS}

    def make_mark(note: lookup.FoundNote) -> str:
        return content_hash(ascii((fold(ref.strip()), own(), note.file)).encode())[:16]

    if barred and make_mark(found) in barred:
        raise lookup.passed_on_error(ref, found)
    if others := {make_mark(note): now for note in fitting if note != found}:
        with suppress(OSError):  # an index that cannot be written has a warning of its own
            files.write_private(file, json.dumps(barred | others).encode())


def _read(file: str) -> dict[str, float]:
    try:
        return {mark: float(since) for mark, since in json.loads(files.read_or_empty(file)).items()}
    except (ValueError, TypeError, AttributeError):
        return {}
