"""Read the words of an Office or OpenDocument file, without their formatting.

An editor cuts a word into runs at will, and a spreadsheet keeps its words apart from its cells. So the XML itself does
not show a credential. A table is given as in Markdown, where a column's heading tells what its values are.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from xml.parsers import expat

from .budget import Budget, Read, UnsearchableError

_PIECE = 2**20
_ROWS = ("tr", "row", "table-row")
_CELLS = ("tc", "c", "table-cell")
_PARAGRAPHS = ("p", "h", "comment", "f", "v")  # the last two are a cell's formula and value
_SPACES = ("tab", "s", "br", "line-break")
_PROPERTIES = r"docProps/|customXml/|meta\.xml|settings\.xml"  # parts in which each element is a value of its own
_MAX_COLUMNS = 100  # that are kept in line with their headings


def is_office_package(names: Collection[str]) -> bool:
    """Check whether a zip with these members is a document."""
    return "[Content_Types].xml" in names or ("mimetype" in names and "content.xml" in names)


class OfficeText:
    """Reads the XML parts of one document."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._shared: list[str] = []  # a workbook's words, to which its cells refer by number
        self._lines: list[str] = []
        self._text: list[str] = []
        self._row: list[str] | None = None
        self._width = 0
        self._is_reference = False
        self._has_paragraphs = False

    @staticmethod
    def comes_first(part: str) -> bool:
        """Check whether other parts refer to this one."""
        return part.endswith("sharedStrings.xml")

    def read(self, part: str, read: Read) -> Iterator[str]:
        """Yield the text of a part in pieces, each of whole lines."""
        self._row, self._width = None, 0
        self._has_paragraphs = not re.match(_PROPERTIES, part)
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.EntityDeclHandler = _refuse_entities
        parser.CharacterDataHandler = self._text.append
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end_shared if self.comes_first(part) else self._end
        with suppress(expat.ExpatError, LookupError):
            while data := read(_PIECE):
                parser.Parse(data)
                yield self._take_lines()
        yield self._take_lines() + self._take_text()

    def _take_lines(self) -> str:
        lines, self._lines = self._lines, []
        return "".join(lines)

    def _take_text(self) -> str:
        text = "".join(self._text)
        self._text.clear()
        return text

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag in _SPACES:
            self._text.append(" ")
        elif tag in _ROWS:
            self._end_row()  # of the table around this one
            self._row = []
        elif tag == "c" and self._row is not None:
            self._is_reference = attributes.get("t") == "s"
            self._row += [""] * (_find_column(attributes.get("r", "")) - len(self._row))

    def _end_shared(self, name: str) -> None:
        if name.rpartition(":")[2] == "si":
            self._shared.append(self._take_text())
            self._lines.append(f"{self._shared[-1]}\n")

    def _end(self, name: str) -> None:
        tag = name.rpartition(":")[2]
        if tag in _ROWS:
            self._end_row()
        elif tag in _CELLS and self._row is not None:
            text = self._take_text().strip()
            if self._is_reference and text.isdecimal() and int(text[:9]) < len(self._shared):
                text = self._shared[int(text[:9])]
                self._budget.spend(len(text))
            self._row.append(" ".join(text.split()))
        elif tag in _PARAGRAPHS or not self._has_paragraphs:
            if self._row is None:
                self._lines.append(f"{self._take_text()}\n")
            else:
                self._text.append(" ")

    def _end_row(self) -> None:
        if self._row:
            self._width = min(max(self._width, len(self._row)), _MAX_COLUMNS)
            cells = self._row + [""] * (self._width - len(self._row))
            self._lines.append(f"| {' | '.join(cells)} |\n")
        self._row = None


def _find_column(cell: str) -> int:
    """Return the column, from 0, of a cell such as `C7`. A workbook leaves empty cells out."""
    column = 0
    for letter in re.findall("[A-Z]", cell[:3]):
        column = column * 26 + ord(letter) - ord("A") + 1
    return min(column - 1, _MAX_COLUMNS)


def _refuse_entities(*declaration: object) -> None:
    raise UnsearchableError  # no editor writes one, and a few can expand without end
