"""Every file below a folder that is not ours. No link is followed."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from secondbrain.core.formatting import printable
from secondbrain.core.limits import ENVELOPE_BYTES
from secondbrain.core.paths import NOTE_SUFFIXES, join
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.export_policy import is_exposed, is_local, may_be_note
from secondbrain.storage.bundle.folder import is_link
from secondbrain.storage.bundle.secret_files import is_secret_file

NOTE, OTHER = "note", "other"
# For anything else, its kind is the reason to leave it.
LINK = "it is a symbolic link, which is not followed"
HIDDEN = "it is hidden, or in a hidden folder"
TRASHED = "it is in the source's trash"
LOCAL = "it is a program's own working file"
_PIECE = 2**20


class WalkedFile(NamedTuple):
    path: str
    kind: str
    size: int = 0
    modified: float = 0.0


def walk(root: str, folder: str = "") -> Iterator[WalkedFile]:
    """In order. A `.git` folder is one entry, and our own state is none."""
    try:
        with os.scandir(os.path.join(root, folder)) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        if not folder:
            raise
        yield WalkedFile(f"{folder}/", f"it cannot be read: {error.strerror}")
        return
    for entry in entries:
        path = join(folder, entry.name)
        if not entry.is_dir(follow_symlinks=False) or is_link(entry.path):
            yield _found(path, entry)
        elif entry.name == ".git":
            yield WalkedFile(f"{path}/", HIDDEN)
        elif layout.is_too_deep(path):
            yield WalkedFile(f"{path}/", f"it {layout.TOO_DEEP}")
        elif entry.name != layout.STATE:
            yield from walk(root, path)


def _found(path: str, entry: os.DirEntry[str]) -> WalkedFile:
    if path[0] == "." or "/." in path:
        return WalkedFile(path, TRASHED if layout.is_trashed(path) else HIDDEN)
    if not entry.is_file(follow_symlinks=False):
        return WalkedFile(path, LINK if is_link(entry.path) else "it is not a regular file")
    if printable(path) != path:
        return WalkedFile(path, "its name is not UTF-8")
    try:
        status = entry.stat(follow_symlinks=False)
    except OSError as error:
        return WalkedFile(path, f"it cannot be read: {error.strerror}")
    kind = NOTE if path.lower().endswith(NOTE_SUFFIXES) else LOCAL if is_local(path) else OTHER
    return WalkedFile(path, kind, status.st_size, status.st_mtime)


def file_hash(file: str) -> str:
    digest = hashlib.sha256()
    with open(file, "rb") as stream:
        while piece := stream.read(_PIECE):
            digest.update(piece)
    return digest.hexdigest()


def regular_hash(file: str) -> str:
    """Empty for a folder, a link or anything else that is not a regular file."""
    return file_hash(file) if os.path.isfile(file) and not is_link(file) else ""


def holds_secret(root: str, found: WalkedFile) -> bool:
    """Tell whether an attachment is really a key, an environment file, a database or a copy of a private note."""
    if is_secret_file(file := os.path.join(root, found.path)):
        return True
    if not may_be_note(found.path):
        return False
    with open(file, "rb") as stream:
        return is_exposed(found.path, stream.read(ENVELOPE_BYTES))
