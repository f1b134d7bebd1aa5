"""A Word document, read as a stream, so that no file can make it fill the memory."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from xml.parsers import expat

from secondbrain.core.errors import InvalidError, LimitError

from .prose import RAISED, Extract, Layout, heading, joined, literal, one_line, paragraphs

XML_BYTES = 64 * 2**20
_DEPTH = 256
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_ASIDES = {"Footnotes": "footnotes", "Endnotes": "endnotes", "Comments": "comments"}
_ASIDES |= {"Headers and footers": r"(?:header|footer)\d*"}
# Deleted text, the settings from before a change, and the second copy of a text box for older programs.
_UNSEEN = ("del", "moveFrom", "pPrChange", "Fallback", "tabs", "rt")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CHARACTERS |= {"sup": RAISED, "num": "(", "den": ")/("}  # in a formula
_TABLE_PARTS = {"tbl": "table", "tr": "row", "tc": "cell"}
Attributes = dict[str, str]


def read(data: bytes) -> Extract:
    if data.startswith(_OLD_OR_LOCKED):
        raise InvalidError("it needs a password, or is in Word's old format; save it as a .docx without one")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _extract(_Package(archive))
    except (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, LookupError, ValueError, RuntimeError):
        raise InvalidError("it is damaged, or not a Word document; open it in Word and save it again") from None


def _extract(package: _Package) -> Extract:
    styles = _styles(package)

    def text_of(part: str) -> str:
        package.parse(part, (body := _Body(styles)).start, body.end, body.characters)
        return body.layout.text()

    blocks = [text_of(package.parts(r"word/document\d*")[0])]
    for name, pattern in _ASIDES.items():
        if text := paragraphs(dict.fromkeys(map(text_of, package.parts(f"word/{pattern}")))):
            blocks += [heading(2, name), text]
    return Extract(paragraphs(blocks))


def _styles(package: _Package) -> dict[str, str]:
    """Each style's name by its id. Word translates the ids, but not the names."""
    names: dict[str, str] = {}
    ids = [""]

    def start(tag: str, attributes: Attributes) -> None:
        if tag == "style":
            ids[0] = attributes.get("styleId", "")
        elif tag == "name":
            names[ids[0]] = attributes.get("val", "")

    for part in package.parts(r"word/styles\d*"):
        package.parse(part, start, lambda tag: None, lambda text: None)
    return names


class _Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._left = XML_BYTES
        self._depth = 0

    def parts(self, pattern: str) -> list[str]:
        return sorted({name for name in self._archive.namelist() if re.fullmatch(rf"(?i){pattern}\.xml", name)})

    def parse(
        self,
        part: str,
        start: Callable[[str, Attributes], None],
        end: Callable[[str], None],
        text: Callable[[str], None],
    ) -> None:
        """Names come without their prefix, which makes Strict and Transitional documents the same."""
        if self._archive.getinfo(part).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError  # Word writes no other, and zipfile unpacks those without a bound

        def opened(tag: str, attributes: Attributes) -> None:
            self._depth += 1
            if self._depth > _DEPTH:
                raise LimitError(f"its XML is nested over {_DEPTH} deep, as no real document's is")
            start(_local(tag), {_local(name): value for name, value in attributes.items()})

        def closed(tag: str) -> None:
            self._depth -= 1
            end(_local(tag))

        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = opened, closed, text
        parser.StartDoctypeDeclHandler = _refuse_doctype
        with self._archive.open(part) as stream:
            while piece := stream.read(2**20):
                self._left -= len(piece)
                if min(self._left, XML_BYTES - self._archive.getinfo(part).file_size) < 0:
                    raise LimitError(f"it unpacks to over {XML_BYTES // 2**20} MB of XML; split it")
                parser.Parse(piece, False)
        parser.Parse(b"", True)


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _refuse_doctype(*_: object) -> None:
    raise InvalidError("its XML declares entities, as no Word document does; open it in Word and save it again")


class _Paragraph:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.style = ""
        self.is_item = False

    def markdown(self) -> str:
        if not one_line(text := joined(self.pieces).strip()):
            return ""
        if level := re.fullmatch(r"heading ?([1-9])|title", self.style):
            return heading(min(int(level[1] or 1), 6), text)
        return "- " * (self.is_item or self.style.startswith(("list bullet", "list number"))) + literal(text)


class _Body:
    def __init__(self, styles: dict[str, str]) -> None:
        self.layout = Layout()
        self._styles = styles
        self._open: list[_Paragraph] = []  # a text box has paragraphs inside a paragraph
        self._unseen = 0
        self._in_text = self._is_raised = self._was_raised = False

    def start(self, tag: str, attributes: Attributes) -> None:
        if self._unseen or tag in _UNSEEN:
            self._unseen += 1
        elif tag == "p":
            self._open.append(_Paragraph())
        elif tag in _TABLE_PARTS:
            self.layout.open(_TABLE_PARTS[tag])
        elif self._open:
            self._in_paragraph(self._open[-1], tag, attributes)

    def _in_paragraph(self, paragraph: _Paragraph, tag: str, attributes: Attributes) -> None:
        value = attributes.get("val", "")
        self._in_text = tag == "t"
        if tag in _CHARACTERS:
            paragraph.pieces.append(_CHARACTERS[tag])
        elif tag == "vertAlign" and value == "superscript":
            paragraph.pieces.append(RAISED * (not self._was_raised))  # Word cuts one number into several runs
            self._is_raised = True
        elif tag == "r":
            self._was_raised, self._is_raised = self._is_raised, False
        elif tag == "pStyle":
            paragraph.style = self._styles.get(value, value).lower()
        elif tag == "numId":
            paragraph.is_item = value != "0"
        elif tag == "docPr":  # a picture's alternative text
            self.layout.add(literal(attributes.get("descr", "").strip()))

    def end(self, tag: str) -> None:
        self._in_text = False
        if self._unseen:
            self._unseen -= 1
        elif tag == "p":
            self.layout.add(self._open.pop().markdown())
        elif tag == "tbl":
            self.layout.close_table()
        elif tag == "den" and self._open:
            self._open[-1].pieces.append(")")

    def characters(self, text: str) -> None:
        if self._in_text and not self._unseen:
            self._open[-1].pieces.append(text)
