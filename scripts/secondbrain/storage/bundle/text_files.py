"""Tell text files from archives and other binary files, and read a text file of any size in pieces."""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterator
from typing import BinaryIO

from secondbrain.core.paths import NOTE_SUFFIXES

ZIP, TAR, PDF = "zip", "tar", "pdf"
# Each compression is named for the module that unpacks it.
_CONTAINERS = {b"PK\x03\x04": ZIP, b"%PDF": PDF, b"\x1f\x8b\x08": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma"}
_BINARY = (b"%PDF", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"RIFF")
_CONTROL_BYTES = bytes([*range(1, 7), *range(14, 26), *range(28, 32)])
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_PIECE = 2**20
_OVERLAP = 2**14  # characters: more than the largest private key


def is_text(head: bytes) -> bool:
    """Check whether a file that begins with `head` is text.

    Compressed data has a control byte in about every eleven.
    """
    if head.startswith(_UTF16_MARKS):
        return True
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    return controls * 50 <= len(head) and not head.startswith(_BINARY)


def is_container(path: str, head: bytes) -> bool:
    """Check whether a file must be unpacked to be searched. A note never is, whatever it begins with."""
    return not path.lower().endswith(NOTE_SUFFIXES) and bool(container_kind(head))


def container_kind(head: bytes) -> str:
    """Return the format of a file that holds other files or packed text, or "" for any other file."""
    if head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]:
        return TAR
    kind = next((kind for mark, kind in _CONTAINERS.items() if head.startswith(mark)), "")
    return "" if kind == "bz2" and head[4:10] != b"1AY&SY" else kind


def get_encoding(head: bytes) -> str:
    """Return the encoding that a byte-order mark declares, or else UTF-8."""
    return "utf-16" if head.startswith(_UTF16_MARKS) else "utf-8-sig"


def read_pieces(stream: BinaryIO) -> Iterator[str]:
    """Read a text file of any size in pieces that overlap, and that begin and end between words."""
    stream.seek(0)
    yield from decode_pieces(stream.read)


def decode_pieces(read: Callable[[int], bytes]) -> Iterator[str]:
    """Do as `read_pieces` does, for a stream that can be read only once."""
    data = read(_PIECE)
    decoder = codecs.getincrementaldecoder(get_encoding(data))("replace")
    text = ""
    while data:
        text += decoder.decode(data).replace("\0", "")
        if not (data := read(_PIECE)):
            yield text
            return
        end = _find_break_before(text, len(text))
        yield text[:end]
        text = text[_find_break_before(text, max(end - _OVERLAP, 0)) :]


def _find_break_before(text: str, place: int) -> int:
    for separator in "\n, ":
        if (found := text.rfind(separator, max(place - _OVERLAP, 0), place)) >= 0:
            return found + 1
    return place
