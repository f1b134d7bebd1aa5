"""Walk the files in an archive or a document, and in those that it holds in turn. Nothing is written to the disk."""

from __future__ import annotations

import errno
import os
import posixpath
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from io import BytesIO
from typing import Any, BinaryIO, NamedTuple

from secondbrain.storage.bundle import text_files
from secondbrain.storage.bundle.export_policy import HEAD_BYTES
from secondbrain.storage.bundle.text_files import PDF, TAR, ZIP, container_kind

from .budget import Budget, Read, Unpacked, UnsearchableError
from .office import OfficeText, is_office_package
from .pdf_objects import PdfObjects
from .pdf_text import read_pdf_text

_MAX_DEPTH = 6
_MAX_IN_MEMORY = 128 * 2**20  # of a zip or a PDF inside another file, which cannot be read in one pass
_MEMBER_COST = 512  # bytes, so that empty files are not free
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, struct.error, EOFError, OverflowError, ValueError, OSError)
_ENCRYPTED = 1  # a flag of a zip's member
_PROSE = "text.txt"  # a document's text has no name, and must not be taken for a settings file


class Member(NamedTuple):
    """A file inside another. Read its `pieces` of text before taking the next member. A binary file has none."""

    name: str
    head: bytes
    pieces: Iterable[str]


def iter_members(name: str, head: bytes, stream: BinaryIO) -> Iterator[Member]:
    """Yield what a file holds. A damaged part gives what can be read of it. Raises UnsearchableError past a limit."""
    budget = Budget(stream.seek(0, os.SEEK_END))
    stream.seek(0)
    return _open_container(container_kind(head), name, stream, budget, 0)


@contextmanager
def _skipping_damage(*more: type[Exception]) -> Iterator[None]:
    try:
        yield
    except _DAMAGE + more as error:
        # The decompressors' own errors have no number. A zip with a wrong offset makes a seek fail as invalid.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
    except (RuntimeError, ImportError):  # a later version of a format, or a Python built without its module
        raise UnsearchableError from None


def _open_container(kind: str, name: str, stream: Any, budget: Budget, depth: int) -> Iterator[Member]:
    if depth > _MAX_DEPTH:
        raise UnsearchableError
    with _skipping_damage():
        if kind == ZIP:
            yield from _open_zip(stream, budget, depth)
        elif kind == TAR:
            yield from _open_tar(stream, budget, depth)
        elif kind == PDF:
            objects = PdfObjects(stream, budget)
            yield Member(_PROSE, b"", read_pdf_text(objects, budget))
            for data in objects.iter_embedded_files():
                yield from _open_member(_PROSE, BytesIO(data).read, budget, depth)
        else:
            module = import_module(kind)
            with module.open(stream) as file:
                read = _read_until_damage(file, getattr(module, "LZMAError", EOFError))
                yield from _open_member(posixpath.splitext(name)[0], read, budget, depth)


def _open_member(name: str, read: Read, budget: Budget, depth: int) -> Iterator[Member]:
    budget.spend(_MEMBER_COST)
    file = Unpacked(read, budget, HEAD_BYTES)
    kind = container_kind(file.head)
    if kind in (ZIP, PDF):
        data = file.read(_MAX_IN_MEMORY + 1)
        if len(data) > _MAX_IN_MEMORY:
            raise UnsearchableError
        yield from _open_container(kind, name, BytesIO(data), budget, depth + 1)
    elif kind:
        yield from _open_container(kind, name, file, budget, depth + 1)
    else:
        pieces = text_files.decode_pieces(file.read) if text_files.is_text(file.head) else ()
        yield Member(name, file.head, pieces)


def _read_until_damage(file: Any, *errors: type[Exception]) -> Read:
    """Make a reader for which a file ends where its damage begins. A plain `read` would drop the part before."""

    def read(size: int) -> bytes:
        data = bytearray()
        with _skipping_damage(*errors):
            while len(data) < size and (piece := file.read1(min(size - len(data), HEAD_BYTES))):
                data += piece
        return bytes(data)

    return read


def _open_tar(stream: BinaryIO, budget: Budget, depth: int) -> Iterator[Member]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for entry in archive:
            if entry.isreg() and (file := archive.extractfile(entry)):
                yield from _open_member(entry.name.removeprefix("./"), _read_until_damage(file), budget, depth)


def _open_zip(stream: BinaryIO, budget: Budget, depth: int) -> Iterator[Member]:
    with zipfile.ZipFile(stream) as archive:
        office = OfficeText(budget) if is_office_package(archive.namelist()) else None
        for entry in sorted(archive.infolist(), key=lambda entry: not OfficeText.comes_first(entry.filename)):
            if entry.flag_bits & _ENCRYPTED or not entry.file_size:
                continue
            # `zipfile` unpacks the other methods with no bound on memory, or not at all.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise UnsearchableError
            with _skipping_damage(), archive.open(entry) as file:
                if office and entry.filename.endswith(".xml"):
                    text = office.read(entry.filename, Unpacked(_read_until_damage(file), budget, 0).read)
                    yield Member(_PROSE, b"", text)
                else:
                    yield from _open_member(entry.filename, _read_until_damage(file), budget, depth)
