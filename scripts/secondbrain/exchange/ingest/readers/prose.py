"""What every reader returns, and plain text made safe to put in a note."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

TEXT_BYTES = 64 * 2**20
TOO_MUCH = f"it holds over {TEXT_BYTES // 2**20} MB of text; split it"
RAISED = "\x01"  # a control character, which no text keeps
_TIDY: dict[int, str | None] = {
    **dict.fromkeys([*range(9), *range(14, 32), *range(127, 160), 0xAD, 0xFEFF, *range(0xD800, 0xE000)]),
    **dict.fromkeys([11, 12, 0x85, 0x2028, 0x2029], "\n"),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},  # ligatures, such as fi
}
# What would become a heading, a fence, a rule, a tag, a link, a comment or HTML. A private mark is left to count.
_MARKUP = (
    r"(?m)^ {0,3}(?=#+(?:\s|$)|~~~|(?:=+|-{2,}) *$)"
    r"|(?<![^\s*(])(?=#(?!(?i:(?:[\w-]{1,50}/){0,5}(?:private|psych))\b|\d+(?:[\s!-,.:-@]|$))[^\s#])"
    r"|(?=\[\[|`|%%|<[A-Za-z/!?])|(?<=\])(?=[(:])"
)


class Extract(NamedTuple):
    text: str
    title: str = ""
    warnings: Sequence[str] = ()  # each reads on from the source's name
    tags: Sequence[str] = ()
    private: bool = False


def tidy(text: str) -> str:
    text = re.sub(r"\x1b\[[\d;]{0,40}[mK]", "", text)  # the colours in a saved terminal session
    return text.replace("\r\n", "\n").replace("\r", "\n").translate(_TIDY)


def literal(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(_MARKUP, lambda found: found[0] + "\\", tidy(text))


def joined(pieces: Iterable[str]) -> str:
    """RAISED marks where a superscript starts. Between digits it is shown, or ten squared would read as 102."""
    return re.sub(rf"(?<=\d){RAISED}+(?=[-−+]?\d)", "^", "".join(pieces)).replace(RAISED, "")


def one_line(text: str) -> str:
    return " ".join(tidy(text).split())


def heading(level: int, text: str) -> str:
    return f"{'#' * level} {literal(one_line(text))}"


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return "\n".join([fence + language, tidy(code).strip("\n"), fence])


def paragraphs(blocks: Iterable[str]) -> str:
    return "\n\n".join(block for block in blocks if block.strip())


def table(rows: Sequence[Sequence[str]]) -> str:
    """The cells are Markdown already. A table of one row or column is there for layout, and is given as its text."""
    rows = [row for row in rows if any(row)]
    width = max(map(len, rows), default=0)
    if width < 2 or len(rows) < 2:
        return paragraphs(cell for row in rows for cell in row)
    lines = [[*rows[0], *[""] * (width - len(rows[0]))], ["---"] * width, *rows[1:]]
    return "\n".join("| " + " | ".join(one_line(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


class Layout:
    """Blocks in reading order, some of them in the cells of tables."""

    def __init__(self) -> None:
        self._blocks: list[str] = []
        self._tables: list[list[list[list[str]]]] = []

    def add(self, block: str) -> None:
        rows = self._tables[-1] if self._tables else None
        (rows[-1][-1] if rows and rows[-1] else self._blocks).append(block)

    def open(self, part: str) -> None:
        """`part` is table, row or cell."""
        if part == "table":
            self._tables.append([[]])
        elif self._tables:
            (self._tables[-1] if part == "row" else self._tables[-1][-1]).append([])

    def close_table(self) -> None:
        if self._tables:
            self.add(table([[paragraphs(cell) for cell in row] for row in self._tables.pop()]))

    def text(self) -> str:
        while self._tables:
            self.close_table()
        return paragraphs(self._blocks)
