"""Choose the attachments and other files that go into an exported folder."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from secondbrain.core.errors import NotFoundError, RefusedError
from secondbrain.core.formatting import format_count, printable, some_of
from secondbrain.exchange import walk
from secondbrain.storage.bundle import attachments
from secondbrain.storage.bundle.file_links import FileResolver, find_canvas_targets, is_canvas, iter_file_targets
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.bundle.gate import Gate, Hold, Reason
from secondbrain.storage.bundle.sealed_files import SealedFiles
from secondbrain.storage.okf.document import Document

from .output import Copy
from .selection import ExportSelection, describe_holds


class ChosenFiles(NamedTuple):
    """The files to copy, by their path in the export, and warnings about those left out."""

    copies: dict[str, Copy]
    warnings: list[str]
    unused: int = 0  # the Bundle's other files, which none of the notes uses


def choose_attachments(gate: Gate, notes: Iterable[Document], *, private: bool) -> ChosenFiles:
    """Choose the Bundle's unencrypted files that these notes use."""
    bundle = gate.bundle
    everything = walk.walk(bundle.root) if os.path.isdir(bundle.root) else ()
    others = [found.path for found in everything if found.kind == walk.OTHER and not attachments.is_sealed(found.path)]
    used = _find_used(bundle, FileResolver(others), notes)
    return _filter_by_gate(gate, used, [], private=private)._replace(unused=len(others) - len(used))


def find_sealed_attachments(bundle: Bundle, notes: Iterable[Document]) -> Iterator[tuple[str, str, bytes]]:
    """Yield the path, the envelope's path and the envelope's bytes of each encrypted file that these notes use."""
    sealed = SealedFiles(bundle)
    for note in notes:
        if not note.is_private:
            continue
        if claim := attachments.claim_of(note):
            file = attachments.sealed_path(claim)
            if data := attachments.read(bundle, file):
                yield claim, file, data
        yield from (
            (one.contents.path, one.file, one.stored) for one in sealed.used_by(note.path, iter_file_targets(note))
        )


def _find_used(bundle: Bundle, finder: FileResolver, notes: Iterable[Document]) -> set[str]:
    """Find the files that the notes use, and those that the canvases among them show."""
    used = {path for note in notes for path in finder.used_by(note)}
    waiting = list(filter(is_canvas, used))
    while waiting:
        canvas = waiting.pop()
        new = finder.resolve_targets(canvas, find_canvas_targets(attachments.read(bundle, canvas) or b"")) - used
        used |= new
        waiting += filter(is_canvas, new)
    return used


def _filter_by_gate(gate: Gate, paths: Iterable[str], holds: list[Hold], *, private: bool) -> ChosenFiles:
    copies = {}
    for path in paths:
        if hold := gate.check(path, private=private):
            holds.append(hold)
        else:
            copies[path] = Copy(gate.bundle.full(path))
    warnings = describe_holds(holds)
    if count := sum(hold.reason in (Reason.PRIVATE_FILE, Reason.PRIVATE_NOTE) for hold in holds):
        warnings.append(f"Left out {format_count(count, 'attachment')} that only private notes use.")
    return ChosenFiles(copies, warnings)


def choose_vault_files(gate: Gate, selection: ExportSelection, *, private: bool) -> ChosenFiles:
    """Choose every file of the gate's vault, except notes, hidden files and those that the gate holds back."""
    vault = gate.bundle
    if not os.path.isdir(vault.root):
        raise NotFoundError(f"There is no folder {vault.root}. Give --attachments-from the vault's folder.")
    by_kind: dict[str, list[str]] = {}
    for found in walk.walk(vault.root):
        by_kind.setdefault(found.kind, []).append(found.path)
    by_kind.pop(walk.NOTE, None)
    others = {path for path in by_kind.pop(walk.OTHER, []) if not attachments.is_sealed(path)}
    names = {kind: some_of([*map(printable, paths)]) for kind, paths in by_kind.items()}
    if linked := names.get(walk.LINK):
        raise RefusedError(f"{vault.root} has symbolic links, which are not followed: {linked}. Remove them first.")
    # The gate knows the vault's own notes. Those that were imported from it may have turned private since.
    finder = FileResolver(others)
    private_only = _find_used(vault, finder, selection.read_withheld() if others else ())
    if private_only:
        private_only -= _find_used(vault, finder, selection.notes)
    chosen = _filter_by_gate(
        gate, others - private_only, [Hold(path, Reason.PRIVATE_FILE) for path in private_only], private=private
    )
    warnings = [
        f"Left out {paths}: {kind}." for kind, paths in names.items() if kind not in (walk.HIDDEN, walk.TRASHED)
    ]
    return chosen._replace(warnings=[*warnings, *chosen.warnings])
