"""Make and change keys, and encrypt the private notes that are already there."""

from __future__ import annotations

import codecs
import os
import re
from contextlib import suppress
from functools import partial

from secondbrain.core import files
from secondbrain.core.advice import advise
from secondbrain.core.errors import ExistsError, NotFoundError, RefusedError, storage_error
from secondbrain.core.lock import Lock
from secondbrain.notes.sealing import seal_all
from secondbrain.storage.bundle import key_file as key_files
from secondbrain.storage.commits import scrubbing
from secondbrain.storage.commits.coordinator import Coordinator

from .results import Encryption
from .status import status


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
    changed, warnings = seal_all(store, actor)
    if key_files.has_package():
        store.between_writes(partial(scrubbing.seal_remains, store.state))
    report = status(store)
    return report._replace(changed=changed, warnings=[*dict.fromkeys(warnings + report.warnings)])
