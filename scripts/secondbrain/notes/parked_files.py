"""The parked versions that are not notes: attachments, and what is too large to read. Each is settled whole."""

from __future__ import annotations

import posixpath
from itertools import count

from secondbrain.core.advice import advise
from secondbrain.core.errors import AmbiguousError, InvalidError
from secondbrain.core.paths import NOTE_SUFFIXES, join
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.export_policy import is_exposed
from secondbrain.storage.bundle.folder import is_link
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan
from secondbrain.storage.okf.document import Document

_STAND_IN = b"---\ntype: File\n---\n"  # `resolve` answers with a note


def find(store: Coordinator, *, private: bool) -> list[str]:
    if not store.config.rights.private:  # nothing says whose an attachment is
        return []
    sql = "SELECT folder, name FROM files WHERE problem != '' AND note = 0 AND instr(problem, ?) != 1 AND unnamed <= ?"
    paths = [join(*place) for place in store.db.execute(sql, (layout.LOCKED, private))]
    everything = store.bundle.every_file(lambda folder: folder not in (".git", layout.STATE))
    paths += [path for path in everything if ".conflict" in path and not path.lower().endswith(NOTE_SUFFIXES)]
    return sorted(path for path in paths if layout.is_parked(path) and not is_link(store.bundle.full(path)))


def named(store: Coordinator, path: str) -> list[str]:
    """The parked version at `path`, or those of the file there."""
    return [parked for parked in find(store, private=True) if path in (parked, _winner(parked))]


def _winner(parked: str) -> str:
    stem, suffix = (parked, "") if parked.endswith(".conflict") else posixpath.splitext(parked)
    return f"{layout.conflict_of(f'{stem}.md')}{suffix}"


def plan_resolve(store: Coordinator, chosen: list[str], keep: str, if_match: str | None) -> Plan:
    bundle, winner = store.bundle, _winner(chosen[0])
    if if_match is not None:
        raise InvalidError(f"{chosen[0]} is not a note, and so has no hash to match. Leave out --if-match.")
    if len(chosen) > 1 and keep == "parked":
        raise AmbiguousError(
            f"{winner} has {len(chosen)} parked versions. Name one by its path; see: {advise('conflicts')}"
        )
    stem, suffix = posixpath.splitext(winner)
    places = (f"{stem} ({copy}){suffix}" if copy > 1 else winner for copy in count(1))
    changes, warnings = [], []
    for parked in chosen:
        data = bundle.bytes_at(parked) or b""
        changes.append(Change(parked, data, None, is_private := is_exposed(parked, data)))
        if keep == "parked":
            old = bundle.bytes_at(winner)
            changes.append(Change(winner, old, data, is_private or is_exposed(winner, old or b"")))
        elif keep == "both":
            free = next(path for path in places if not bundle.stamp(path))
            changes.append(Change(free, None, data, is_private, parked))
            warnings.append(f"The parked version is now a file of its own: {free}")
    return Plan(changes, Document(winner, _STAND_IN, bundle.modified(chosen[0]) or 0), warnings)
