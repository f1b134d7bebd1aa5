"""Read a file in the encoding that the user names."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator

from secondbrain.core.advice import option
from secondbrain.core.decoding import EncodingError, decode, find_mark
from secondbrain.core.errors import InvalidError

# Files labelled with one of these encodings often use its superset. Browsers read them with the superset too.
_EXTENDED = {"ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "tis-620": "cp874", "euc_kr": "cp949"}
_EXTENDED |= {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "big5": "cp950"}
_EXTENDED |= {"utf-16": "utf-16-le", "utf-32": "utf-32-le", "utf-8-sig": "utf-8"}
_ALIASES = {"windows-874": "cp874", "windows-31j": "cp932", "iso-8859-8-i": "iso8859-8", "macintosh": "mac-roman"}
_NOT_CHARSETS = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "utf-7", "charmap")
# A short line in an old encoding is often valid UTF-8 by accident: GBK's `学习` reads as `ѧϰ`. These hardly ever are.
_NO_ACCIDENT = (
    r"[\u2010-\u27bf\u3000-\u30ff\ufe0f-\uffef\U0001f000-\U0001faff]"  # punctuation, symbols, kana and emoji
    r"|[\u4e00-\ud7a3]{2}"  # Chinese or Korean
    r"|[a-z][\xc0-\u017f\u1ea0-\u1eff]|[\xc0-\u017f\u1ea0-\u1eff][a-z]"  # an accent within a Latin word
    r"|[^\x00-\x7f]{5}"
)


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
    """Convert a file from `codec`, unless it is UTF-8 or has a byte-order mark. Raises EncodingError.

    Text in it that is UTF-8 already, as an editor may have added, stays as it is.
    """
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
    if is_wide or codec.startswith("iso2022"):  # a line cannot be read by itself
        return decode(data, codec).encode()
    return "".join(_decode_lines(data, codec)).encode()


def _decode_lines(data: bytes, codec: str) -> Iterator[str]:
    """Read each line as UTF-8 or in `codec`. A line that could be either is read as the one above it was."""
    letters = bytes(range(256)).decode(codec, "replace")
    alphabet = frozenset(letters if len(letters) == 256 else "")  # empty if a character may take several bytes
    is_utf8 = False
    for number, line in enumerate(data.splitlines(keepends=True), 1):
        as_utf8, as_named = _decode_or_none(line, "utf-8"), _decode_or_none(line, codec)
        if as_utf8 is None:
            is_utf8 = False
            as_named = _decode_words(line, codec, alphabet) if alphabet else as_named
        elif as_utf8 != as_named:
            is_utf8 |= as_named is None or _is_within(as_utf8, alphabet) or bool(re.search(_NO_ACCIDENT, as_utf8))
        if (text := as_utf8 if is_utf8 else as_named) is None:
            raise EncodingError(f"is not {codec.upper()} (see line {number})")
        yield text


def _decode_words(line: bytes, codec: str, alphabet: frozenset[str]) -> str | None:
    """Read a line in `codec`, except the words that spell letters of its alphabet in UTF-8."""
    words = []
    for word in line.split(b" "):
        text = _decode_or_none(word, "utf-8")
        if not (text and _is_within(text, alphabet)):
            text = _decode_or_none(word, codec)
        if text is None:
            return None
        words.append(text)
    return " ".join(words)


def _is_within(text: str, alphabet: frozenset[str]) -> bool:
    # In cp1251, the UTF-8 bytes of a no-break space that starts a word are the word `В` and such a space.
    return alphabet.issuperset(text) and " \xa0" not in f" {text}"


def _decode_or_none(data: bytes, codec: str) -> str | None:
    try:
        return data.decode(codec)
    except UnicodeDecodeError:
        return None


def _is_utf8(data: bytes) -> bool:
    try:
        decode(data)
    except EncodingError:
        return False
    return True
