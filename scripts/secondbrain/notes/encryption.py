"""Make and change keys, and encrypt the private notes that are already there."""

from __future__ import annotations

import os
from collections import Counter
from functools import partial

from .. import files
from ..bundle import attached, layout
from ..bundle import keys as key_files
from ..bundle.sealed import is_altered
from ..errors import ExistsError, NotFoundError, RefusedError, pip_install, storage_error
from ..lock import Lock
from ..okf import envelope, merge
from ..okf.document import Document
from ..records import Encryption
from ..store import attaching, scrubbing
from ..store.coordinator import Coordinator
from ..store.plan import Change, Plan, replacement
from ..store.undo import SEALING
from ..wording import counted
from .conflicts import private_by_their_note
from .relations import unnaming

_BATCH_BYTES = 32 * 2**20


def init(store: Coordinator, *, force: bool) -> Encryption:
    path = store.bundle.keys.path
    if files.is_inside(path, store.bundle.root):
        raise RefusedError(f"The key {path} would lie in the Bundle, beside what it protects. Choose another key_file.")
    # A wrong --bundle is refused here too. A second key is easily lost, when the first is at last copied over it.
    if status(store).unreadable and not store.bundle.keys.exist and not force:
        raise RefusedError(
            "This brain has encrypted notes, so it has a key already. Copy that file from the other device, or from "
            f"your backup, to {path}. If it is lost for good, make another with: brain crypto init --force"
        )
    _add_key(store, first=True)
    advice = (
        f"Back up {path} now, in a password manager for one: without it, no encrypted note can be read. "
        "Copy it to your other devices, and do not make another there."
    )
    return status(store, first_warning=advice)


def rotate(store: Coordinator, actor: str) -> Encryption:
    """The new key is saved beside the old before any note changes, so every note is readable at every moment."""
    _need_key(store)
    status(store)
    _add_key(store, first=False)
    advice = (
        f"Back up {store.bundle.keys.path} again, and copy it to your other devices: they cannot read the notes yet."
    )
    report = seal(store, actor)
    return report._replace(warnings=[advice, *report.warnings])


def _need_key(store: Coordinator) -> None:
    if not store.bundle.keys.by_id():
        raise NotFoundError(f"There is no key at {store.bundle.keys.path}. Make one with: brain crypto init")


def _add_key(store: Coordinator, *, first: bool) -> None:
    keys, key = store.bundle.keys, key_files.new_key()
    try:
        if files.is_inside(keys.path, store.config.home):
            store.config.make_home()
        files.make_private_folder(os.path.dirname(keys.path))
        with Lock(f"{keys.path}.lock", 10):
            if first and keys.exist:
                raise ExistsError(f"There is a key at {keys.path}, and it was kept. For a new one: brain crypto rotate")
            text = "".join(f"{line}\n" for line in (key, *keys.by_id().values()))
            files.write_private(os.path.realpath(keys.path), text.encode())  # a link may lead to the copy that is kept
    except OSError as error:
        raise storage_error(error, f"write {keys.path}") from error


def seal(store: Coordinator, actor: str) -> Encryption:
    _need_key(store)
    changed, warnings = 0, []
    for plan_batch in (_plan_batch, _plan_attachments):
        while os.path.isdir(store.bundle.root):
            plan = store.write(SEALING, actor, partial(plan_batch, store), fresh=True)
            if not (files_sealed := [one.path for one in plan.changes if one.new and envelope.parse(one.new)]):
                break
            changed += sum(map(layout.is_note_file, files_sealed))
            warnings += [*store.warnings, *plan.warnings]
    if key_files.has_package():
        store.still(partial(scrubbing.seal_remains, store.state))
    report = status(store)
    return report._replace(changed=changed, warnings=[*dict.fromkeys(warnings + report.warnings)])


