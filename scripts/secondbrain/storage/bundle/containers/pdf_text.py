"""Read the text of a PDF's pages, comments and form fields, well enough to search it for credentials."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import count

from .budget import Budget
from .pdf_objects import REFERENCE, PdfObject, PdfObjects

# A string that is never closed matches too, or each of its parentheses would start another search.
_STRING = rb"\((?:[^()\\]|\\.|\((?:[^()\\]|\\.){0,999}\)){0,9999}\)?|<[\dA-Fa-f\s]{0,40000}>"
_NAME = rb"/([^\s/<>\[\]()]{1,127})"
_NUMBER = rb"[-+]?[\d.]{1,20}"
_GAP = rb"-(?:1[5-9]\d|[2-9]\d\d|\d{4})[\d.]{0,20}(?=\s?[(<])"  # as wide as a space, in thousandths of the font's size
# A string, a choice of font, a move with its vertical part, a new line, or a gap between two strings.
_OPERATION = re.compile(
    rb"(?s)(%s)|%s\s+%s\s+Tf|\s(%s)\s+(T[dDm])|(T\*|['\"])|%s" % (_STRING, _NAME, _NUMBER, _NUMBER, _GAP)
)
_FIELD = re.compile(rb"(?s)/(?:Contents|V|URI)\s{0,9}(%s)" % _STRING)
_ESCAPE = re.compile(rb"(?s)\\(?:([0-7]{1,3})|(.))")
_ESCAPED = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f", b"\n": b""}
_CODE = rb"<([\dA-Fa-f]{2,4})>\s{0,9}"
_TARGET = rb"<([\dA-Fa-f]{1,32})>"
# Two ways to move along a line. Each program has its own habit of using them between words, or inside one.
_STEP, _JUMP = "\0", "\1"
_MAX_PARENTS = 20


class _Font:
    """Turns a font's codes into text. Most programs number a font's letters anew, and add a table to undo that."""

    def __init__(self, table: bytes, budget: Budget, *, is_wide: bool) -> None:
        self._encoding = "utf-16-be" if is_wide else "latin-1"
        self._letters: dict[int, str] = {}
        for section in table.split(b"beginbf")[1:]:
            entries = section.partition(b"endbf")[0]
            if section.startswith(b"char"):
                for code, target in re.findall(_CODE + _TARGET, entries):
                    self._letters[int(code, 16)] = _decode_target(target)
                continue
            for low, high, target, listed in re.findall(_CODE * 2 + rb"(?:%s|\[([^\[\]]*)\])" % _TARGET, entries):
                codes = range(int(low, 16), int(high, 16) + 1)
                budget.spend(16 * len(codes))
                targets = (b"%04x" % code for code in count(int(target, 16))) if target else re.findall(_TARGET, listed)
                self._letters.update(zip(codes, map(_decode_target, targets), strict=False))

    def decode(self, data: bytes) -> str:
        return data.decode(self._encoding, "replace").translate(self._letters)


def read_pdf_text(objects: PdfObjects, budget: Budget) -> Iterator[str]:
    """Yield the text of each page, and then that of the comments, fields and links."""
    fonts: dict[int, _Font] = {}

    def load_font(number: bytes) -> _Font:
        font = objects.get(number)
        if font.number not in fonts:
            table = objects.follow(font.value, b"ToUnicode")
            fonts[font.number] = _Font(objects.unpack(table) if table else b"", budget, is_wide=b"/Type0" in font.value)
        return fonts[font.number]

    for owner, content in _iter_contents(objects):
        if b"BT" in content:
            named = {name: load_font(number) for name, number in _list_fonts(objects, owner)}
            text = _read_content(content, named, load_font(b"0"))
            budget.spend(len(text))
            yield from _list_readings(text)
    strings = (_parse_string(string) for found in objects.all for string in _FIELD.findall(found.value))
    yield "\n".join(data.decode("utf-16" if data[:2] == b"\xfe\xff" else "latin-1", "replace") for data in strings)


def _list_readings(text: str) -> set[str]:
    """Spell a page with a space for every move, for the jumps alone, and for none."""
    text = unicodedata.normalize("NFKC", text)  # which undoes ligatures
    moves = ((" ", " "), ("", " "), ("", ""))
    return {re.sub("  +", " ", text.replace(_STEP, step).replace(_JUMP, jump)) for step, jump in moves}


def _iter_contents(objects: PdfObjects) -> Iterator[tuple[PdfObject, bytes]]:
    """Yield the drawing operations of each page and form, with the object that names their fonts."""
    pages = {}
    for found in objects.all:
        if contents := re.search(rb"/Contents\s{0,9}(\[[^\[\]]*\]|%s)" % REFERENCE, found.value):
            listed = objects.get(contents[2]) if contents[2] else None
            numbers = re.findall(REFERENCE, listed.value if listed and not listed.packed else contents[1])
            pages.update(dict.fromkeys(map(int, numbers), found))
    for found in objects.all:
        if found.packed and (found.number in pages or b"/Form" in found.value):
            yield pages.get(found.number, found), objects.unpack(found)


def _list_fonts(objects: PdfObjects, owner: PdfObject) -> list[tuple[bytes, bytes]]:
    """List the name and the object's number of each font of a page. A page may inherit them."""
    for _ in range(_MAX_PARENTS):
        if b"/Resources" in owner.value or not (parent := objects.follow(owner.value, b"Parent")):
            break
        owner = parent
    resources = (objects.follow(owner.value, b"Resources") or owner).value
    fonts = objects.follow(resources, b"Font")
    listed = fonts.value if fonts else b"".join(re.findall(rb"/Font\s{0,9}<<([^<>]*)", resources))
    return re.findall(_NAME + rb"\s{1,9}" + REFERENCE, listed)


def _read_content(content: bytes, fonts: dict[bytes, _Font], plain: _Font) -> str:
    parts = []
    font = plain
    line = b""  # the height at which the last line was placed
    for string, name, height, move, new_line in _OPERATION.findall(content):
        if string:
            parts.append(font.decode(_parse_string(string)))
        elif name:
            font = fonts.get(name, plain)
        elif move:
            is_level = height == line or (move != b"Tm" and not height.strip(b"-+0."))
            along = _JUMP if move == b"Tm" else _STEP
            parts.append(along if is_level else "\n")
            line = line if is_level else height
        else:
            parts.append("\n" if new_line else " ")
    return "".join(parts)


def _parse_string(written: bytes) -> bytes:
    """Return the bytes of a string in parentheses, or of one in hexadecimal digits."""
    if written.startswith(b"<"):
        digits = b"".join(written[1:-1].split())
        return bytes.fromhex(digits.decode() + "0" * (len(digits) % 2))
    return _ESCAPE.sub(_unescape, written[1:].removesuffix(b")"))


def _unescape(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8) % 256]) if escape[1] else _ESCAPED.get(escape[2], escape[2])


def _decode_target(digits: bytes) -> str:
    return bytes.fromhex(digits.decode().zfill(len(digits) + -len(digits) % 4)).decode("utf-16-be", "replace")
