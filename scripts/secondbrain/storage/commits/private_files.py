"""Make the pictures and other files that a note uses follow it: into encryption, out of it, and to a hard delete."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from secondbrain.core.config import Config
from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.storage.bundle import attachments, layout, sealed, sealed_files
from secondbrain.storage.bundle.file_links import numbered_paths, targets_of
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.bundle.gate import Gate, Reason
from secondbrain.storage.bundle.gate_state import FormerlyPrivate
from secondbrain.storage.bundle.inventory import Inventory, PrivateNote, private_note
from secondbrain.storage.bundle.sealed_files import SealedFiles
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.envelope import Contents
from secondbrain.storage.okf.privacy import is_in_private_folder

from .plan import Change, Plan, dated

LARGEST = 64 * 2**20  # to encrypt in memory. Its envelope then stays below the 100 MB that git hosts take


def with_used_files(bundle: Bundle, config: Config, plan: Plan) -> Plan:
    """Add the changes to the files that the plan's private notes use. `plan` still has its notes in the clear."""
    changes = [change for change in plan.changes if change.private and layout.is_note_file(change.path)]
    before = _private_notes(bundle, ((change.path, change.old) for change in changes))
    after = _private_notes(bundle, ((change.path, change.new) for change in changes))
    usage, former = Gate(bundle, config).usage, FormerlyPrivate(bundle, config)
    former.remember_notes({note.path for note in before} - {note.path for note in after})
    names_files = any(target.has_file_suffix for note in before + after for target in note.targets)
    if names_files:
        former.remember(path for path in usage.used_by(before + after) if not attachments.name_in(path))
    # A pull brings its files along, and a remote could forge a note's turn in order to be sent them.
    if plan.pulled or not bundle.keys.exist:
        return plan
    inventory = Inventory(bundle, {change.path: change.new for change in sorted(plan.changes, key=_is_write)})
    if plan.purge and plan.note:
        added = _removals(bundle, inventory, before)
    else:
        added = _unsealing(bundle, plan)
        # A plan for many notes may be one batch of an import, whose public notes are still to come.
        if (
            plan.note
            and names_files
            and (used := {path for path in usage.used_by(after) if not attachments.name_in(path)})
        ):
            gate = Gate(bundle, config, inventory)
            added += sealing(gate, used & gate.usage.sealable())
    planned = {path for change in plan.changes for path in (change.path, change.origin) if path}
    added = [change for change in added if planned.isdisjoint((change.path, change.origin))]
    return plan._replace(changes=[*plan.changes, *added])


def _is_write(change: Change) -> bool:
    return change.new is not None


def _private_notes(bundle: Bundle, versions: Iterable[tuple[str, bytes | None]]) -> list[PrivateNote]:
    notes = []
    for file, data in versions:
        with suppress(InvalidError, LimitError):
            if data and (note := sealed.opened(bundle.keys, file, data, 0)).is_private:
                notes.append(private_note(note, is_sealed=True))
    return notes


def sealing(gate: Gate, paths: Iterable[str]) -> list[Change]:
    """The changes that encrypt as many of these private files as fit in one commit."""
    bundle, room, changes = gate.bundle, LARGEST, []
    for path in sorted(paths):
        if not attachments.is_regular(bundle, path) or os.path.getsize(bundle.full(path)) > room:
            continue
        with suppress(PermissionError):
            data = bundle.bytes_at(path) or b""
            # The user may have allowed it, or it may be a database that some program has open.
            if (hold := gate.check(path, data)) and hold.reason is Reason.PRIVATE_FILE:
                new = sealed_files.seal(bundle.keys, Contents(path, data, bundle.modified(path) or 0))
                changes += [
                    Change(new.file, bundle.bytes_at(new.file), new.stored, True, path),
                    Change(path, data, None, True),
                ]
                room -= len(data)
    return changes


def resealing(bundle: Bundle) -> list[Change]:
    """The changes that put under the current key as many files as fit in one commit."""
    files, room, changes = SealedFiles(bundle), LARGEST, []
    for file in files.files:
        if room > 0 and attachments.is_under_another_key(bundle, file) and (old := files.open(file)):
            new = sealed_files.seal(bundle.keys, old.contents)
            changes += [Change(file, old.stored, None, True), Change(new.file, None, new.stored, True, file)]
            room -= len(old.stored)
    return changes


def _unsealing(bundle: Bundle, plan: Plan) -> list[Change]:
    """Only an encrypted note, by turning public, brings its files out. A public note that names one does not."""
    files = SealedFiles(bundle)
    found = {one.file: one for note in _turned_public(plan) for one in files.used_by(note.path, targets_of(note))}
    changes: list[Change] = []
    written: dict[str, bytes] = {}
    for file, stored, (path, data, modified) in found.values():
        if is_in_private_folder(path):
            continue
        # Another file may have taken the path meanwhile.
        for place in numbered_paths(path):
            if not (place in written or bundle.stamp(place)):
                written[place] = data
                changes.append(Change(place, None, dated(data, modified), True, file))
            if data == (written[place] if place in written else attachments.read(bundle, place)):
                break
        changes.append(Change(file, stored, None, True))
    return changes


def _turned_public(plan: Plan) -> Iterator[Document]:
    leaving = {change.path for change in plan.changes if change.private and change.new is None}
    for change in plan.changes:
        if change.new and change.origin in leaving and layout.is_note_file(change.path):
            with suppress(InvalidError, LimitError):
                if not (note := Document(change.path, change.new, 0)).is_private:
                    yield note


def _removals(bundle: Bundle, inventory: Inventory, purged: list[PrivateNote]) -> list[Change]:
    """An encrypted file goes with the last note that uses it, as nothing else would ever show it."""
    files = SealedFiles(bundle)
    found = [one for note in purged for one in files.used_by(note.path, note.targets)]
    if not found or not all(others := list(inventory.private_notes.values())):  # a locked note may use them
        return []
    users = [(note.path, note.targets) for note in others if note]
    users += [(note.path, list(targets_of(note))) for note in inventory.public_notes()]
    needed = {one.file for path, targets in users for one in files.used_by(path, targets)}
    return [
        Change(file, stored, None, True)
        for file, stored, contents in found
        if file not in needed and not is_in_private_folder(contents.path)
    ]