def _private_files(store: Coordinator) -> dict[str, str | None]:
    """Each file of a private note that can be read, with the id of its key."""
    found = {}
    for path, file in store.db.execute("SELECT path, envelope FROM notes WHERE private ORDER BY path").fetchall():
        sealed = envelope.parse(store.bundle.bytes_at(file) or b"") if file else None
        found[file or path] = sealed.key if sealed else None
    return found


def _plan_batch(store: Coordinator) -> Plan:
    current, notes, size = next(iter(store.bundle.keys.by_id())), [], 0
    for file, key in _private_files(store).items():
        # To encrypt an altered envelope would bury its note in a second one.
        if key != current and size < _BATCH_BYTES and not is_altered(note := store.bundle.document(file)):
            notes.append(note)
            size += len(note.data) + attached.size_of(store.bundle, attached.claim_of(note))
    unnamed, warnings = unnaming(store, [note for note in notes if not note.envelope], ())
    changes = [change for note in (*notes, *private_by_their_note(store)) for change in _sealing(note)]
    return Plan([*changes, *unnamed], warnings=warnings)


def _plan_attachments(store: Coordinator) -> Plan:
    """Those that were left in the clear: their note is gone, or was encrypted on another device."""
    paths, size = [], 0
    for path in sorted(attached.withheld(store.bundle, attached.in_folder(store.bundle))):
        if size < _BATCH_BYTES:
            paths.append(path)
            size += attached.size_of(store.bundle, path)
    return Plan(attaching.sealing(store.bundle, paths))


def _sealing(note: Document) -> list[Change]:
    return replacement(note, merge.as_private(note))


def status(store: Coordinator, *, naming: bool = False, first_warning: str | None = None) -> Encryption:
    def look() -> tuple[dict[str, str | None], list[tuple[str, int]]]:
        sql = "SELECT problem, unnamed FROM files WHERE problem != '' AND note = 0"
        return _private_files(store), store.db.execute(sql).fetchall()

    private, skipped = store.read(look, fresh=True)
    current, *retired = [*store.bundle.keys.by_id()] or [""]
    locked = Counter(problem for problem, _ in skipped if problem.startswith(layout.LOCKED))
    broken = sum(is_private for problem, is_private in skipped if problem not in locked)
    unsealed = [file for file, key in private.items() if key is None]
    old = sum(key in retired for key in private.values())
    warnings = [*filter(None, [first_warning]), *store.warnings]
    warnings += [
        f"{counted(count, 'private note')} cannot be read: {'it' if count == 1 else 'each'} {problem}."
        for problem, count in locked.items()
    ]
    if unsealed or old:
        what = f"{len(unsealed):,} in the clear" if unsealed else f"{old:,} under a retired key"
        step = "seal" if current else "init"
        warnings.append(f"Not all private notes are protected: {what}. Run: brain crypto {step}")
        warnings += [f"{path} is private, and in the clear." for path in unsealed if naming]
    warnings += [
        f"{file} is an encrypted note that another program has written in. Take out what was added, to read it again."
        for file in unsealed
        if file.startswith(f"{layout.ENVELOPES}/") and is_altered(store.bundle.document(file))
    ]
    if current and (bare := attached.withheld(store.bundle, attached.in_folder(store.bundle))):
        warnings.append(
            f"Attachments that no public note claims are in the clear: {len(bare):,}. Run: brain crypto seal"
        )
    if broken:
        warnings.append(f"{broken:,} private files cannot be read as notes, nor encrypted. See: brain list --private")
    if current and not key_files.has_package():
        warnings.append(f"There is a key, but {key_files.NO_PACKAGE}. Run: {pip_install('cryptography')}")
    return Encryption(
        key_file=store.bundle.keys.path,
        key=current or None,
        retired_keys=retired,
        strict=bool(store.config.get("require_encryption")),
        sealed=len(private) - len(unsealed),
        unsealed=len(unsealed) + broken,
        unreadable=sum(locked.values()),
        on_retired_keys=old,
        changed=0,
        warnings=warnings,
    )
