"""Decode a file into text with LF line ends, and apply edits that leave every other byte as it was."""

from collections.abc import Iterable, Iterator

from secondbrain.core.decoding import NOT_UTF8, EncodingError, advise_converting, decode, find_mark, is_spaced_by_nuls
from secondbrain.core.errors import InvalidError, RefusedError
from secondbrain.core.named_tuple import NamedTuple

_SAMPLE = 1024  # characters. A file is binary if over one in twenty of these is a NUL


class Splice(NamedTuple):
    """An edit that replaces the span from `start` to `end` of a Text's `plain` with `text`."""

    start: int
    end: int
    text: str


class Text:
    """A file in the encoding of its byte-order mark, or else in UTF-8.

    A file in another encoding has a `problem`. Each byte that cannot be read shows as U+FFFD, and an edit keeps it.
    Raises InvalidError, with the cause alone, for bytes that are not text.
    """

    __slots__ = ("_encoding", "_is_wide", "_mark", "_raw", "plain", "problem")

    def __init__(self, data: bytes) -> None:
        self._mark, marked = find_mark(data)
        self._encoding = marked or "utf-8"
        self._is_wide = False  # true for UTF-16 or UTF-32 with no byte-order mark
        self.problem = ""
        try:
            raw = readable = decode(data)
        except EncodingError as error:
            if self._encoding != "utf-8":
                raise InvalidError(f"{error}, though its byte-order mark says so; save it as UTF-8") from None
            raw = decode(data, errors="surrogateescape")
            self._is_wide = is_spaced_by_nuls(raw)
            self.problem = str(error)
            if self._is_wide:
                raw = raw.replace("\0", "")
            readable = _replace_stray_bytes(raw)
        if raw.count("\0", 0, _SAMPLE) * 20 > min(len(raw), _SAMPLE):
            raise InvalidError(f"{NOT_UTF8} (it is binary, or UTF-16 with no byte-order mark)")
        self._raw = raw
        self.plain = normalize_line_ends(readable)

    @property
    def newline(self) -> str:
        """The line end of the first line."""
        end = self.plain.find("\n")
        if end < 0 or self._raw[end] == "\n":
            return "\n"
        return "\r\n" if self._raw.startswith("\r\n", end) else "\r"

    def excerpt(self, start: int, end: int) -> str:
        """Return a span of `plain` for display.

        In a file with LF line ends, a carriage return is content and is kept.
        """
        if "\r" not in self._raw or self.newline != "\n":
            return self.plain[start:end]
        raw_start, raw_end = self._to_raw_offsets([start, end])
        return _replace_stray_bytes(self._raw[raw_start:raw_end])

    def splice(self, splices: Iterable[Splice]) -> bytes:
        """Return the file's bytes with these edits applied. The edits must not overlap."""
        ordered = sorted(splices, key=lambda splice: splice[:2])
        newline = self.newline
        offsets = self._to_raw_offsets([offset for splice in ordered for offset in splice[:2]])
        pieces, done = [], 0
        for splice, start, end in zip(ordered, offsets[::2], offsets[1::2], strict=True):
            check_text(splice.text)
            new = splice.text if newline == "\n" else normalize_line_ends(splice.text).replace("\n", newline)
            pieces += [self._raw[done:start], new]
            done = end
        pieces.append(self._raw[done:])
        # ASCII is the same in every encoding but the wide ones. Anything else would mix two encodings in one file.
        if self._is_wide or (self.problem and not all(splice.text.isascii() for splice in ordered)):
            raise RefusedError(f"The note {self.problem}, and this edit would damage it. {advise_converting()}")
        return self._mark + "".join(_separate_line_ends(pieces, newline)).encode(self._encoding, "surrogateescape")

    def _to_raw_offsets(self, offsets: list[int]) -> list[int]:
        """Convert ascending offsets in `plain` to offsets in the text with its original line ends."""
        found = []
        dropped = 0  # carriage returns so far
        crlf = self._raw.find("\r\n")
        for offset in offsets:
            while 0 <= crlf < offset + dropped:
                dropped += 1
                crlf = self._raw.find("\r\n", crlf + 2)
            found.append(offset + dropped)
        return found


def decode_every_way(data: bytes) -> Iterator[str]:
    """Yield each way to read the ASCII in a file of unknown encoding, so that a mark in any of them can be found."""
    yield normalize_line_ends(decode(data, errors="replace").replace("\0", ""))
    if b"\0" in data:
        for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
            yield normalize_line_ends(data.decode(encoding, "replace"))


def normalize_line_ends(text: str) -> str:
    """Convert CRLF and CR line ends to LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _separate_line_ends(pieces: list[str], newline: str) -> Iterator[str]:
    """Yield the pieces, which are old and new text by turns, so that a CR and an LF that meet stay two line ends."""
    is_after_cr = False
    for position, piece in enumerate(pieces):
        if piece:
            yield "\n" + piece if is_after_cr and piece[0] == "\n" else piece
            is_after_cr = piece[-1] == "\r" and (position % 2 == 0 or newline == "\r")


def _replace_stray_bytes(text: str) -> str:
    return text.translate(dict.fromkeys(range(0xDC80, 0xDD00), "\ufffd"))


def check_text(text: str) -> None:
    """Refuse what could not be read back from a note."""
    if "\0" in text:
        raise InvalidError("The text holds a NUL character, so it is not text. Remove it and try again.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidError("The text holds bytes that are not UTF-8. Convert it to UTF-8 and try again.") from None
