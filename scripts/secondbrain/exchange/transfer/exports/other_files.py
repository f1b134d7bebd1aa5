"""The files beside the notes that go into an exported folder."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from secondbrain.core.errors import NotFoundError, RefusedError
from secondbrain.core.formatting import counted, printable, some_of
from secondbrain.exchange import walk
from secondbrain.storage.bundle import attachments as attached
from secondbrain.storage.bundle.file_links import Attachments, canvas_targets, is_canvas, targets_of
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.bundle.gate import Gate, Hold, Reason
from secondbrain.storage.bundle.sealed_files import SealedFiles
from secondbrain.storage.okf.document import Document

from .output import Copy
from .selection import ExportSelection, left_out


class Chosen(NamedTuple):
    copies: dict[str, Copy]
    warnings: list[str]
    unused: int = 0  # the Bundle's other files, which none of the notes uses


def own_attachments(gate: Gate, notes: Iterable[Document], *, private: bool) -> Chosen:
    """The files in the clear in the Bundle that these notes use."""
    bundle = gate.bundle
    everything = walk.walk(bundle.root) if os.path.isdir(bundle.root) else ()
    others = [found.path for found in everything if found.kind == walk.OTHER and not attached.is_sealed(found.path)]
    used = _used(bundle, Attachments(others), notes)
    return _through_gate(gate, used, [], private=private)._replace(unused=len(others) - len(used))


def sealed_attachments(bundle: Bundle, notes: Iterable[Document]) -> Iterator[tuple[str, str, bytes]]:
    """For each file that is encrypted with one of these notes: its path in the clear, its envelope's, and that."""
    sealed = SealedFiles(bundle)
    for note in notes:
        if not note.is_private:
            continue
        claim = attached.claim_of(note)
        if claim and (data := attached.read(bundle, file := attached.sealed_path(claim))):
            yield claim, file, data
        yield from ((one.contents.path, one.file, one.stored) for one in sealed.used_by(note.path, targets_of(note)))


def _used(bundle: Bundle, attachments: Attachments, notes: Iterable[Document]) -> set[str]:
    """The files that the notes use, and those that the canvases among them show."""
    used = {path for note in notes for path in attachments.used_by(note)}
    waiting = list(filter(is_canvas, used))
    while waiting:
        canvas = waiting.pop()
        new = attachments.reached(canvas, canvas_targets(attached.read(bundle, canvas) or b"")) - used
        used |= new
        waiting += filter(is_canvas, new)
    return used


def _through_gate(gate: Gate, paths: Iterable[str], holds: list[Hold], *, private: bool) -> Chosen:
    copies = {}
    for path in paths:
        if hold := gate.check(path, private=private):
            holds.append(hold)
        else:
            copies[path] = Copy(gate.bundle.full(path))
    warnings = left_out(holds)
    if count := sum(hold.reason in (Reason.PRIVATE_FILE, Reason.PRIVATE_NOTE) for hold in holds):
        warnings.append(f"Left out {counted(count, 'attachment')} that only private notes use.")
    return Chosen(copies, warnings)


def from_vault(gate: Gate, selection: ExportSelection, *, private: bool) -> Chosen:
    """Every file of the gate's vault but its notes, what is hidden, and what may not leave."""
    vault = gate.bundle
    if not os.path.isdir(vault.root):
        raise NotFoundError(f"There is no folder {vault.root}. Give --attachments-from the vault's folder.")
    by_kind: dict[str, list[str]] = {}
    for found in walk.walk(vault.root):
        by_kind.setdefault(found.kind, []).append(found.path)
    by_kind.pop(walk.NOTE, None)
    others = {path for path in by_kind.pop(walk.OTHER, []) if not attached.is_sealed(path)}
    names = {kind: some_of([*map(printable, paths)]) for kind, paths in by_kind.items()}
    if linked := names.get(walk.LINK):
        raise RefusedError(f"{vault.root} has symbolic links, which are not followed: {linked}. Remove them first.")
    # The gate knows the vault's own notes. Those that were imported from it may have turned private since.
    attachments = Attachments(others)
    secret = _used(vault, attachments, selection.withheld() if others else ())
    if secret:
        secret -= _used(vault, attachments, selection.notes)
    chosen = _through_gate(gate, others - secret, [Hold(path, Reason.PRIVATE_FILE) for path in secret], private=private)
    warnings = [
        f"Left out {paths}: {kind}." for kind, paths in names.items() if kind not in (walk.HIDDEN, walk.TRASHED)
    ]
    return chosen._replace(warnings=[*warnings, *chosen.warnings])
