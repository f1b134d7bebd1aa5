"""Turn bytes into text: in the encoding that is declared, or else in UTF-8. No encoding is ever guessed."""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence

from .advice import advise
from .errors import InvalidError
from .formatting import some_of

NOT_UTF8 = "is not UTF-8"  # how the problem of a file in another encoding begins
_MARKS = (  # that of UTF-32 begins with that of UTF-16, so it comes first
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_SPACED_BY_NULS = r"[\t-~]\0{1,3}[\t-~]\0|\0[\t-~]\0{1,3}[\t-~]"


class EncodingError(InvalidError):
    """Bytes are not in the encoding that they were read in. The message reads on from the file's name."""


def find_mark(data: bytes) -> tuple[bytes, str]:
    """Return the byte-order mark that `data` starts with, and the encoding that it declares. Both may be empty."""
    if not b"\1" <= data[:1] < b"\xef":  # most files are spared the loop
        for mark, encoding in _MARKS:
            if data.startswith(mark):
                return mark, encoding
    return b"", ""


def decode(data: bytes, declared: str = "", errors: str = "strict") -> str:
    """Return the text without its byte-order mark, which counts over `declared`. Raises EncodingError."""
    mark, marked = find_mark(data)
    encoding, data = marked or declared or "utf-8", data[len(mark) :]
    try:
        text = data.decode(encoding, errors)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise EncodingError(f"is not {encoding.upper()} (see line {line})") from None
    if errors == "strict" and is_spaced_by_nuls(text):
        raise EncodingError(f"is not {encoding.upper()} (it has NUL bytes, as UTF-16 with no byte-order mark has)")
    return text


def is_spaced_by_nuls(text: str) -> bool:
    """Tell whether letters have NULs between them. Wide encodings look so when read as UTF-8, and raise no error."""
    return "\0" in text and bool(re.search(_SPACED_BY_NULS, text))


def advise_converting(path: str = "PATH") -> str:
    """Word the next step for notes that are not UTF-8."""
    command = advise("convert", path, encoding="NAME")
    return f"Name the encoding, such as cp1252, shift_jis or utf-16-le, in: {command}"


def describe_problem(name: str, problem: str, path: str = "PATH") -> str:
    """Word a file's problem for the reader. The index stores problems, so they cannot hold advice themselves."""
    if problem.startswith(NOT_UTF8):
        return f"{name} {problem}. {advise_converting(path)}"
    return f"{name} {problem}."


def describe_unconverted(paths: Sequence[str | None]) -> str:
    """Word the one warning for all notes that are not UTF-8. None stands for a private note, which is not named."""
    names = some_of([path or "a private note" for path in paths])
    if len(paths) == 1:
        subject, place = f"{paths[0] or 'A private note'} is", paths[0] or "."
    else:
        subject, place = f"{len(paths):,} notes ({names}) are", "."
    return f"{subject} not UTF-8, so search misses some words. {advise_converting(place)}"
