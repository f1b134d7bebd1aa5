"""What may leave the device. Sync and snapshots both ask here."""

from __future__ import annotations

import re
from functools import cache

from ..errors import InvalidError, LimitError
from ..names import folder_of, name_of
from ..okf import envelope
from ..okf.document import Document
from ..okf.privacy import looks_private
from . import layout
from .keys import keys_in

SMALL = 2**16  # bytes. An attachment below this is searched for keys
# In the syntax of .gitignore. Each applies in any folder, and to all that lies below a folder of that name.
# But a note is no database, whatever its folder is called.
_SECRETS = ("*.key", "*.key.lock", "*.pem", "id_rsa", "id_ecdsa", "id_ed25519", "*.env", ".env.*", ".envrc")
DATABASES = [f"*.{kind}{part}" for kind in ("db", "sqlite", "sqlite3") for part in ("", "-wal", "-shm", "-journal")]
LOCAL = {
    "Keys and secrets": _SECRETS,
    "Databases": (*DATABASES, "*.db.lock", "*.db.sweep"),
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
    return _matches(path, ".git", *(pattern for patterns in LOCAL.values() for pattern in patterns))


def is_in_database(path: str) -> bool:
    """Whether it lies below a folder that is named like one."""
    return bool(_matcher(*DATABASES).search(folder_of(path)))


def _matches(path: str, *patterns: str) -> bool:
    if not _matcher(*patterns).search(path):
        return False
    is_note = bool(name_of(path)) and layout.is_note_file(path)
    return not is_note or bool(_matcher(*(one for one in patterns if one not in DATABASES)).search(path))


def may_hold_secrets(path: str) -> bool:
    """A database counts, as an index holds the text of private notes."""
    return _matches(path, *_SECRETS, *DATABASES, layout.STATE) and name_of(path) != "Thumbs.db"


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
