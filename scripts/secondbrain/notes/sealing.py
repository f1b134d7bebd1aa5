"""Encrypt the private notes and files that are still in the clear, or under a retired key."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from functools import partial

from secondbrain.storage.bundle import attachments, layout
from secondbrain.storage.bundle import key_file as key_files
from secondbrain.storage.bundle.gate import Gate
from secondbrain.storage.bundle.sealed import is_altered
from secondbrain.storage.commits import private_files as file_plans
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan, replacement
from secondbrain.storage.commits.record import SYNC
from secondbrain.storage.commits.undo import SEALING
from secondbrain.storage.okf import envelope, merge
from secondbrain.storage.okf.document import Document

from .conflicts import private_by_their_note
from .links.relations import plan_hide_link_titles

_BATCH_BYTES = 32 * 2**20


def private_files(store: Coordinator) -> dict[str, str | None]:
    """Each file of a private note that can be read, with the id of its key."""
    found = {}
    for path, file in store.db.execute("SELECT path, envelope FROM notes WHERE private ORDER BY path").fetchall():
        sealed = envelope.parse(store.bundle.bytes_at(file) or b"") if file else None
        found[file or path] = sealed.key if sealed else None
    return found


def seal_all(store: Coordinator, actor: str) -> tuple[int, list[str]]:
    """Encrypt every private note and file. Returns the number of notes encrypted, and warnings."""
    changed, warnings = _seal_in_batches(store, SEALING, actor, _plan_batch)
    return changed, warnings + _seal_in_batches(store, SEALING, actor, _plan_files)[1]


def seal_notes(store: Coordinator, actor: str, files: Collection[str]) -> int:
    """For sync: encrypt the private notes in these files, and all private parked versions. Returns how many."""
    return _seal_in_batches(store, SYNC, actor, partial(_plan_batch, only=set(files)))[0]


def _seal_in_batches(
    store: Coordinator, action: str, actor: str, plan_batch: Callable[[Coordinator], Plan]
) -> tuple[int, list[str]]:
    """Commit plans until one encrypts nothing. Returns the number of notes encrypted, and warnings."""
    changed, warnings = 0, []
    while os.path.isdir(store.bundle.root):
        plan = store.write(action, actor, partial(plan_batch, store))
        if not (sealed := [one.path for one in plan.changes if one.new and envelope.parse(one.new)]):
            break
        changed += sum(map(layout.is_note_file, sealed))
        warnings += [*store.warnings, *plan.warnings]
    return changed, warnings


def _plan_batch(store: Coordinator, only: set[str] | None = None) -> Plan:
    current, notes, size = next(iter(store.bundle.keys.by_id())), [], 0
    for file, key in private_files(store).items():
        if not (only is None or file in only or layout.conflict_of(file)):
            continue
        # To encrypt an altered envelope would bury its note in a second one.
        if key != current and size < _BATCH_BYTES and not is_altered(note := store.bundle.document(file)):
            notes.append(note)
            size += len(note.data) + attachments.size_of(store.bundle, attachments.claim_of(note))
    unnamed, warnings = plan_hide_link_titles(store, [note for note in notes if not note.envelope], ())
    changes = [change for note in (*notes, *private_by_their_note(store)) for change in _sealing(note)]
    return Plan([*changes, *unnamed], warnings=warnings)


def _plan_files(store: Coordinator) -> Plan:
    """Encrypt the private files that are in the clear, and then those under a retired key."""
    gate = Gate(store.bundle, store.config)
    return Plan(file_plans.sealing(gate, gate.usage.private) or file_plans.resealing(store.bundle))


def seal_held_files(store: Coordinator, actor: str) -> bool:
    """For sync: encrypt the files that came after their encrypted notes. Returns whether there were any."""

    def decide() -> Plan:
        gate = Gate(store.bundle, store.config)
        return Plan(file_plans.sealing(gate, gate.usage.sealable()))

    has_sealed = False
    while store.bundle.keys.exist and key_files.has_package() and store.write(SYNC, actor, decide).changes:
        has_sealed = True
    return has_sealed


def _sealing(note: Document) -> list[Change]:
    return replacement(note, merge.as_private(note))
