"""List and hash the files below a folder that a user names. Symbolic links are never followed."""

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
# Every other kind is worded as the reason to skip the file.
LINK = "it is a symbolic link, which is not followed"
HIDDEN = "it is hidden, or in a hidden folder"
TRASHED = "it is in the source's trash"
LOCAL = "it is a program's own working file"
_CHUNK_BYTES = 2**20


class WalkedFile(NamedTuple):
    """A file that `walk` found. `kind` is NOTE, OTHER, or the reason to skip the file."""

    path: str
    kind: str
    size: int = 0
    modified: float = 0.0


def walk(root: str, folder: str = "") -> Iterator[WalkedFile]:
    """Yield the files below `root`, sorted by name. A `.git` folder is one entry, and our state folder is left out."""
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
            yield _classify(path, entry)
        elif entry.name == ".git":
            yield WalkedFile(f"{path}/", HIDDEN)
        elif layout.is_too_deep(path):
            yield WalkedFile(f"{path}/", f"it {layout.TOO_DEEP}")
        elif entry.name != layout.STATE:
            yield from walk(root, path)


def _classify(path: str, entry: os.DirEntry[str]) -> WalkedFile:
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
    if path.lower().endswith(NOTE_SUFFIXES):
        kind = NOTE
    elif is_local(path):
        kind = LOCAL
    else:
        kind = OTHER
    return WalkedFile(path, kind, status.st_size, status.st_mtime)


def hash_file(file: str) -> str:
    """Return a file's SHA-256, without holding the whole file in memory."""
    digest = hashlib.sha256()
    with open(file, "rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()


def hash_if_regular(file: str) -> str:
    """Hash a regular file. Return "" for a folder, a link or anything else."""
    return hash_file(file) if os.path.isfile(file) and not is_link(file) else ""


def has_secret(root: str, found: WalkedFile) -> bool:
    """Tell whether an attachment is really a key, an environment file, a database or a copy of a private note."""
    if is_secret_file(file := os.path.join(root, found.path)):
        return True
    if not may_be_note(found.path):
        return False
    with open(file, "rb") as stream:
        return is_exposed(found.path, stream.read(ENVELOPE_BYTES))
