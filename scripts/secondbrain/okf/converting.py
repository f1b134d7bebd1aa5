"""Read a file in the encoding that the user names, without damage to whatever is UTF-8 already."""

from __future__ import annotations

import codecs
import re

from ..advice import option
from ..decoding import EncodingError, decode, find_mark
from ..errors import InvalidError

# Files go by these names, but are in the larger encoding that extends each. Browsers read them so.
_EXTENDED = {"ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "tis-620": "cp874", "euc_kr": "cp949"}
_EXTENDED |= {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "big5": "cp950"}
_EXTENDED |= {"utf-16": "utf-16-le", "utf-32": "utf-32-le", "utf-8-sig": "utf-8"}
_ALIASES = {"windows-874": "cp874", "windows-31j": "cp932", "iso-8859-8-i": "iso8859-8", "macintosh": "mac-roman"}
_NOT_CHARSETS = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "utf-7", "charmap")
# Too long, or too particular, to be UTF-8 by accident.
_SURELY_UTF8 = rb"(?:[\xc2-\xdf][\x80-\xbf]){8}|(?:[\xe0-\xef][\x80-\xbf]{2}){4}|\xf0\x9f[\x8c-\xab][\x80-\xbf]"


def find_codec(label: str) -> str | None:
    """Return Python's name for the encoding that people or web pages call `label`, if there is one."""
    label = label.strip().lower().removeprefix("x-")
    try:
        name = codecs.lookup(_ALIASES.get(label, label)).name
        b"    ".decode(name, "replace")  # refuses zlib and the like
    except (LookupError, ValueError):
        return None
    return None if name in _NOT_CHARSETS else _EXTENDED.get(name, name)


def checked_codec(label: str) -> str:
    """Return the codec for an encoding that the user gave, or an empty string if they gave none."""
    if not label:
        return ""
    if codec := find_codec(label):
        return codec
    raise InvalidError(f'There is no encoding "{label}". Name one such as cp1252, cp1251, shift_jis, gbk or utf-16-le.')


def ask_for_encoding() -> str:
    """Word the next step for a source that cannot be read. It ends a reason to skip one."""
    return f"name its encoding, as in {option('encoding')} cp1252"


def to_utf8(data: bytes, codec: str) -> bytes:
    """Convert a file from `codec`. One that can be read as it is comes back unchanged. Raises EncodingError."""
    mark, marked = find_mark(data)
    if marked not in ("", "utf-8") or codec == "utf-8":
        decode(data)
        return data
    if codec.startswith("iso2022") and data.isascii():  # its escapes are valid UTF-8 too
        return decode(data, codec).encode()
    if data.count(0) * 20 <= len(data) and _read_utf8(data) is not None:  # UTF-16 may pass for UTF-8 with NULs
        return data
    if codec.startswith(("utf-16", "utf-32")):
        return _read_wide(data, codec).encode()
    if b"\0" in data:
        raise EncodingError(f"is not {codec.upper()} (it has NUL bytes, as UTF-16 and binary files have)")
    lines = data[len(mark) :].splitlines(keepends=True)
    is_double_byte = len(bytes(range(0xA1, 0xFF)).decode(codec, "replace")) < 0xFF - 0xA1
    return (
        mark + "".join(_read_line(line, number, codec, is_double_byte) for number, line in enumerate(lines, 1)).encode()
    )


def _read_utf8(data: bytes) -> str | None:
    try:
        return decode(data)
    except EncodingError:
        return None


def _read_wide(data: bytes, codec: str) -> str:
    """Almost any bytes pass for UTF-16, so a wrong choice has to be noticed by other means than an error."""
    for end in (data.partition(b"\0")[0], data.rpartition(b"\0")[2]):
        if len(end) > 4 and b"\n" in end and _read_utf8(end):
            raise EncodingError(f"is not all {codec.upper()} (it starts or ends with lines of UTF-8)")
    text = decode(data, codec)
    if not re.search(r"[\t-~]", text):
        raise EncodingError(f"is not {codec.upper()} (read so, it has no space, digit or line end)")
    return text


def _read_line(line: bytes, number: int, codec: str, is_double_byte: bool) -> str:
    """Programs append UTF-8 to files of any encoding, so each line is read by itself."""
    as_utf8 = _read_utf8(line)
    try:
        converted = line.decode(codec)
    except UnicodeDecodeError:
        if as_utf8 is None:
            raise EncodingError(f"is not {codec.upper()} (see line {number})") from None
        return as_utf8
    if as_utf8 is not None:
        # One Chinese or Korean character in five is also a two-byte character of UTF-8. Alone, those prove nothing.
        is_accident = is_double_byte and not re.search(rb"[\xe0-\xf4]|[A-Za-z]{2}\xc3|" + _SURELY_UTF8, line)
        return converted if is_accident else as_utf8
    if re.search(_SURELY_UTF8, line) or (not is_double_byte and _has_utf8_letters(line, codec)):
        raise EncodingError(f"mixes UTF-8 with another encoding in line {number}")
    return converted


def _has_utf8_letters(line: bytes, codec: str) -> bool:
    """Tell whether a line spells letters of `codec` in UTF-8, which that codec would show like `Ã©`."""
    runs = (_read_utf8(run) for run in re.findall(rb"[\x80-\xff]{2,}", line))
    return any(run and len(run.encode(codec, "ignore")) == len(run) for run in runs)
