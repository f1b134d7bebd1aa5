"""Detect the format of a file or folder to import, and read it."""

from __future__ import annotations

import os

from secondbrain.core.decoding import EncodingError, decode
from secondbrain.core.errors import InvalidError, NotFoundError, RefusedError, storage_error
from secondbrain.core.paths import NOTE_SUFFIXES
from secondbrain.core.progress import Progress
from secondbrain.exchange.given_paths import is_overlapping
from secondbrain.exchange.transfer.source import ImportSource
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.okf.conversion import ask_for_encoding, to_utf8
from secondbrain.storage.okf.text import normalize_line_ends

from . import folders

_PACKED = {
    b"PK\x03\x04": "a zip file or a workbook. Unpack it, or save it as CSV",
    b"\x1f\x8b": "compressed. Unpack it first",
    b"SQLite format 3\0": "a database. Name the folder of notes instead",
}


def read(bundle: Bundle, path: str, progress: Progress, codec: str | None, *, all_files: bool) -> ImportSource:
    """Read a folder of notes, one note, or a JSON or CSV file. The Bundle is needed only for its path and keys."""
    if not os.path.exists(path):
        raise NotFoundError(f"There is nothing at {path}. Check the path.")
    try:
        if os.path.isdir(path):
            if is_overlapping(path, bundle.root):
                raise RefusedError(
                    f"{path} and the Bundle {bundle.root} are one folder, or one is in the other. "
                    "Notes in the Bundle need no import; name a folder apart from it."
                )
            return folders.read_folder(path, bundle.keys, progress, codec, all_files=all_files)
        if path.lower().endswith(NOTE_SUFFIXES):
            return folders.read_note(path, bundle.keys, codec)
        with open(path, "rb") as file:
            return read_data(path, file.read(), codec)
    except OSError as error:
        raise storage_error(error, f"read {error.filename or path}") from error


def read_data(path: str, data: bytes, codec: str | None) -> ImportSource:
    """Read the bytes of a JSON, JSON Lines or CSV file. An unknown suffix is judged by the first character."""
    from secondbrain.exchange.transfer.formats import csv_file, json_file

    for start, advice in _PACKED.items():
        if data.startswith(start):
            raise InvalidError(f"{path} is {advice}.")
    try:
        text = normalize_line_ends(decode(to_utf8(data, codec) if codec else data))
    except EncodingError as error:
        raise InvalidError(f"{path} {error}; {ask_for_encoding()}.") from None
    if not text.strip():
        raise InvalidError(f"{path} is empty. Check the path, or export it again.")
    source = ImportSource(path)
    suffix = os.path.splitext(path)[1].lower()
    is_json = suffix in (".json", ".jsonl", ".ndjson") or (suffix != ".csv" and text.lstrip()[0] in "[{")
    if is_json:
        json_file.read(source, text)
    else:
        csv_file.read(source, text)
    return source
