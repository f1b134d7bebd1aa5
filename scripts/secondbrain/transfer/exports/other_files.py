"""The files beside the notes that go into an exported folder."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import chain

from ...bundle import attached
from ...bundle.folder import Bundle
from ...errors import NotFoundError, RefusedError
from ...okf.document import Document
from ...wording import counted, printable, some_of
from .. import walk
from ..attachments import Attachments
from .output import Copy
from .selection import Selection


def own_attachments(bundle: Bundle, notes: Iterable[Document], *, private: bool) -> tuple[dict[str, Copy], int]:
    """Those in the clear in the Bundle that these notes use, and the number of its other files."""
    everything = walk.walk(bundle.root) if os.path.isdir(bundle.root) else ()
    others = {
        found.path: found for found in everything if found.kind == walk.OTHER and not attached.is_sealed(found.path)
    }
    used = _used(Attachments(others), notes)
    used -= set() if private else attached.withheld(bundle, used)
    copies = {path: Copy(bundle.full(path)) for path in used if not walk.holds_secret(bundle.root, others[path])}
    return copies, len(others) - len(copies)


def sealed_attachments(bundle: Bundle, notes: Iterable[Document]) -> Iterator[tuple[str, bytes]]:
    """Of each ingested file that is encrypted with one of these notes: its path in the clear, and its envelope."""
    for note in notes:
        claim = attached.claim_of(note) if note.is_private else None
        if claim and (data := attached.read(bundle, attached.sealed_path(claim))):
            yield claim, data


def _used(attachments: Attachments, notes: Iterable[Document]) -> set[str]:
    return {path for note in notes for path in attachments.used_by(note)}


def from_vault(vault: Bundle, selection: Selection, *, private: bool) -> tuple[dict[str, Copy], list[str]]:
    """Every file of `vault` but its notes, what is hidden or secret and, unless `private`, what only such notes use."""
    root = vault.root
    if not os.path.isdir(root):
        raise NotFoundError(f"There is no folder {root}. Give --attachments-from the vault's folder.")
    by_kind: dict[str, list[walk.Found]] = {walk.NOTE: [], walk.OTHER: []}
    for found in walk.walk(root):
        by_kind.setdefault(found.kind, []).append(found)
    notes, others = by_kind.pop(walk.NOTE), by_kind.pop(walk.OTHER)
    names = {kind: some_of([printable(found.path) for found in files]) for kind, files in by_kind.items()}
    if linked := names.get(walk.LINK):
        raise RefusedError(f"{root} has symbolic links, which are not followed: {linked}. Remove them first.")
    secret = {found.path for found in others if attached.is_sealed(found.path) or walk.holds_secret(root, found)}
    if others and not private:  # the vault may have private notes that were never imported
        readings = (vault.reading(found.path) for found in notes)
        theirs = (note for reading in readings if reading and (note := reading.document) and note.is_private)
        attachments = Attachments(paths := [found.path for found in others])
        secret |= attached.withheld(vault, paths)
        secret |= _used(attachments, chain(selection.withheld(), theirs)) - _used(attachments, selection.notes)
    warnings = [
        f"Left out {paths}: {kind}." for kind, paths in names.items() if kind not in (walk.HIDDEN, walk.TRASHED)
    ]
    if secret:
        warnings.append(f"Left out {counted(len(secret), 'file')} that only private notes use, or with a secret in it.")
    return {found.path: Copy(vault.full(found.path)) for found in others if found.path not in secret}, warnings
