"""Make and change keys, and encrypt the private notes that are already there."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial

from secondbrain.core import files
from secondbrain.core.advice import advise
from secondbrain.core.errors import ExistsError, NotFoundError, RefusedError, storage_error
from secondbrain.core.lock import Lock
from secondbrain.notes.conflicts import private_by_their_note
from secondbrain.notes.links.relations import unnaming
from secondbrain.reports import Encryption
from secondbrain.storage.bundle import attachments, layout
from secondbrain.storage.bundle import key_file as key_files
from secondbrain.storage.bundle.gate import Gate
from secondbrain.storage.bundle.sealed import is_altered
from secondbrain.storage.commits import private_files as file_plans
from secondbrain.storage.commits import scrubbing
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan, replacement
from secondbrain.storage.commits.record import SYNC
from secondbrain.storage.commits.undo import SEALING
from secondbrain.storage.okf import envelope, merge
from secondbrain.storage.okf.document import Document

from .status import private_files, status

_BATCH_BYTES = 32 * 2**20


def init(store: Coordinator, *, force: bool) -> Encryption:
    path = store.bundle.keys.path
    if files.is_inside(path, store.bundle.root):
        raise RefusedError(f"The key {path} would lie in the Bundle, beside what it protects. Choose another key_file.")
    # A wrong --bundle is refused here too. A second key is easily lost, when the first is at last copied over it.
    if status(store).unreadable and not store.bundle.keys.exist and not force:
        raise RefusedError(
            "This brain has encrypted notes, so it has a key already. Copy that file from the other device, or from "
            f"your backup, to {path}. If it is lost for good, make another with: {advise('crypto init', force=True)}"
        )
    _add_key(store, first=True)
    advice = (
        f"Back up {path} now, in a password manager for one: without it, no encrypted note can be read. "
        "Copy it to your other devices, and do not make another there."
    )
    return _advising(advice, status(store))


def rotate(store: Coordinator, actor: str) -> Encryption:
    """The new key is saved beside the old before any note changes, so every note is readable at every moment."""
    _need_key(store)
    status(store)
    store.state.check_format()
    _add_key(store, first=False)
    advice = (
        f"Back up {store.bundle.keys.path} again, and copy it to your other devices: they cannot read the notes yet."
    )
    return _advising(advice, seal(store, actor))


def _advising(advice: str, report: Encryption) -> Encryption:
    return report._replace(warnings=[advice, *report.warnings])


def _need_key(store: Coordinator) -> None:
    if not store.bundle.keys.by_id():
        raise NotFoundError(f"There is no key at {store.bundle.keys.path}. Make one with: {advise('crypto init')}")


def _add_key(store: Coordinator, *, first: bool) -> None:
    keys, key = store.bundle.keys, key_files.new_key()
    try:
        if files.is_inside(keys.path, store.config.home):
            store.config.make_home()
        files.make_private_folder(os.path.dirname(keys.path))
        with Lock(f"{keys.path}.lock", 10):
            if first and keys.exist:
                raise ExistsError(
                    f"There is a key at {keys.path}, and it was kept. For a new one: {advise('crypto rotate')}"
                )
            text = f"{key}\n".encode() + (_key_text(keys.path) if keys.by_id() else b"")
            files.write_private(os.path.realpath(keys.path), text)  # a link may lead to the copy that is kept
    except OSError as error:
        raise storage_error(error, f"write {keys.path}") from error
    _remove_drafts(keys)


def _key_text(path: str) -> bytes:
    """The key file with its comments, in a form that can follow a line of ASCII."""
    with open(path, "rb") as file:
        data = file.read()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "ignore").encode()
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"").rstrip() + b"\n"


def _remove_drafts(keys: key_files.Keys) -> None:
    """Those that a killed `_add_key` left. A draft's first key was never used; the rest may be last copies."""
    folder, name = os.path.split(os.path.realpath(keys.path))
    with suppress(OSError), Lock(f"{keys.path}.lock", 10):  # a folder that cannot be written must not stop `seal`
        for draft in os.listdir(folder):
            if re.fullmatch(re.escape(name) + files.DRAFT, draft):
                path = os.path.join(folder, draft)
                if set(key_files.keys_in(_key_text(path))[1:]) <= set(keys.by_id().values()):
                    files.remove(path)


def seal(store: Coordinator, actor: str) -> Encryption:
    _need_key(store)
    _remove_drafts(store.bundle.keys)
    changed, warnings = _seal_in_batches(store, SEALING, actor, _plan_batch)
    warnings += _seal_in_batches(store, SEALING, actor, _plan_files)[1]
    if key_files.has_package():
        store.between_writes(partial(scrubbing.seal_remains, store.state))
    report = status(store)
    return report._replace(changed=changed, warnings=[*dict.fromkeys(warnings + report.warnings)])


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
    unnamed, warnings = unnaming(store, [note for note in notes if not note.envelope], ())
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
