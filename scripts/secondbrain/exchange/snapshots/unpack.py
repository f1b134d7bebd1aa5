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
from .byte_counter import ByteCounter
from .manifest import DamageError, ManifestEntry


class Unpacked(NamedTuple):
    """A snapshot that has been checked and written to a scratch folder."""

    folder: str
    files: int
    size: int
    is_dated: bool  # the files have their modification times back


class _Stream:
    """Reads a blob in pieces of any length."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._rest = memoryview(b"")

    def take(self, size: int) -> Iterator[memoryview]:
        """Yield the next `size` bytes, in pieces. Raises DamageError if there are fewer."""
        while size:
            if self.is_at_end():
                raise DamageError("its archive is cut short")
            piece, self._rest = self._rest[:size], self._rest[size:]
            size -= len(piece)
            yield piece

    def read_matches(self, expected: bytes) -> bool:
        """Read as many bytes as `expected` has, and return True if they are equal."""
        return b"".join(self.take(len(expected))) == expected

    def is_at_end(self) -> bool:
        self._rest = self._rest or memoryview(next(filter(None, self._pieces), b""))
        return not self._rest


def unpack(
    backend: Backend, contents: catalog.SnapshotCatalog, snapshot: str, work: str, progress: Progress
) -> Unpacked:
    """Download a snapshot into the folder `work`. Raises DamageError if it differs from what was pushed."""
    if lost := contents.find_missing_blob(snapshot):
        raise DamageError(f"{lost} is missing")
    manifest_file, times, folder = (os.path.join(work, name) for name in ("manifest", "times", "bundle"))
    if download(backend, contents, catalog.manifest_name(snapshot), manifest_file) != snapshot:
        raise DamageError("its manifest does not match its id")
    total = tar.compute_size(manifest.read_entries(manifest_file))
    found = contents.sizes[catalog.archive_name(snapshot)]
    if found != total:
        raise DamageError(f"its archive has {found:,} bytes, and should have {total:,}")
    _check_space(work, total)
    os.mkdir(folder, 0o700)
    with closing(backend.get(catalog.archive_name(snapshot))) as pieces:
        count, size = _extract(_Stream(pieces), manifest_file, folder, ByteCounter(progress, total))
    pointer = contents.snapshots[snapshot]
    is_dated = False
    if pointer and (name := catalog.times_name(pointer.times_id)) in contents.sizes:
        with suppress(DamageError, ValueError, OverflowError):  # the files are right, and are worth having undated
            if download(backend, contents, name, times).startswith(pointer.times_id):
                _restore_times(manifest_file, times, folder)
                is_dated = True
    return Unpacked(folder, count, size, is_dated)


def _check_space(folder: str, size: int) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        raise StorageError(f"The snapshot needs {size // PIECE:,} MB, and {free // PIECE:,} are free. Free some space.")


def download(backend: Backend, contents: catalog.SnapshotCatalog, name: str, file: str) -> str:
    """Save a blob to a file, and return its hash."""
    digest = hashlib.sha256()
    _check_space(os.path.dirname(file), contents.sizes[name])
    with open(file, "wb") as output, closing(backend.get(name)) as pieces:
        for piece in pieces:
            digest.update(piece)
            output.write(piece)
            if output.tell() > contents.sizes[name]:
                raise DamageError(f"{name} is longer than the store says")
    return digest.hexdigest()


def _extract(stream: _Stream, manifest_file: str, folder: str, count_bytes: ByteCounter) -> tuple[int, int]:
    """Write the archive's files to `folder`, checking each against the manifest. Return their count and size."""
    count = size = 0
    last_folder = ""
    for entry in manifest.read_entries(manifest_file):
        header, padding = tar.header(entry.path, entry.size), tar.build_padding(entry.size)
        if not stream.read_matches(header):
            raise DamageError(f"its archive does not hold {entry.path} as the manifest describes it")
        try:
            if folder_of(entry.path) != last_folder:
                last_folder = folder_of(entry.path)
                os.makedirs(os.path.join(folder, last_folder), exist_ok=True)
            is_right = entry.is_folder or _write(stream, entry, os.path.join(folder, entry.path), count_bytes)
        except (FileExistsError, NotADirectoryError):
            raise RefusedError(
                f"{entry.path} clashes with another name in the snapshot. "
                "If they differ only in case or accents, pull to a disk that tells them apart."
            ) from None
        if not (is_right and stream.read_matches(padding)):
            raise DamageError(f"{entry.path} does not match its hash")
        count_bytes(len(header) + len(padding))
        if not entry.is_folder:
            count += 1
            size += entry.size
    if not (stream.read_matches(tar.END) and stream.is_at_end()):
        raise DamageError("its archive does not end where the manifest does")
    count_bytes(len(tar.END))
    return count, size


def _write(stream: _Stream, entry: ManifestEntry, path: str, count_bytes: ByteCounter) -> bool:
    """Write the stream's next file to `path`. Return True if its hash is right."""
    digest = hashlib.sha256()
    with open(path, "xb") as output:
        for piece in stream.take(entry.size):
            digest.update(piece)
            count_bytes(output.write(piece))
    return digest.hexdigest() == entry.sha256


def _restore_times(manifest_file: str, times: str, folder: str) -> None:
    """Restore modification times. A note with no date of its own is dated by its file, in lists and filters."""
    with open(times, "rb") as lines:
        for entry in manifest.read_entries(manifest_file):
            if not entry.is_folder:
                modified = int(lines.readline(32))
                os.utime(os.path.join(folder, entry.path), ns=(modified, modified))


def flush(unpacked: Unpacked) -> None:
    """Wait until every unpacked file and folder is on the disk."""
    folders = {folder: names for folder, _, names in os.walk(unpacked.folder)}
    files.flush_all([os.path.join(folder, name) for folder, names in folders.items() for name in names])
    for folder in folders:
        files.flush_folder(folder)
