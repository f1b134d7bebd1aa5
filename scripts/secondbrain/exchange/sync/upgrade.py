"""Fetch the files that release 0.1.0 skipped because of their names, such as `Talk.key`.

Its last commit may hold such a file that never reached the disk. Sync would take that for a deletion or an edit, and
the file would be lost.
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
from secondbrain.storage.commits.outside_edits import make_parked_path
from secondbrain.storage.commits.plan import Change, Plan
from secondbrain.storage.commits.record import SYNC

from .guards import is_synced
from .pull_totals import PullTotals
from .repository import TreeEntry
from .version_reader import NotAFileError, VersionReader

_DATABASES = ("*.db", "*.sqlite", "*.sqlite3")  # 0.1.0 did sync the notes in a folder of such a name


def fetch_skipped_files(
    store: Coordinator, reader: VersionReader, entries: Mapping[str, TreeEntry], actor: str, *, is_first: bool
) -> PullTotals:
    """Write each skipped file to the disk, or park it beside a local file that differs.

    `entries` are the files that others have committed since this release last synced, or all files if `is_first`.
    """
    pulled = PullTotals()
    gate = Gate(store.bundle, store.config)
    for path, entry in entries.items():
        if _was_skipped(path) and is_synced(store, path, entry) and is_safe(path):
            with suppress(NotAFileError, PermissionError, RefusedError):
                mine = reader.read_from_disk(path)
                if mine is None:
                    destination = path
                elif is_first and not reader.is_checkout_of(mine, entry.blob) and not gate.check(path):
                    destination = make_parked_path(path, entry.blob)
                else:
                    continue
                if not store.bundle.stamp(destination):
                    store.write(
                        SYNC,
                        actor,
                        partial(Plan, [Change(destination, None, reader.read_from_git(path, entry).load())]),
                    )
                    pulled = pulled.plus(PullTotals(1, conflicts=(destination,) if mine else ()))
    return pulled


def _was_skipped(path: str) -> bool:
    rules = {*RETIRED, *LOCAL["Editors and systems"]}
    if layout.is_note_file(path):
        rules.difference_update(_DATABASES)
    return any(fnmatchcase(name, rule.lower()) for name in path.lower().split("/") for rule in rules)
