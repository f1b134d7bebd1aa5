"""The bytes that frame a file in the archive.

They follow from the manifest alone, so a restore compares them and parses nothing. This is not `tarfile`, whose
output may change with the version of Python.
"""

from collections.abc import Iterable

from .manifest import ManifestEntry

_BLOCK = 512
END = bytes(2 * _BLOCK)
_NAME_BYTES = 100
_LARGEST = 8**11 - 1  # what the size field holds


def header(path: str, size: int) -> bytes:
    name, kind = path.encode(errors="surrogateescape"), b"5" if path.endswith("/") else b"0"
    extended = b"" if name.isascii() and len(name) <= _NAME_BYTES else _record(b"path", name)
    if size > _LARGEST:
        extended, size = extended + _record(b"size", b"%d" % size), 0
    if not extended:
        return _block(name, size, kind)
    before = _block(b"PaxHeader", len(extended), b"x") + extended + padding(len(extended))
    return before + _block(name[:_NAME_BYTES], size, kind)


def padding(size: int) -> bytes:
    return bytes(-size % _BLOCK)


def size_of(entries: Iterable[ManifestEntry]) -> int:
    return sum(len(header(path, size)) + size + len(padding(size)) for path, size, _ in entries) + len(END)


def _record(key: bytes, value: bytes) -> bytes:
    """A pax record begins with its length, which counts its own digits."""
    rest = b" %s=%s\n" % (key, value)
    return b"%d%s" % (len(rest) + len(str(len(rest) + len(str(len(rest))))), rest)


def _block(name: bytes, size: int, kind: bytes) -> bytes:
    """A ustar header with no owner and no time."""
    numbers = b"%07o\0%07o\0%07o\0%011o\0%011o\0" % (0o700 if kind == b"5" else 0o600, 0, 0, size, 0)
    magic = b"ustar\x0000"
    checksum = b"%06o\0 " % sum(name + numbers + b" " * 8 + kind + magic)
    return (name.ljust(_NAME_BYTES, b"\0") + numbers + checksum + kind + bytes(100) + magic).ljust(_BLOCK, b"\0")
