"""List the objects of a PDF in one pass, and unpack their streams.

The table of contents is ignored. So a damaged file is read too, and so are the objects that a later edit replaced.
"""

from __future__ import annotations

import base64
import re
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from .budget import Budget, UnsearchableError

REFERENCE = rb"(\d{1,10})\s{1,9}\d{1,5}\s{1,9}R\b"
_PIECE = 2**20
_MAX_STREAM_BYTES = 128 * 2**20
_HEADER = re.compile(rb"(?<!\d)(\d{1,10})\s{1,9}\d{1,5}\s{1,9}obj\b")
_STREAM = re.compile(rb">>\s{0,99}stream\r?\n?")
# Pictures, font programs, colour profiles and the table of contents.
_HAS_NO_TEXT = re.compile(rb"/Subtype\s*/(?:Image|Type1C|CIDFontType0C|OpenType)|/Length[123]\b|/Type\s*/XRef")


class PdfObject(NamedTuple):
    """An object's number, its dictionary or other value, and its stream as it is stored."""

    number: int
    value: bytes
    packed: bytes = b""


class PdfObjects:
    """The objects of a PDF, except for pictures and font programs."""

    def __init__(self, stream: BinaryIO, budget: Budget) -> None:
        self._budget = budget
        self.all: list[PdfObject] = []
        for found in filter(None, map(_parse_object, _split_objects(stream))):
            self.all += self._unpack_objects(found) if b"/ObjStm" in found.value else [found]
        self._latest = {found.number: found for found in self.all}

    def get(self, number: bytes) -> PdfObject:
        """Return the object with this number. A missing one is empty."""
        found = self._latest.get(int(number), PdfObject(0, b""))
        self._budget.spend(len(found.value))  # any number of pages may refer to one large object
        return found

    def follow(self, value: bytes, key: bytes) -> PdfObject | None:
        """Return the object to which a dictionary's key refers, or None if its value is no reference."""
        self._budget.spend(len(value))
        found = re.search(rb"/%s\s{1,9}%s" % (key, REFERENCE), value)
        return self.get(found[1]) if found else None

    def unpack(self, found: PdfObject) -> bytes:
        """Return an object's stream. One that is encrypted or damaged is empty."""
        data = found.packed
        try:
            if b"/ASCII85Decode" in found.value:
                self._budget.spend(4 * len(data))
                data = base64.a85decode(data.partition(b"~>")[0])
            if b"/FlateDecode" in found.value:
                data = zlib.decompressobj().decompress(data, min(self._budget.left, _MAX_STREAM_BYTES) + 1)
        except (ValueError, zlib.error):
            return b""
        if len(data) > _MAX_STREAM_BYTES:
            raise UnsearchableError
        self._budget.spend(len(data))
        return data

    def iter_embedded_files(self) -> Iterator[bytes]:
        """Yield the files that are attached to the PDF."""
        return (self.unpack(found) for found in self.all if found.packed and b"/EmbeddedFile" in found.value)

    def _unpack_objects(self, holder: PdfObject) -> Iterator[PdfObject]:
        """Yield the objects in an object stream, which begins with the number and the offset of each."""
        data = self.unpack(holder)
        first = int(found[1]) if (found := re.search(rb"/First\s+(\d{1,10})", holder.value)) else 0
        pairs = re.findall(rb"(\d{1,10})\s{1,9}(\d{1,10})", data[:first])
        places = sorted((first + int(offset), int(number)) for number, offset in pairs)
        for (start, number), (end, _) in zip(places, [*places[1:], (len(data), 0)], strict=False):
            yield PdfObject(number, data[start:end])


def _split_objects(stream: BinaryIO) -> Iterator[bytes]:
    """Yield the bytes up to each `endobj`, and those after the last."""
    pending = bytearray()
    while piece := stream.read(_PIECE):
        searched = max(len(pending) - len(b"endobj"), 0)
        pending += piece
        if (end := pending.rfind(b"endobj", searched)) >= 0:
            yield from bytes(pending[:end]).split(b"endobj")
            del pending[: end + len(b"endobj")]
        elif len(pending) > _MAX_STREAM_BYTES:
            raise UnsearchableError
    yield bytes(pending)


def _parse_object(data: bytes) -> PdfObject | None:
    if not (header := _HEADER.search(data)):
        return None
    if not (stream := _STREAM.search(data, header.end())):
        return PdfObject(int(header[1]), data[header.end() :])
    value = data[header.end() : stream.start() + 2]
    return None if _HAS_NO_TEXT.search(value) else PdfObject(int(header[1]), value, data[stream.end() :])
