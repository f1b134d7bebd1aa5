"""What may leave the device. Sync and snapshots both ask here."""

from __future__ import annotations

import re
from functools import cache

from ..errors import InvalidError, LimitError
from ..names import name_of
from ..okf import envelope
from ..okf.document import Document
from ..okf.privacy import looks_private
from . import layout
from .keys import keys_in

SMALL = 2**16  # bytes. An attachment below this is searched for keys
# In the syntax of .gitignore. Each applies in any folder, and to all that lies below a folder of that name.
_SECRETS = ("*.key", "*.key.lock", "*.pem", "id_rsa", "id_ecdsa", "id_ed25519", "*.env", ".env.*", ".envrc")
_DATABASES = [f"*.{kind}{part}" for kind in ("db", "sqlite", "sqlite3") for part in ("", "-wal", "-shm", "-journal")]
LOCAL = {
    "Keys and secrets": _SECRETS,
    "Databases": (*_DATABASES, "*.db.lock", "*.db.sweep"),
    "Local state": (layout.STATE, ".stfolder", ".stversions", ".smart-env"),
    "Editors and systems": (
        *("**/.obsidian/workspace*", "**/.obsidian/cache", ".idea", ".vscode"),
        *("*.swp", "*.swo", "*~", ".#*", "*.tmp", ".DS_Store", "._*", "Thumbs.db", "desktop.ini"),
    ),
}


@cache
def _matcher(*patterns: str) -> re.Pattern[str]:
    parts = (re.escape(pattern.removeprefix("**/")).replace(r"\*", "[^/]*") for pattern in patterns)
    return re.compile(rf"(?i)(?:\A|/)(?:{'|'.join(parts)})(?:/|\Z)")


def is_local(path: str) -> bool:
    """Whether the file or folder at `path` belongs to this device alone, whatever it holds."""
    return bool(_matcher(".git", *(pattern for patterns in LOCAL.values() for pattern in patterns)).search(path))


def may_hold_secrets(path: str) -> bool:
    """A database counts, as an index holds the text of private notes."""
    return bool(_matcher(*_SECRETS, *_DATABASES, layout.STATE).search(path)) and name_of(path) != "Thumbs.db"


def is_key(data: bytes) -> bool:
    """Whether these are the bytes of a key file, under whatever name."""
    return len(data) < SMALL and b"=" in data and bool(keys_in(data))


def may_be_note(path: str) -> bool:
    """Notes, and the copies that editors and merge tools leave of them, such as `Diary.md.bak`."""
    return bool(re.search(r"(?i)\.(?:md|markdown)\b", name_of(path)))


def is_exposed(path: str, data: bytes) -> bool:
    """Whether a file holds a private note in the clear."""
    if not may_be_note(path) or envelope.parse(data):
        return False
    try:
        return Document(path, data, 0).is_private
    except (InvalidError, LimitError):
        return looks_private(data)
