"""Build the tar headers and padding that frame each file in the archive.

They follow from the manifest alone, so a restore compares them and parses nothing. We avoid `tarfile`, whose output may
change with the version of Python.
"""

from collections.abc import Iterable

from .manifest import ManifestEntry

_BLOCK = 512
END = bytes(2 * _BLOCK)
_NAME_BYTES = 100
_MAX_SIZE = 8**11 - 1  # the most that the size field holds
_FILE, _FOLDER, _PAX = b"0", b"5", b"x"  # tar's type flags


def header(path: str, size: int) -> bytes:
    """Return the header of a file, or of a folder if `path` ends in a slash. Long names and sizes use pax records."""
    name = path.encode(errors="surrogateescape")
    kind = _FOLDER if path.endswith("/") else _FILE
    extended = b"" if name.isascii() and len(name) <= _NAME_BYTES else _build_pax_record(b"path", name)
    if size > _MAX_SIZE:
        extended += _build_pax_record(b"size", b"%d" % size)
        size = 0
    if not extended:
        return _build_block(name, size, kind)
    before = _build_block(b"PaxHeader", len(extended), _PAX) + extended + build_padding(len(extended))
    return before + _build_block(name[:_NAME_BYTES], size, kind)


def build_padding(size: int) -> bytes:
    """Return the zeros that fill the last block of a file of this size."""
    return bytes(-size % _BLOCK)


def compute_size(entries: Iterable[ManifestEntry]) -> int:
    """Return the size of the archive that holds these entries."""
    return sum(len(header(path, size)) + size + len(build_padding(size)) for path, size, _ in entries) + len(END)


def _build_pax_record(key: bytes, value: bytes) -> bytes:
    """Build a pax record. It begins with its length, which counts its own digits."""
    rest = b" %s=%s\n" % (key, value)
    estimate = len(rest) + len(str(len(rest)))
    length = len(rest) + len(str(estimate))  # counting the digits may itself add a digit
    return b"%d%s" % (length, rest)


def _build_block(name: bytes, size: int, kind: bytes) -> bytes:
    """Build a ustar header with no owner and no time."""
    numbers = b"%07o\0%07o\0%07o\0%011o\0%011o\0" % (0o700 if kind == _FOLDER else 0o600, 0, 0, size, 0)
    magic = b"ustar\x0000"
    checksum = b"%06o\0 " % sum(name + numbers + b" " * 8 + kind + magic)
    return (name.ljust(_NAME_BYTES, b"\0") + numbers + checksum + kind + bytes(100) + magic).ljust(_BLOCK, b"\0")
