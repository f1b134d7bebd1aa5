"""Encode and load the file of one commit: a line of JSON, then the old and new bytes of each changed file.

The same file is the journal while the commit is under way, and its undo record afterwards. A sealed record is a line
that names no file, then the whole record as an encrypted token.
"""

import io
import json
from typing import Any, BinaryIO

from secondbrain.core.errors import BrainError, later_format_error
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.storage.bundle.key_file import Keys, UnreadableError

from .plan import Change, Dated, attach_time

SYNC = "sync"  # the action of every commit that sync makes
_FORMAT = 1
_TIME_KEYS = {"old": "was_modified", "new": "modified"}


class Record(NamedTuple):
    """A commit: who made it, when, and what it changes. The field names are the keys of the stored JSON."""

    id: str
    at: str
    by: str
    action: str
    changes: list[Change]
    made: list[str]  # the folders that the commit creates
    emptied: list[str]
    purge: bool
    undoes: str | None
    pulled: str | None = None
    key: str | None = None  # the id of the key that it is sealed with
    owner: str | None = None  # the actor that asked for it, who may not be its author. Release 0.1.0 wrote none
    session: str | None = None


def encode(record: Record) -> list[bytes]:
    """Return the chunks of the record's file."""
    entries = [_encode_change(change) for change in record.changes]
    header = json.dumps({"format": _FORMAT, **record._asdict(), "changes": entries})
    contents = [data for change in record.changes for data in (change.old, change.new) if data]
    return [header.encode() + b"\n", *contents]


def encode_sealed(record: Record, keys: Keys) -> list[bytes]:
    """Return the chunks of the record's file, encrypted with the current key."""
    key, token = keys.encrypt(b"".join(encode(record._replace(key=None))))
    return [*encode(record._replace(changes=[], made=[], emptied=[], key=key)), token]


def _encode_change(change: Change) -> dict[str, Any]:
    """Return the change's entry in the header, which has sizes in place of bytes."""
    entry = change._asdict()
    for side, data in (("old", change.old), ("new", change.new)):
        entry[side] = None if data is None else len(data)
        if isinstance(data, Dated):
            entry[_TIME_KEYS[side]] = data.modified
    return entry


def load(path: str, keys: Keys, *, contents: bool = True) -> Record | None:
    """Load a record, or return None if the file is damaged or gone. Without `contents`, the files in it read as empty.

    A sealed record that `keys` cannot open has no changes. A record of a later format raises.
    """
    try:
        with open(path, "rb") as file:
            record = _decode(path, file, contents)
            if record.key:
                try:
                    inner = io.BytesIO(keys.decrypt(record.key, file.read()))
                except (UnreadableError, BrainError):
                    return record
                record = _decode(path, inner, contents)._replace(key=record.key)
            return record
    except (FileNotFoundError, ValueError, KeyError, TypeError, OverflowError, RecursionError, MemoryError):
        return None


def _decode(path: str, file: BinaryIO, contents: bool) -> Record:
    header: dict[str, Any] = json.loads(file.readline())
    if header["format"] > _FORMAT:
        raise later_format_error(path)
    header["changes"] = [_decode_change(entry, file, contents) for entry in header["changes"]]
    record = Record(**{name: header[name] for name in Record._fields if name in header})
    if not _is_well_formed(record):
        raise ValueError("a field is of the wrong type")
    return record


def _decode_change(entry: dict[str, Any], file: BinaryIO, contents: bool) -> Change:
    old, new = (_read_side(file, entry[side], entry.get(_TIME_KEYS[side]), contents) for side in ("old", "new"))
    return Change(str(entry["path"]), old, new, entry["private"], entry["origin"])


def _is_well_formed(record: Record) -> bool:
    names = [*record.made, *record.emptied, *(change.origin or "" for change in record.changes)]
    texts = [record.id, record.at, record.by, record.action, record.undoes or "", record.pulled or "", *names]
    return all(isinstance(text, str) for text in texts)


def _read_side(file: BinaryIO, size: int | None, modified: float | None, contents: bool) -> bytes | None:
    if size is None:
        return None
    data = file.read(size if contents else 0)
    if contents and len(data) != size:
        raise ValueError("cut short")
    return data if modified is None else attach_time(data, float(modified))
