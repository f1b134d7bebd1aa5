"""Sign the notices of hard deletes, so that a remote cannot make one up.

A signature covers the parent of the commit that carries it, so it is worth nothing in any other commit.
"""

from __future__ import annotations

import hmac
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress

from secondbrain.core.errors import BrainError
from secondbrain.storage.bundle.key_file import Keys

from .commit_messages import PURGED, SIGNED, CommitLog, write_notices
from .repository import TreeEntry


def sign(keys: Keys, parent: str, files: Iterable[tuple[str, str]]) -> list[str]:
    """Return the notices that sign each path and blob. Every key signs, as another device may lack the latest."""
    return write_notices(SIGNED, (_sign(key, parent, *file) for file in files for key in _read_keys(keys)))


def find_purged(keys: Keys, log: CommitLog) -> tuple[Mapping[str, TreeEntry], Mapping[str, TreeEntry]]:
    """Return the announced hard deletes that this device obeys, and those that it does not.

    With an encryption key, it obeys those that the current key has signed. With none, it has to obey them all.
    """
    announced = log.find_announced(PURGED)
    if not (announced and keys.exist):
        return announced, {}
    signatures = log.find_signatures()
    signed = {
        path: entry
        for key in _read_keys(keys)[:1]
        for path, entry in announced.items()
        if any(_sign(key, parent, path, entry.blob) in found for parent, found in signatures)
    }
    return signed, {path: entry for path, entry in announced.items() if path not in signed}


def _sign(key: str, parent: str, path: str, blob: str) -> str:
    message = os.fsencode(f"second-brain hard delete\0{parent}\0{path}\0{blob}")
    return hmac.digest(key.encode(), message, "sha256").hex()[:32]


def _read_keys(keys: Keys) -> list[str]:
    """Return the keys, the current one first. A damaged key file has none, and must not stop a sync."""
    with suppress(BrainError):
        return list(keys.by_id().values())
    return []
