"""Our part of the Bundle's .gitignore."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterable

from ..bundle import layout
from ..bundle.folder import Bundle
from ..bundle.outgoing import LOCAL, is_local
from ..errors import BrainError
from ..names import NOTE_SUFFIXES
from ..store.coordinator import Coordinator
from ..store.plan import Change, Plan
from .repository import Repository

IGNORE = ".gitignore"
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


def _ignored_collections(bundle: Bundle, ignored: Iterable[str]) -> list[str]:
    """The folders of notes that one of our rules covers by its name alone, as it does `Mongo.db`."""
    return [
        f"The notes in {folder} were not sent, as a folder with such a name stays on each device. Rename it."
        for folder in sorted(ignored)
        if is_local(folder) and layout.is_note_file(f"{folder}/note.md")
        if any(name.lower().endswith(NOTE_SUFFIXES) for _, _, names in os.walk(bundle.full(folder)) for name in names)
    ]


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
