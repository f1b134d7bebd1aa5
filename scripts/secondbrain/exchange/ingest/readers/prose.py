"""Build Markdown from plain text, safely, and define the `Extract` that every reader returns."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

TEXT_BYTES = 64 * 2**20
TOO_MUCH = f"it holds over {TEXT_BYTES // 2**20} MB of text; split it"
SUPERSCRIPT = "\x01"  # marks where a superscript starts; `tidy` removes this character from all other text
_TIDY: dict[int, str | None] = {
    **dict.fromkeys([*range(9), *range(14, 32), *range(127, 160), 0xAD, 0xFEFF, *range(0xD800, 0xE000)]),
    **dict.fromkeys([11, 12, 0x85, 0x2028, 0x2029], "\n"),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},  # ligatures, such as fi
}
# Places where text would become a heading, fence, rule, tag, link, comment or HTML. A private tag stays a tag.
_MARKUP = (
    r"(?m)^ {0,3}(?=#+(?:\s|$)|~~~|(?:=+|-{2,}) *$)"
    r"|(?<![^\s*(])(?=#(?!(?i:(?:[\w-]{1,50}/){0,5}(?:private|psych))\b|\d+(?:[\s!-,.:-@]|$))[^\s#])"
    r"|(?=\[\[|`|%%|<[A-Za-z/!?])|(?<=\])(?=[(:])"
)


class Extract(NamedTuple):
    """The Markdown that a reader made of a source, and what else it found there."""

    text: str
    title: str = ""
    warnings: Sequence[str] = ()  # each completes a sentence that starts with the source's name
    tags: Sequence[str] = ()
    private: bool = False


def tidy(text: str) -> str:
    """Normalize line ends and ligatures, and remove control characters."""
    text = re.sub(r"\x1b\[[\d;]{0,40}[mK]", "", text)  # the colours in a saved terminal session
    return text.replace("\r\n", "\n").replace("\r", "\n").translate(_TIDY)


def escape_markdown(text: str) -> str:
    """Escape text, so that Markdown shows it as it is."""
    return re.sub(_MARKUP, lambda found: found[0] + "\\", tidy(text))


def join_pieces(pieces: Iterable[str]) -> str:
    """Join pieces of text. A superscript between digits gets a caret, or ten squared would read as 102."""
    return re.sub(rf"(?<=\d){SUPERSCRIPT}+(?=[-−+]?\d)", "^", "".join(pieces)).replace(SUPERSCRIPT, "")


def collapse_spaces(text: str) -> str:
    return " ".join(tidy(text).split())


def format_heading(level: int, text: str) -> str:
    return f"{'#' * level} {escape_markdown(collapse_spaces(text))}"


def fence_code(code: str, language: str = "") -> str:
    """Put code in a fence that is longer than any run of backticks in it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return "\n".join([fence + language, tidy(code).strip("\n"), fence])


def join_paragraphs(blocks: Iterable[str]) -> str:
    return "\n\n".join(block for block in blocks if block.strip())


def format_table(rows: Sequence[Sequence[str]]) -> str:
    """Format cells of Markdown as a table. A single row or column is only layout, and becomes paragraphs."""
    rows = [row for row in rows if any(row)]
    width = max(map(len, rows), default=0)
    if width < 2 or len(rows) < 2:
        return join_paragraphs(cell for row in rows for cell in row)
    lines = [[*rows[0], *[""] * (width - len(rows[0]))], ["---"] * width, *rows[1:]]
    return "\n".join(
        "| " + " | ".join(collapse_spaces(cell).replace("|", "\\|") for cell in line) + " |" for line in lines
    )


class Layout:
    """Collect blocks of Markdown in reading order, some of them in the cells of tables."""

    def __init__(self) -> None:
        self._blocks: list[str] = []
        self._tables: list[list[list[list[str]]]] = []  # open tables, their rows, cells and blocks

    def add(self, block: str) -> None:
        rows = self._tables[-1] if self._tables else None
        if rows and rows[-1]:
            rows[-1][-1].append(block)  # to the open cell
        else:
            self._blocks.append(block)

    def open(self, part: str) -> None:
        """Start a new "table", "row" or "cell"."""
        if part == "table":
            self._tables.append([[]])
        elif self._tables and part == "row":
            self._tables[-1].append([])
        elif self._tables:
            self._tables[-1][-1].append([])

    def close_table(self) -> None:
        if self._tables:
            self.add(format_table([[join_paragraphs(cell) for cell in row] for row in self._tables.pop()]))

    def render(self) -> str:
        while self._tables:
            self.close_table()
        return join_paragraphs(self._blocks)
