"""Read a Word document. Its XML is streamed, so that no file can fill the memory."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from xml.parsers import expat

from secondbrain.core.errors import InvalidError, LimitError

from .prose import (
    SUPERSCRIPT,
    Extract,
    Layout,
    collapse_spaces,
    escape_markdown,
    format_heading,
    join_paragraphs,
    join_pieces,
)

XML_BYTES = 64 * 2**20
_MAX_DEPTH = 256
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_ASIDES = {"Footnotes": "footnotes", "Endnotes": "endnotes", "Comments": "comments"}
_ASIDES |= {"Headers and footers": r"(?:header|footer)\d*"}
# Deleted text, the settings from before a change, and the second copy of a text box for older programs.
_HIDDEN_TAGS = ("del", "moveFrom", "pPrChange", "Fallback", "tabs", "rt")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CHARACTERS |= {"sup": SUPERSCRIPT, "num": "(", "den": ")/("}  # in a formula
_TABLE_PARTS = {"tbl": "table", "tr": "row", "tc": "cell"}
Attributes = dict[str, str]


def read(data: bytes) -> Extract:
    """Return a document's text, followed by its notes, comments, headers and footers."""
    if data.startswith(_OLD_OR_LOCKED):
        raise InvalidError("it needs a password, or is in Word's old format; save it as a .docx without one")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _extract(_Package(archive))
    except (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, LookupError, ValueError, RuntimeError):
        raise InvalidError("it is damaged, or not a Word document; open it in Word and save it again") from None


def _extract(package: _Package) -> Extract:
    styles = _read_styles(package)

    def read_part(part: str) -> str:
        body = _Body(styles)
        package.parse(part, body.start, body.end, body.add_characters)
        return body.layout.render()

    blocks = [read_part(package.find_parts(r"word/document\d*")[0])]
    for name, pattern in _ASIDES.items():
        if text := join_paragraphs(dict.fromkeys(map(read_part, package.find_parts(f"word/{pattern}")))):
            blocks += [format_heading(2, name), text]
    return Extract(join_paragraphs(blocks))


def _read_styles(package: _Package) -> dict[str, str]:
    """Map each style's id to its name. Word translates the ids, but not the names."""
    names: dict[str, str] = {}
    style_id = ""

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal style_id
        if tag == "style":
            style_id = attributes.get("styleId", "")
        elif tag == "name":
            names[style_id] = attributes.get("val", "")

    for part in package.find_parts(r"word/styles\d*"):
        package.parse(part, start, lambda tag: None, lambda text: None)
    return names


class _Package:
    """The XML parts in a document's zip file, parsed within limits of size and depth."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._bytes_left = XML_BYTES
        self._depth = 0

    def find_parts(self, pattern: str) -> list[str]:
        return sorted({name for name in self._archive.namelist() if re.fullmatch(rf"(?i){pattern}\.xml", name)})

    def parse(
        self,
        part: str,
        start: Callable[[str, Attributes], None],
        end: Callable[[str], None],
        text: Callable[[str], None],
    ) -> None:
        """Stream one part to the handlers. Names lose their prefix, so Strict and Transitional files read alike."""
        if self._archive.getinfo(part).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError  # Word writes no other, and zipfile unpacks those without a bound

        def on_start(tag: str, attributes: Attributes) -> None:
            self._depth += 1
            if self._depth > _MAX_DEPTH:
                raise LimitError(f"its XML is nested over {_MAX_DEPTH} deep, as no real document's is")
            start(_strip_prefix(tag), {_strip_prefix(name): value for name, value in attributes.items()})

        def on_end(tag: str) -> None:
            self._depth -= 1
            end(_strip_prefix(tag))

        parser = expat.ParserCreate()
        parser.StartElementHandler = on_start
        parser.EndElementHandler = on_end
        parser.CharacterDataHandler = text
        parser.StartDoctypeDeclHandler = _refuse_doctype
        with self._archive.open(part) as stream:
            while piece := stream.read(2**20):
                self._bytes_left -= len(piece)
                if min(self._bytes_left, XML_BYTES - self._archive.getinfo(part).file_size) < 0:
                    raise LimitError(f"it unpacks to over {XML_BYTES // 2**20} MB of XML; split it")
                parser.Parse(piece, False)
        parser.Parse(b"", True)


def _strip_prefix(name: str) -> str:
    return name.rpartition(":")[2]


def _refuse_doctype(*_: object) -> None:
    raise InvalidError("its XML declares entities, as no Word document does; open it in Word and save it again")


class _Paragraph:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.style = ""
        self.is_item = False

    def render(self) -> str:
        text = join_pieces(self.pieces).strip()
        if not collapse_spaces(text):
            return ""
        if level := re.fullmatch(r"heading ?([1-9])|title", self.style):
            return format_heading(min(int(level[1] or 1), 6), text)
        if self.is_item or self.style.startswith(("list bullet", "list number")):
            return "- " + escape_markdown(text)
        return escape_markdown(text)


class _Body:
    """Collect the paragraphs and tables of one part from the XML parser's events."""

    def __init__(self, styles: dict[str, str]) -> None:
        self.layout = Layout()
        self._styles = styles
        self._open: list[_Paragraph] = []  # a text box has paragraphs inside a paragraph
        self._hidden_depth = 0
        self._in_text = self._is_superscript = self._was_superscript = False

    def start(self, tag: str, attributes: Attributes) -> None:
        if self._hidden_depth or tag in _HIDDEN_TAGS:
            self._hidden_depth += 1
        elif tag == "p":
            self._open.append(_Paragraph())
        elif tag in _TABLE_PARTS:
            self.layout.open(_TABLE_PARTS[tag])
        elif self._open:
            self._start_in_paragraph(self._open[-1], tag, attributes)

    def _start_in_paragraph(self, paragraph: _Paragraph, tag: str, attributes: Attributes) -> None:
        value = attributes.get("val", "")
        self._in_text = tag == "t"
        if tag in _CHARACTERS:
            paragraph.pieces.append(_CHARACTERS[tag])
        elif tag == "vertAlign" and value == "superscript":
            if not self._was_superscript:  # Word cuts one number into several runs
                paragraph.pieces.append(SUPERSCRIPT)
            self._is_superscript = True
        elif tag == "r":
            self._was_superscript, self._is_superscript = self._is_superscript, False
        elif tag == "pStyle":
            paragraph.style = self._styles.get(value, value).lower()
        elif tag == "numId":
            paragraph.is_item = value != "0"
        elif tag == "docPr":  # a picture's alternative text
            self.layout.add(escape_markdown(attributes.get("descr", "").strip()))

    def end(self, tag: str) -> None:
        self._in_text = False
        if self._hidden_depth:
            self._hidden_depth -= 1
        elif tag == "p":
            self.layout.add(self._open.pop().render())
        elif tag == "tbl":
            self.layout.close_table()
        elif tag == "den" and self._open:
            self._open[-1].pieces.append(")")

    def add_characters(self, text: str) -> None:
        if self._in_text and not self._hidden_depth:
            self._open[-1].pieces.append(text)
