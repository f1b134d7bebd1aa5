"""Encrypt, decrypt and hard-delete the pictures and other files that a private note uses, along with that note."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from secondbrain.core.config import Config
from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.storage.bundle import attachments, layout, sealed, sealed_files
from secondbrain.storage.bundle.file_links import iter_file_targets, iter_numbered_paths
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.bundle.gate import Gate, Reason
from secondbrain.storage.bundle.gate_state import FormerlyPrivate
from secondbrain.storage.bundle.inventory import Inventory, PrivateNote, summarize_private_note
from secondbrain.storage.bundle.sealed_files import SealedFiles
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.envelope import Contents
from secondbrain.storage.okf.privacy import is_in_private_folder

from .plan import Change, Plan, attach_time


def add_used_file_changes(bundle: Bundle, config: Config, plan: Plan) -> Plan:
    """Add the changes to the files that the plan's private notes use. The notes must still be in the clear."""
    changes = [change for change in plan.changes if change.private and layout.is_note_file(change.path)]
    before = _parse_private_notes(bundle, ((change.path, change.old) for change in changes))
    after = _parse_private_notes(bundle, ((change.path, change.new) for change in changes))
    usage = Gate(bundle, config).usage
    former = FormerlyPrivate(bundle, config)
    former.remember_notes({note.path for note in before} - {note.path for note in after})
    names_files = any(target.has_file_suffix for note in before + after for target in note.targets)
    if names_files:
        former.remember(path for path in usage.used_by(before + after) if not attachments.name_in(path))
    # A pull brings its own files, and a remote could forge a note turning public in order to be sent ours.
    if plan.pulled or not bundle.keys.exist:
        return plan
    inventory = Inventory(bundle, {change.path: change.new for change in sorted(plan.changes, key=_is_write)})
    if plan.purge and plan.note:
        added = _plan_removals(bundle, inventory, before)
    else:
        added = _plan_unsealing(bundle, plan)
        # A plan for many notes may be one batch of an import, whose public notes are still to come.
        if plan.note and names_files:
            used = {path for path in usage.used_by(after) if not attachments.name_in(path)}
            if used:
                gate = Gate(bundle, config, inventory)
                added += plan_sealing(gate, used & gate.usage.sealable())
    planned = {path for change in plan.changes for path in (change.path, change.origin) if path}
    added = [change for change in added if planned.isdisjoint((change.path, change.origin))]
    return plan._replace(changes=[*plan.changes, *added])


def _is_write(change: Change) -> bool:
    return change.new is not None


def _parse_private_notes(bundle: Bundle, versions: Iterable[tuple[str, bytes | None]]) -> list[PrivateNote]:
    notes = []
    for file, data in versions:
        with suppress(InvalidError, LimitError):
            if data and (note := sealed.open_stored_note(bundle.keys, file, data, 0)).is_private:
                notes.append(summarize_private_note(note, is_sealed=True))
    return notes


def plan_sealing(gate: Gate, paths: Iterable[str]) -> list[Change]:
    """Return the changes that encrypt as many of these private files as fit in one commit."""
    bundle = gate.bundle
    bytes_left = attachments.MAX_SEALED_BYTES
    changes = []
    for path in sorted(paths):
        if not attachments.is_regular(bundle, path) or os.path.getsize(bundle.full(path)) > bytes_left:
            continue
        with suppress(PermissionError):
            data = bundle.bytes_at(path) or b""
            # Skip a file that the user has allowed, or that is a database which some program may have open.
            if (hold := gate.check(path, data)) and hold.reason is Reason.PRIVATE_FILE:
                new = sealed_files.seal(bundle.keys, Contents(path, data, bundle.read_mtime(path) or 0))
                changes += [
                    Change(new.file, bundle.bytes_at(new.file), new.stored, True, path),
                    Change(path, data, None, True),
                ]
                bytes_left -= len(data)
    return changes


def plan_resealing(bundle: Bundle) -> list[Change]:
    """Return the changes that encrypt again, with the current key, as many files as fit in one commit."""
    files = SealedFiles(bundle)
    bytes_left = attachments.MAX_SEALED_BYTES
    changes = []
    for file in files.files:
        if bytes_left > 0 and attachments.is_under_another_key(bundle, file) and (old := files.open(file)):
            new = sealed_files.seal(bundle.keys, old.contents)
            changes += [Change(file, old.stored, None, True), Change(new.file, None, new.stored, True, file)]
            bytes_left -= len(old.stored)
    return changes


def _plan_unsealing(bundle: Bundle, plan: Plan) -> list[Change]:
    """Return the changes that decrypt the files of each encrypted note that the plan makes public.

    A public note that only names an encrypted file does not decrypt it.
    """
    files = SealedFiles(bundle)
    found = {
        sealed_file.file: sealed_file
        for note in _find_turned_public(plan)
        for sealed_file in files.used_by(note.path, iter_file_targets(note))
    }
    changes: list[Change] = []
    written: dict[str, bytes] = {}
    for file, stored, (path, data, modified) in found.values():
        if is_in_private_folder(path):
            continue
        # Another file may have taken the path meanwhile.
        for place in iter_numbered_paths(path):
            if not (place in written or bundle.stamp(place)):
                written[place] = data
                changes.append(Change(place, None, attach_time(data, modified), True, file))
            if data == (written[place] if place in written else attachments.read(bundle, place)):
                break
        changes.append(Change(file, stored, None, True))
    return changes


def _find_turned_public(plan: Plan) -> Iterator[Document]:
    """Yield the notes that the plan takes out of a private file and makes public."""
    leaving = {change.path for change in plan.changes if change.private and change.new is None}
    for change in plan.changes:
        if change.new and change.origin in leaving and layout.is_note_file(change.path):
            with suppress(InvalidError, LimitError):
                if not (note := Document(change.path, change.new, 0)).is_private:
                    yield note


def _plan_removals(bundle: Bundle, inventory: Inventory, purged: list[PrivateNote]) -> list[Change]:
    """Return the changes that remove the encrypted files which only the `purged` notes use.

    Nothing would ever show those files again.
    """
    files = SealedFiles(bundle)
    found = [sealed_file for note in purged for sealed_file in files.used_by(note.path, note.targets)]
    if not found:
        return []
    others = list(inventory.private_notes.values())
    if not all(others):  # a note that no key here opens may use them
        return []
    users = [(note.path, note.targets) for note in others if note]
    users += [(note.path, list(iter_file_targets(note))) for note in inventory.public_notes()]
    needed = {sealed_file.file for path, targets in users for sealed_file in files.used_by(path, targets)}
    return [
        Change(file, stored, None, True)
        for file, stored, contents in found
        if file not in needed and not is_in_private_folder(contents.path)
    ]
