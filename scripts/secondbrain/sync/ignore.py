"""Our part of the Bundle's .gitignore."""

from __future__ import annotations

import codecs
import os
from collections.abc import Collection

from ..bundle import layout
from ..bundle.folder import Bundle
from ..bundle.outgoing import LOCAL, is_in_database, is_local
from ..errors import BrainError
from ..names import folders_above
from ..store.coordinator import Coordinator
from ..store.plan import Change, Plan
from .repository import Repository
from .unignored import IGNORE, files_at

_HEADING = "# Added by second-brain. These stay on each device."


def overlooked(bundle: Bundle, repository: Repository) -> list[str]:
    """Warnings of notes that git has ignored, and that the user may think are sent."""
    return _ignored_collections(bundle, repository.ignored) + _ignored_envelopes(bundle, repository)


def _ignored_envelopes(bundle: Bundle, repository: Repository) -> list[str]:
    if not (bundle.keys.exist and os.path.isdir(bundle.full(layout.ENVELOPES))):
        return []
    if repository.git.attempt("check-ignore", "-q", layout.envelope_path("0")).status:
        return []
    return [f"Encrypted notes are not sent, since git is told to ignore {layout.ENVELOPES}/."]


def _ignored_collections(bundle: Bundle, ignored: Collection[str]) -> list[str]:
    """The folders of notes that one of our rules covers by its name alone, as it does `prod.env`."""
    warnings = []
    for place in sorted(ignored):
        is_covered = place.endswith("/") and is_local(note := f"{place}note.md") and layout.is_note_file(note)
        if is_covered and any(map(layout.is_note_file, files_at(bundle.root, place))):
            warnings.append(
                f"The notes in {place[:-1]} were not sent, as a folder of such a name stays on each device. Rename it."
            )
    return warnings + _left_beside_notes(bundle, ignored)


def _left_beside_notes(bundle: Bundle, ignored: Collection[str]) -> list[str]:
    """A folder that is named like a database and holds notes is a collection, whose pictures will be missed."""
    tops = (next(filter(is_in_database, _each_above(place))) for place in ignored if is_in_database(place))
    warnings = []
    for top in sorted(set(tops)):
        paths = list(files_at(bundle.root, top))
        others = [path for path in paths if not layout.is_note_file(path)]
        if len(others) < len(paths) and not all(is_local(path.removeprefix(top)) for path in others):
            warnings.append(f"Only notes are sent from {top[:-1]}, as it is named like a database. Rename it.")
    return warnings


def _each_above(place: str) -> list[str]:
    return sorted(f"{folder}/" for folder in folders_above(place))


def add_rules(store: Coordinator, actor: str) -> list[str]:
    """Returns warnings. Sync keeps to the rules anyway, so a file that cannot take them does not stop it."""
    try:
        if not _plan(store.bundle).changes:
            return []
        store.bundle.check_writable(IGNORE, replaces=True)
    except (OSError, BrainError):
        return [
            f"{IGNORE} cannot be written, so git itself may not ignore keys and databases. Make it a writable file."
        ]
    store.write("sync", actor, lambda: _plan(store.bundle))
    return []


def _plan(bundle: Bundle) -> Plan:
    """Add the rules that the file lacks, after the user's own."""
    old = bundle.bytes_at(IGNORE)
    text = old or b""
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell writes it, and git cannot read it
        text = text.decode("utf-16", "replace").encode()
    present = {line.strip() for line in text.decode("utf-8-sig", "replace").splitlines()}
    lines = []
    for subject, patterns in LOCAL.items():
        if missing := [pattern for pattern in patterns if pattern not in present]:
            lines += [f"# {subject}", *missing]
    if not lines:
        return Plan([])
    newline = b"\r\n" if b"\r\n" in text else b"\n"
    gap = b"" if not text else newline * (1 if text.endswith(b"\n") else 2)
    return Plan([Change(IGNORE, old, text + gap + b"".join(line.encode() + newline for line in (_HEADING, *lines)))])
