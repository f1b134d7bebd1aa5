"""One commit on disk: a line of JSON, then the old and new bytes of each file.

The same file is the journal while the commit is under way, and its undo record afterwards. A sealed record is a line
that names no file, then the whole record as a token.
"""

import io
import json
from typing import Any, BinaryIO

from secondbrain.core.errors import BrainError, later_format_error
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.storage.bundle.key_file import Keys, UnreadableError

from .plan import Change, Dated, dated

SYNC = "sync"  # the action of every commit that sync makes
_FORMAT = 1
_TIMES = {"old": "was_modified", "new": "modified"}


class Record(NamedTuple):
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
    entries = [
        change._asdict()
        | {side: None if data is None else len(data) for side, data in _sides(change)}
        | {_TIMES[side]: data.modified for side, data in _sides(change) if isinstance(data, Dated)}
        for change in record.changes
    ]
    header = json.dumps({"format": _FORMAT, **record._asdict(), "changes": entries})
    return [header.encode() + b"\n", *(data for change in record.changes for _, data in _sides(change) if data)]


def encode_sealed(record: Record, keys: Keys) -> list[bytes]:
    key, token = keys.encrypt(b"".join(encode(record._replace(key=None))))
    return [*encode(record._replace(changes=[], made=[], emptied=[], key=key)), token]


def _sides(change: Change) -> tuple[tuple[str, bytes | None], ...]:
    return ("old", change.old), ("new", change.new)


def load(path: str, keys: Keys, *, contents: bool = True) -> Record | None:
    """The record, or None if the file is damaged or gone. Without `contents`, the files in it read as empty.

    A sealed record that `keys` cannot open has no changes. One of a later format is refused.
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
    header["changes"] = [_change(entry, file, contents) for entry in header["changes"]]
    record = Record(**{name: header[name] for name in Record._fields if name in header})
    if not _is_well_formed(record):
        raise ValueError("a field is of the wrong type")
    return record


def _change(entry: dict[str, Any], file: BinaryIO, contents: bool) -> Change:
    old, new = (_take(file, entry[side], entry.get(_TIMES[side]), contents) for side in ("old", "new"))
    return Change(str(entry["path"]), old, new, entry["private"], entry["origin"])


def _is_well_formed(record: Record) -> bool:
    names = [*record.made, *record.emptied, *(change.origin or "" for change in record.changes)]
    texts = [record.id, record.at, record.by, record.action, record.undoes or "", record.pulled or "", *names]
    return all(isinstance(text, str) for text in texts)


def _take(file: BinaryIO, size: int | None, modified: float | None, contents: bool) -> bytes | None:
    if size is None:
        return None
    data = file.read(size if contents else 0)
    if contents and len(data) != size:
        raise ValueError("cut short")
    return data if modified is None else dated(data, float(modified))
