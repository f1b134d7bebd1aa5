"""Hash what stays the same when a note's file is moved, renamed or edited: its name, its inode or its bytes."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from secondbrain.core.hashing import content_hash
from secondbrain.core.paths import name_of

from .folder import Bundle

_GET_GENERATION = 0x80087601  # FS_IOC_GETVERSION


def hash_trait(bundle: Bundle, kind: str, value: str) -> str:
    """Hash a value, so that it matches only a value of the same kind in the same Bundle."""
    return content_hash(f"{bundle.root}\0{kind}\0{value}".encode("utf-8", "surrogatepass"))[:16]


def read_traits(bundle: Bundle, path: str, data: bytes) -> tuple[str, str, str]:
    """Return the hashes of a note's name, inode and bytes."""
    return (
        hash_trait(bundle, "name", name_of(path)),
        hash_trait(bundle, "inode", identify_inode(bundle.full(path))),
        hash_trait(bundle, "content", content_hash(data)),
    )


def identify_inode(file: str) -> str:
    """Return a file's inode. Linux gives a deleted file's number to the next new one, but with another generation."""
    inode = ""
    with suppress(OSError):
        inode = str(os.lstat(file).st_ino)
        if sys.platform == "linux":
            import fcntl

            with open(file, "rb", buffering=0) as stream:
                inode += f".{fcntl.ioctl(stream, _GET_GENERATION, bytes(8)).hex()}"
    return inode
