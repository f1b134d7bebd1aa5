"""Read a file in the encoding that the user names."""

from __future__ import annotations

import codecs

from secondbrain.core.advice import option
from secondbrain.core.decoding import EncodingError, decode, find_mark
from secondbrain.core.errors import InvalidError

# Files labelled with one of these encodings often use its superset. Browsers read them with the superset too.
_EXTENDED = {"ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "tis-620": "cp874", "euc_kr": "cp949"}
_EXTENDED |= {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "big5": "cp950"}
_EXTENDED |= {"utf-16": "utf-16-le", "utf-32": "utf-32-le", "utf-8-sig": "utf-8"}
_ALIASES = {"windows-874": "cp874", "windows-31j": "cp932", "iso-8859-8-i": "iso8859-8", "macintosh": "mac-roman"}
_NOT_CHARSETS = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "utf-7", "charmap")


def find_codec(label: str) -> str | None:
    """Return Python's name for the encoding that people or web pages call `label`, if there is one."""
    label = label.strip().lower().removeprefix("x-")
    try:
        name = codecs.lookup(_ALIASES.get(label, label)).name
        b"    ".decode(name, "replace")  # refuses zlib and the like
    except (LookupError, ValueError):
        return None
    return None if name in _NOT_CHARSETS else _EXTENDED.get(name, name)


def require_codec(label: str) -> str:
    """Return the codec for an encoding that the user gave, or an empty string if they gave none."""
    if not label:
        return ""
    if codec := find_codec(label):
        return codec
    raise InvalidError(f'There is no encoding "{label}". Name one such as cp1252, cp1251, shift_jis, gbk or utf-16-le.')


def ask_for_encoding() -> str:
    """Return the advice to name an encoding, worded to end the reason why a source was skipped."""
    return f"name its encoding, as in {option('encoding')} cp1252"


def to_utf8(data: bytes, codec: str) -> bytes:
    """Convert a whole file from `codec`, unless it is UTF-8 or has a byte-order mark. Raises EncodingError."""
    if find_mark(data)[0] or codec == "utf-8":
        decode(data)
        return data
    is_wide = codec.startswith(("utf-16", "utf-32"))
    has_nuls = b"\0" in data
    # Text in a wide encoding, or in ISO 2022, may be valid UTF-8 too.
    may_pass_for_utf8 = (is_wide and has_nuls) or (codec.startswith("iso2022") and data.isascii())
    if not may_pass_for_utf8 and _is_utf8(data):
        return data
    if is_wide != has_nuls:  # almost any bytes decode without an error, but each space of a wide encoding has a NUL
        raise EncodingError(f"is not {codec.upper()} (it has {'no ' if is_wide else ''}NUL bytes)")
    return decode(data, codec).encode()


def _is_utf8(data: bytes) -> bool:
    try:
        decode(data)
    except EncodingError:
        return False
    return True
