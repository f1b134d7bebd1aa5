"""Fetch the files that release 0.1.0 passed over for their names, such as `Talk.key`.

Its last commit may hold one that never reached the disk. Taken for a deletion or an edit, it would be lost.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial

from secondbrain.core.errors import RefusedError
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.export_policy import LOCAL, RETIRED
from secondbrain.storage.bundle.gate import Gate
from secondbrain.storage.bundle.safe_paths import is_safe
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.outside_edits import parked_path
from secondbrain.storage.commits.plan import Change, Plan
from secondbrain.storage.commits.record import SYNC

from .counts import Pulled
from .guards import is_synced
from .repository import TreeEntry
from .working import Files, NotAFileError

_DATABASES = ("*.db", "*.sqlite", "*.sqlite3")  # it did sync the notes in a folder of such a name


def fetch_passed_over(
    store: Coordinator, files: Files, entries: Mapping[str, TreeEntry], actor: str, *, is_first: bool
) -> Pulled:
    """`entries` are the files that others have committed since this release last synced, or all if it `is_first`."""
    pulled, gate = Pulled(), Gate(store.bundle, store.config)
    for path, entry in entries.items():
        if _was_passed_over(path) and is_synced(store, path, entry) and is_safe(path):
            with suppress(NotAFileError, PermissionError, RefusedError):
                mine = files.on_disk(path)
                if mine is None:
                    place = path
                elif is_first and not files.is_checkout_of(mine, entry.blob) and not gate.check(path):
                    place = parked_path(path, entry.blob)
                else:
                    continue
                if not store.bundle.stamp(place):
                    store.write(SYNC, actor, partial(Plan, [Change(place, None, files.in_git(path, entry).load())]))
                    pulled = pulled.plus(Pulled(1, conflicts=(place,) if mine else ()))
    return pulled


def _was_passed_over(path: str) -> bool:
    rules = {*RETIRED, *LOCAL["Editors and systems"]}.difference(_DATABASES if layout.is_note_file(path) else ())
    return any(fnmatchcase(name, rule.lower()) for name in path.lower().split("/") for rule in rules)
