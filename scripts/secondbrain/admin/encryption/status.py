"""Which private notes are encrypted, which are not, and what to do about it."""

from __future__ import annotations

import os
from collections import Counter

from secondbrain.core.advice import advise, pip_install
from secondbrain.core.formatting import counted, printable
from secondbrain.notes.sealing import private_files
from secondbrain.storage.bundle import attachments, layout
from secondbrain.storage.bundle import key_file as key_files
from secondbrain.storage.bundle.gate import Gate
from secondbrain.storage.bundle.inventory import Inventory
from secondbrain.storage.bundle.sealed import is_altered
from secondbrain.storage.bundle.sealed_files import SealedFiles
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.private_files import LARGEST

from .results import Encryption


def _file_warnings(store: Coordinator, *, naming: bool) -> list[str]:
    """Tell of the private files, other than notes, that are in the clear."""
    paths = sorted(Gate(store.bundle, store.config).private_files())
    if not paths:
        return []
    step = advise("crypto seal" if store.bundle.keys.exist else "crypto init")
    warnings = [f"{counted(len(paths), 'private file is', 'private files are')} in the clear. Run: {step}"]
    if any(os.path.getsize(store.bundle.full(path)) > LARGEST for path in paths):
        warnings.append(f"A file over {LARGEST // 2**20} MB is not encrypted, and stays on this device.")
    if naming:
        warnings += [f"{printable(path)} is private, and in the clear." for path in paths]
    return warnings


def _encrypted_files(store: Coordinator) -> list[str]:
    """Name the encrypted files that no note uses, as nothing else leads to them."""
    files = SealedFiles(store.bundle)
    notes = filter(None, Inventory(store.bundle).private_notes.values()) if files.files else ()
    used = {one.file for note in notes for one in files.used_by(note.path, note.targets)}
    paths = {one.contents.path for file in files.files if file not in used and (one := files.open(file))}
    return [
        f"{path} is encrypted, and no note uses it. Copy it out with: {advise('attachment', path, output='.')}"
        for path in sorted(map(printable, paths))
        if not attachments.name_in(path)
    ]


def status(store: Coordinator, *, naming: bool = False) -> Encryption:
    def look() -> tuple[dict[str, str | None], list[tuple[str, int]]]:
        sql = "SELECT problem, unnamed FROM files WHERE problem != '' AND note = 0"
        return private_files(store), store.db.execute(sql).fetchall()

    private, skipped = store.read(look)
    current, *retired = [*store.bundle.keys.by_id()] or [""]
    locked = Counter(problem for problem, _ in skipped if problem.startswith(layout.LOCKED))
    broken = sum(is_private for problem, is_private in skipped if problem not in locked)
    unsealed = [file for file, key in private.items() if key is None]
    old = sum(key in retired for key in private.values())
    warnings = list(store.warnings)
    warnings += [
        f"{counted(count, 'private note')} cannot be read: {'it' if count == 1 else 'each'} {problem}."
        for problem, count in locked.items()
    ]
    if unsealed or old:
        what = f"{len(unsealed):,} in the clear" if unsealed else f"{old:,} under a retired key"
        step = "seal" if current else "init"
        warnings.append(f"Not all private notes are protected: {what}. Run: {advise(f'crypto {step}')}")
        warnings += [f"{path} is private, and in the clear." for path in unsealed if naming]
    warnings += [
        f"{file} is an encrypted note that another program has written in. Take out what was added, to read it again."
        for file in unsealed
        if file.startswith(f"{layout.ENVELOPES}/") and is_altered(store.bundle.document(file))
    ]
    warnings += _file_warnings(store, naming=naming)
    if naming:
        warnings += _encrypted_files(store)
    if broken:
        warnings.append(
            f"{broken:,} private files cannot be read as notes, nor encrypted. See: {advise('list', private=True)}"
        )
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
