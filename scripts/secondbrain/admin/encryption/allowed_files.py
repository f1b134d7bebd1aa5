"""Let the user decide that a file which the gate holds back may leave the device."""

from __future__ import annotations

import os

from secondbrain.core.advice import advise
from secondbrain.core.errors import InvalidError, NotFoundError, RefusedError, storage_error
from secondbrain.storage.bundle import attachments
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.bundle.gate import Gate, Reason
from secondbrain.storage.bundle.safe_paths import is_safe
from secondbrain.storage.commits.coordinator import Coordinator

from .results import Allowed


def allow(store: Coordinator, given: str, *, revoke: bool) -> Allowed:
    """Let a file that is held back leave the device, or with `revoke` hold it back again.

    The decision covers only what the file holds now, at this path and on this device.
    """
    path = _resolve_path(store.bundle, given)
    gate = Gate(store.bundle, store.config)
    try:
        holds = gate.holds(path)
        if not holds:
            raise InvalidError(f"Nothing holds {path} back, so there is nothing to decide.")
        if permanent := next((hold for hold in holds if not hold.marks), None):
            step = "Move it out of the Bundle to copy it yourself."
            if permanent.reason in (Reason.PRIVATE_NOTE, Reason.PRIVATE_FILE):
                step = f"Make it public, or encrypt it with: {advise('crypto seal')}"
            elif permanent.reason is Reason.OUR_KEY:
                step = "Take the key out."
            raise RefusedError(f"{path} never leaves as it is: it {permanent.cause}. {step}")
        marks = {mark for hold in holds for mark in hold.marks}
        if revoke:
            gate.allowed.remove(marks)
        else:
            gate.allowed.add(marks)
        if any(hold.reason is Reason.MOVED_OUT for hold in holds):
            _have_indexed_again(store, path)
    except OSError as error:
        raise storage_error(error, f"use {error.filename or path}") from error
    warnings = ["What has already been sent stays in the remote's history."] if revoke else []
    return Allowed(path, " and ".join(hold.cause for hold in holds), not revoke, warnings)


def _have_indexed_again(store: Coordinator, path: str) -> None:
    """Make every index read a note again, by moving its time on by the least that any file system records."""
    file = store.bundle.full(path)
    status = os.stat(file)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns + 2 * 10**9))
    store.reindex(lambda: None, full=False)


def _resolve_path(bundle: Bundle, given: str) -> str:
    """Find a file's path inside the Bundle.

    `given` is tried from the Bundle's root first, then as the shell means it.
    """
    if "\0" not in given:
        for file in (os.path.join(bundle.root, given), os.path.abspath(os.path.expanduser(given))):
            folder, name = os.path.split(file)
            path = os.path.join(os.path.realpath(folder), name).removeprefix(bundle.full("")).replace(os.sep, "/")
            if not os.path.isabs(path) and is_safe(path) and attachments.is_regular(bundle, path):
                return path
    raise NotFoundError(f"There is no file {given} in {bundle.root}. Give its path as the warning did.")
