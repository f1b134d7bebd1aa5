"""Copy one state of the Bundle into a snapshot's blobs, on this device.

Editors ignore our lock. So each file is read once, and those very bytes are classified, hashed and archived.
"""

from __future__ import annotations

import hashlib
import os
import stat
from contextlib import ExitStack
from typing import NamedTuple

from .. import files, limits
from ..bundle import attached
from ..bundle.folder import stamp_of
from ..bundle.outgoing import is_exposed, is_key, may_be_note
from ..errors import ChangedError, storage_error
from ..names import join
from ..okf.privacy import looks_private
from ..store.coordinator import Coordinator
from . import manifest, tar
from .meter import Meter, Progress
from .selection import LOCAL, UNCLAIMED, UNREADABLE, Selection

_READ = os.O_RDONLY | files.BINARY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_PIECE = 2**20
_OVERLAP = 64  # a private tag may lie across two pieces
_TRIES = 3


class Captured(NamedTuple):
    id: str
    times_id: str
    files: int
    size: int
    exposed: int  # private notes in the clear, if they were looked for
    left_out: dict[str, str]


class Spool(NamedTuple):
    """The files that take the blobs."""

    archive: str
    times: str
    manifest: str


def capture(store: Coordinator, spool: Spool, progress: Progress, *, classify: bool, withhold: bool) -> Captured:
    """`classify` counts the private notes in the clear, and `withhold` leaves out the attachments of such notes."""

    def attempt() -> Captured | None:
        try:
            with ExitStack() as closing:
                selection = Selection(store)
                paths = (join(path, name) for path, folder in selection.folders.items() for name in folder.files)
                staying = attached.withheld(store.bundle, paths if withhold else ())
                copier = _Copier(store, spool, closing, Meter(progress, selection.size), classify)
                captured = copier.copy(selection, staying)
                return captured if selection.still_holds() else None
        except (FileNotFoundError, NotADirectoryError):  # moved since it was listed
            return None
        except OSError as error:  # the full disk may be the home's, and not the Bundle's
            raise storage_error(error, f"copy {error.filename or 'the Bundle'} into {store.config.home}") from error

    for _ in range(_TRIES):
        had_lock = store.state.exists  # until its first write a Bundle has none, and that write may be starting now
        captured = store.between_writes(attempt)
        if captured and had_lock == store.state.exists:
            return captured
    raise ChangedError("Another program keeps adding or moving files in the Bundle. Let it finish, and push again.")


class _Copier:
    def __init__(self, store: Coordinator, spool: Spool, closing: ExitStack, meter: Meter, classify: bool) -> None:
        self._bundle = store.bundle
        self._archive, self._times, self._manifest = (closing.enter_context(open(file, "wb", _PIECE)) for file in spool)  # noqa: SIM115
        self._meter = meter
        self._classify = classify
        self._id, self._times_id = hashlib.sha256(manifest.HEAD), hashlib.sha256()
        self._files = self._size = self._exposed = 0
        self._left_out: dict[str, str] = {}

    def copy(self, selection: Selection, staying: set[str]) -> Captured:
        self._left_out = dict.fromkeys(staying, UNCLAIMED)
        self._manifest.write(manifest.HEAD)
        for path, folder in selection.folders.items():
            if path and folder.is_empty:
                self._archive.write(tar.header(f"{path}/", 0))
                self._record(manifest.Entry(f"{path}/", 0, hashlib.sha256().hexdigest()))
            for name in folder.files:
                if (file := join(path, name)) not in staying:
                    self._copy_file(file)
        self._archive.write(tar.END)
        counts = self._files, self._size, self._exposed
        return Captured(self._id.hexdigest(), self._times_id.hexdigest(), *counts, selection.left_out | self._left_out)

    def _record(self, entry: manifest.Entry) -> None:
        self._manifest.write(line := entry.line)
        self._id.update(line)

    def _copy_file(self, path: str) -> None:
        start = self._archive.tell()
        for _ in range(_TRIES):
            try:
                descriptor = os.open(self._bundle.full(path), _READ)
            except PermissionError:
                self._left_out[path] = UNREADABLE
                return
            try:
                if self._copy_open(path, descriptor):
                    return
            finally:
                os.close(descriptor)
            self._archive.seek(start)
            self._archive.truncate()
        raise ChangedError(f"Another program keeps writing to {path}. Let it finish, and push again.")

    def _copy_open(self, path: str, descriptor: int) -> bool:
        """False if the file changed as it was read."""
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            return False
        size, is_note = status.st_size, self._classify and may_be_note(path)
        piece = _read(descriptor, min(size, limits.ENVELOPE_BYTES + 1 if is_note else _PIECE))
        if is_key(piece):
            self._left_out[path] = LOCAL
            return True
        exposed = is_note and is_exposed(path, piece)
        digest, left = hashlib.sha256(), size
        self._archive.write(tar.header(path, size))
        while piece:
            digest.update(piece)
            self._archive.write(piece)
            self._meter(len(piece))
            left -= len(piece)
            tail, piece = piece[-_OVERLAP:], _read(descriptor, min(left, _PIECE))
            if is_note and piece and not exposed:
                exposed = looks_private(tail + piece)
        if left or stamp_of(os.fstat(descriptor)) != stamp_of(status):
            return False
        self._archive.write(tar.padding(size))
        self._record(manifest.Entry(path, size, digest.hexdigest()))
        self._times.write(modified := b"%d\n" % status.st_mtime_ns)
        self._times_id.update(modified)
        self._files += 1
        self._size += size
        self._exposed += exposed
        return True


def _read(descriptor: int, size: int) -> bytes:
    """Fewer than `size` bytes only at the end of the file."""
    data = b""
    while len(data) < size and (more := os.read(descriptor, size - len(data))):
        data += more
    return data
