"""A file's bytes as text with plain line ends, and edits that leave every other byte as it was."""

import codecs
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import InvalidError, RefusedError

_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_WINDOWS = "cp1252"


class Splice(NamedTuple):
    """Put `text` in place of the span from `start` to `end` of a Text's `plain`."""

    start: int
    end: int
    text: str


class Text:
    """Raises InvalidError, with the cause alone, for bytes that are not text."""

    __slots__ = ("_encoding", "_mark", "_raw", "plain", "problem")

    def __init__(self, data: bytes) -> None:
        self._mark, self._encoding, self.problem = b"", "utf-8", ""
        if data[:1] >= b"\xef":
            self._mark, self._encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
            data = data[len(self._mark) :]
        try:
            raw = plain = data.decode(self._encoding)
        except UnicodeDecodeError:
            raw = self._decode_loosely(data)
            plain = _without_stray_bytes(raw)
        if "\0" in raw[:1024] and raw.count("\0", 0, 1024) * 20 > len(raw[:1024]):
            raise InvalidError("is binary, UTF-32, or UTF-16 with no byte-order mark; save it as UTF-8")
        self._raw = raw
        self.plain = plain_line_ends(plain)

    def _decode_loosely(self, data: bytes) -> str:
        """Each byte that cannot be read becomes a surrogate, which `splice` turns back into that byte."""
        if self._encoding != "utf-8":
            raise InvalidError("is damaged UTF-16; save it as UTF-8")
        raw = data.decode("utf-8", "surrogateescape")
        valid = data.decode("utf-8", "ignore")
        wide_characters = len(valid) - len(valid.encode("ascii", "ignore"))
        if self._mark or wide_characters >= len(raw) - len(valid):
            self.problem = "has bytes that are not UTF-8; save it as UTF-8"
            return raw
        self._encoding, self.problem = _WINDOWS, "is not UTF-8 and was read as Windows-1252; save it as UTF-8"
        return data.decode(_WINDOWS, "surrogateescape")

    @property
    def newline(self) -> str:
        """The line end of the first line."""
        end = self.plain.find("\n")
        if end < 0 or self._raw[end] == "\n":
            return "\n"
        return "\r\n" if self._raw.startswith("\r\n", end) else "\r"

    def excerpt(self, start: int, end: int) -> str:
        """A span for a reader. In a file with plain line ends a carriage return is content, and is kept."""
        if "\r" not in self._raw or self.newline != "\n":
            return self.plain[start:end]
        return _without_stray_bytes(self._raw[slice(*self._raw_offsets([start, end]))])

    def splice(self, splices: Iterable[Splice]) -> bytes:
        """The file with these edits, which must not overlap."""
        ordered, newline = sorted(splices, key=lambda splice: splice[:2]), self.newline
        offsets = self._raw_offsets([offset for splice in ordered for offset in splice[:2]])
        pieces, done = [], 0
        for splice, start, end in zip(ordered, offsets[::2], offsets[1::2], strict=True):
            check_text(splice.text)
            new = splice.text if newline == "\n" else plain_line_ends(splice.text).replace("\n", newline)
            pieces += [self._raw[done:start], new]
            done = end
        pieces.append(self._raw[done:])
        try:
            data = self._mark + "".join(_kept_apart(pieces, newline)).encode(self._encoding, "surrogateescape")
        except UnicodeEncodeError as error:
            raise RefusedError(
                f'The note is in Windows-1252, which has no "{error.object[error.start]}". '
                "Save it as UTF-8 in an editor, then try again."
            ) from None
        if self.problem and not all(map(str.isascii, pieces[1::2])) and Text(data)._encoding != self._encoding:
            raise RefusedError(  # the encoding is a guess, which this edit would tip
                "The note is not all UTF-8, and the new text would be misread in it. "
                "Save it as UTF-8 in an editor, then try again."
            )
        return data

    def _raw_offsets(self, offsets: list[int]) -> list[int]:
        """Where rising offsets into `plain` lie in the file's own text."""
        found, dropped, pair = [], 0, self._raw.find("\r\n")
        for offset in offsets:
            while 0 <= pair < offset + dropped:
                dropped, pair = dropped + 1, self._raw.find("\r\n", pair + 2)
            found.append(offset + dropped)
        return found


def plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _kept_apart(pieces: list[str], newline: str) -> Iterator[str]:
    """Old and new text by turns. Where line ends are mixed, a CR and an LF that meet must not become one line end."""
    is_after_cr = False
    for number, piece in enumerate(pieces):
        if piece:
            yield "\n" + piece if is_after_cr and piece[0] == "\n" else piece
            is_after_cr = piece[-1] == "\r" and (number % 2 == 0 or newline == "\r")


def _without_stray_bytes(text: str) -> str:
    return text.translate(dict.fromkeys(range(0xDC80, 0xDD00), "\ufffd"))


def check_text(text: str) -> None:
    """Refuse what could not be read back from a note."""
    if "\0" in text:
        raise InvalidError("The text holds a NUL character, so it is not text. Remove it and try again.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidError("The text holds bytes that are not UTF-8. Convert it to UTF-8 and try again.") from None
