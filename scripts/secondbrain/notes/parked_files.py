"""List and resolve parked files that are not notes, such as attachments. They are never merged."""

from __future__ import annotations

import posixpath
from itertools import count

from secondbrain.core.advice import advise
from secondbrain.core.errors import AmbiguousError, InvalidError
from secondbrain.core.paths import NOTE_SUFFIXES
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.export_policy import is_exposed
from secondbrain.storage.bundle.folder import is_link
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan
from secondbrain.storage.index import note_queries
from secondbrain.storage.okf.document import Document

_PLACEHOLDER_NOTE = b"---\ntype: File\n---\n"  # `resolve` must return a note, even for a file that is not one


def find(store: Coordinator, *, private: bool) -> list[str]:
    """Return the paths of the parked attachments, and of the parked notes that cannot be read, as when too large."""
    if not store.config.rights.private:  # an attachment may belong to a private note
        return []
    paths = note_queries.list_skipped_files(store.db, private=private)
    everything = store.bundle.every_file(lambda folder: folder not in (".git", layout.STATE))
    paths += [path for path in everything if ".conflict" in path and not path.lower().endswith(NOTE_SUFFIXES)]
    return sorted(path for path in paths if layout.is_parked(path) and not is_link(store.bundle.full(path)))


def find_for_path(store: Coordinator, path: str) -> list[str]:
    """Find the parked version at `path`, or all parked versions of the file there."""
    return [parked for parked in find(store, private=True) if path in (parked, _get_winner_path(parked))]


def _get_winner_path(parked: str) -> str:
    """Return the path of the file that a parked version lost to."""
    stem, suffix = (parked, "") if parked.endswith(".conflict") else posixpath.splitext(parked)
    return f"{layout.conflict_of(f'{stem}.md')}{suffix}"


def plan_resolve(store: Coordinator, chosen: list[str], keep: str, if_match: str | None) -> Plan:
    """Resolve the `chosen` parked versions of one file by keeping the current file, the parked one, or both."""
    bundle, winner = store.bundle, _get_winner_path(chosen[0])
    if if_match is not None:
        raise InvalidError(f"{chosen[0]} is not a note, and so has no hash to match. Leave out --if-match.")
    if len(chosen) > 1 and keep == "parked":
        raise AmbiguousError(
            f"{winner} has {len(chosen)} parked versions. Name one by its path; see: {advise('conflicts')}"
        )
    stem, suffix = posixpath.splitext(winner)
    candidate_paths = (f"{stem} ({copy}){suffix}" if copy > 1 else winner for copy in count(1))
    changes, warnings = [], []
    for parked in chosen:
        data = bundle.bytes_at(parked) or b""
        is_private = is_exposed(parked, data)
        changes.append(Change(parked, data, None, is_private))
        if keep == "parked":
            old = bundle.bytes_at(winner)
            changes.append(Change(winner, old, data, is_private or is_exposed(winner, old or b"")))
        elif keep == "both":
            free = next(path for path in candidate_paths if not bundle.stamp(path))
            changes.append(Change(free, None, data, is_private, parked))
            warnings.append(f"The parked version is now a file of its own: {free}")
    return Plan(changes, Document(winner, _PLACEHOLDER_NOTE, bundle.read_mtime(chosen[0]) or 0), warnings)
