"""Fetch a snapshot into a new folder, checking every byte of it."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import NamedTuple

from secondbrain.core import files
from secondbrain.core.errors import RefusedError, StorageError
from secondbrain.core.paths import folder_of
from secondbrain.core.progress import Progress

from . import catalog, manifest, tar
from .backends import PIECE, Backend
from .manifest import DamageError, ManifestEntry
from .meter import ByteCounter


class Unpacked(NamedTuple):
    folder: str
    files: int
    size: int
    is_dated: bool  # the files have their modification times back


class _Stream:
    """A blob, read in any lengths."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._rest = memoryview(b"")

    def take(self, size: int) -> Iterator[memoryview]:
        while size:
            if self.is_over():
                raise DamageError("its archive is cut short")
            piece, self._rest = self._rest[:size], self._rest[size:]
            size -= len(piece)
            yield piece

    def holds(self, expected: bytes) -> bool:
        return b"".join(self.take(len(expected))) == expected

    def is_over(self) -> bool:
        self._rest = self._rest or memoryview(next(filter(None, self._pieces), b""))
        return not self._rest


def unpack(backend: Backend, known: catalog.SnapshotCatalog, snapshot: str, work: str, progress: Progress) -> Unpacked:
    if lost := known.missing(snapshot):
        raise DamageError(f"{lost} is missing")
    listing, times, folder = (os.path.join(work, name) for name in ("manifest", "times", "bundle"))
    if download(backend, known, catalog.manifest_name(snapshot), listing) != snapshot:
        raise DamageError("its manifest does not match its id")
    total, found = tar.size_of(manifest.entries(listing)), known.sizes[catalog.archive_name(snapshot)]
    if found != total:
        raise DamageError(f"its archive has {found:,} bytes, and should have {total:,}")
    _check_space(work, total)
    os.mkdir(folder, 0o700)
    with closing(backend.get(catalog.archive_name(snapshot))) as pieces:
        count, size = _extract(_Stream(pieces), listing, folder, ByteCounter(progress, total))
    pointer = known.snapshots[snapshot]
    is_dated = False
    if pointer and (name := catalog.times_name(pointer.times_id)) in known.sizes:
        with suppress(DamageError, ValueError, OverflowError):  # the files are right, and are worth having undated
            if download(backend, known, name, times).startswith(pointer.times_id):
                _date(listing, times, folder)
                is_dated = True
    return Unpacked(folder, count, size, is_dated)


def _check_space(folder: str, size: int) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        raise StorageError(f"The snapshot needs {size // PIECE:,} MB, and {free // PIECE:,} are free. Free some space.")


def download(backend: Backend, known: catalog.SnapshotCatalog, name: str, file: str) -> str:
    """Returns the blob's hash."""
    digest = hashlib.sha256()
    _check_space(os.path.dirname(file), known.sizes[name])
    with open(file, "wb") as output, closing(backend.get(name)) as pieces:
        for piece in pieces:
            digest.update(piece)
            output.write(piece)
            if output.tell() > known.sizes[name]:
                raise DamageError(f"{name} is longer than the store says")
    return digest.hexdigest()


def _extract(stream: _Stream, listing: str, folder: str, meter: ByteCounter) -> tuple[int, int]:
    count = size = 0
    made = ""
    for entry in manifest.entries(listing):
        header, padding = tar.header(entry.path, entry.size), tar.padding(entry.size)
        if not stream.holds(header):
            raise DamageError(f"its archive does not hold {entry.path} as the manifest describes it")
        try:
            if folder_of(entry.path) != made:
                os.makedirs(os.path.join(folder, made := folder_of(entry.path)), exist_ok=True)
            is_right = entry.is_folder or _write(stream, entry, os.path.join(folder, entry.path), meter)
        except (FileExistsError, NotADirectoryError):
            raise RefusedError(
                f"{entry.path} clashes with another name in the snapshot. "
                "If they differ only in case or accents, pull to a disk that tells them apart."
            ) from None
        if not (is_right and stream.holds(padding)):
            raise DamageError(f"{entry.path} does not match its hash")
        meter(len(header) + len(padding))
        count, size = count + (not entry.is_folder), size + entry.size
    if not (stream.holds(tar.END) and stream.is_over()):
        raise DamageError("its archive does not end where the manifest does")
    meter(len(tar.END))
    return count, size


def _write(stream: _Stream, entry: ManifestEntry, path: str, meter: ByteCounter) -> bool:
    digest = hashlib.sha256()
    with open(path, "xb") as output:
        for piece in stream.take(entry.size):
            digest.update(piece)
            meter(output.write(piece))
    return digest.hexdigest() == entry.sha256


def _date(listing: str, times: str, folder: str) -> None:
    """A note with no date of its own is dated by its file, so lists and date filters depend on this."""
    with open(times, "rb") as lines:
        for entry in manifest.entries(listing):
            if not entry.is_folder:
                os.utime(os.path.join(folder, entry.path), ns=(modified := int(lines.readline(32)), modified))


def flush(unpacked: Unpacked) -> None:
    """Wait until all of it is on the disk."""
    folders = {folder: names for folder, _, names in os.walk(unpacked.folder)}
    files.flush_all([os.path.join(folder, name) for folder, names in folders.items() for name in names])
    for folder in folders:
        files.flush_folder(folder)
