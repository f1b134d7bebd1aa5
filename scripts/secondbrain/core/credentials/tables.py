"""Find the values in a column that is headed `password` or `token`, in CSV or in a Markdown table."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .values import API_KEY, PASSWORD, Finding, is_key_like, is_password_like, is_stand_in

_NAME = r"(?:login_)?password|api[ _]?key|token|secret"
_HEADING = rf"""(?m)([,;\t|])[ "*]{{0,4}}(?:{_NAME})[ "*]{{0,40}}(?:\1|\r?$)"""
_LONGEST_HEADER = 500


def find_in_columns(text: str, lower: str) -> Iterator[Finding]:
    if not any(sign in lower for sign in ("password", "key", "token", "secret")):
        return
    done = 0
    while heading := re.compile(_HEADING).search(lower, done):
        start = lower.rfind("\n", done, heading.start()) + 1 or done
        end = _line_end(text, start)
        done = end + 1
        if end - start > _LONGEST_HEADER:
            continue
        names = [name for _, name in _cells(lower, start, end, heading[1])]
        if any(len(name.split()) > 3 for name in names):  # a sentence with commas
            continue
        while done < len(text):
            end = _line_end(text, done)
            cells = _cells(text, done, end, heading[1])
            if len(cells) != len(names):
                break
            yield from _secrets_in_row(names, cells)
            done = end + 1


def _secrets_in_row(names: list[str], cells: list[tuple[int, str]]) -> Iterator[Finding]:
    for name, (start, value) in zip(names, cells, strict=True):
        if re.fullmatch(_NAME, name) and not is_stand_in(value):
            if name.endswith("password"):
                if is_password_like(value) and value.lower() != "1password":
                    yield Finding(start, start + len(value), PASSWORD, True)
            elif is_key_like(value) and not value.startswith("0x"):  # the address of a coin
                yield Finding(start, start + len(value), API_KEY, True)


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


def _cells(text: str, start: int, end: int, separator: str) -> list[tuple[int, str]]:
    """Yield each cell's place and value, without its quotes."""
    cells = []
    for match in re.finditer(rf'(?:^|[{separator}])((?:"[^"]*"|[^{separator}])*)', text[start:end]):
        value = match[1].strip(' \r"`*')
        cells.append((start + match.start(1) + match[1].find(value), value))
    return cells
