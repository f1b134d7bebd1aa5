"""Edit one table of a TOML file, leaving every other character as it was. Python 3.10 has no TOML reader."""

import json
import re
from typing import Any, NamedTuple

Path = tuple[str, ...]

_BLANK = re.compile(r"(?:[ \t]|\r?\n|#[^\r\n]*)*")
_LINE_END = re.compile(r"[ \t]*(?:#[^\r\n]*)?(?:\r?\n|\Z)")
_ONE_LINE = r""""(?:[^"\\\r\n]|\\.)*"|'[^'\r\n]*'"""
_KEY = re.compile(rf"[ \t]*({_ONE_LINE}|[A-Za-z0-9_-]+)[ \t]*")
_STRING = re.compile(r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*"{3,5}|' + rf"'''[\s\S]*?'{{3,5}}|{_ONE_LINE}")
_SCALAR = re.compile(r"true|false|[+-]?(?:inf|nan)|\d{4}-\d\d-\d\d \d\d:[\dZz:.+-]+|[+-]?\d[\w:.+-]*", re.ASCII)
_ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|U([0-9A-Fa-f]{8})|x([0-9A-Fa-f]{2})|[ \t]*\r?\n\s*|(.))")
_ESCAPED = dict(zip('btnfre"\\', '\b\t\n\f\r\x1b"\\', strict=True))


class _Statement(NamedTuple):
    """A table header or a key with its value, and the offsets of its lines."""

    table: Path
    key: Path  # empty for the table's header
    value: Any  # for a header, whether it has double brackets
    start: int  # of its first line
    end: int  # of its last, with the line break

    @property
    def path(self) -> Path:
        return self.table + self.key


class _Reader:
    """Parse TOML into statements. Numbers, dates and booleans stay as their bytes, as we only ever write them back."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0

    def read_statements(self) -> list[_Statement]:
        found: list[_Statement] = []
        table: Path = ()
        defined: set[Path] = set()
        while self._expect(_BLANK).end() < len(self._text):
            start = self._text.rfind("\n", 0, self._at) + 1
            key: Path = ()
            if self._accept("["):
                value = self._accept("[")
                table = self._read_key("]]" if value else "]")
                if value:
                    defined = {path for path in defined if path[: len(table)] != table}
            else:
                key = self._read_key("=")
                value = self._read_value()
            if table + key in defined:
                raise self._make_error(f"{'.'.join(table + key)} is defined twice")
            defined.add(table + key)
            found.append(_Statement(table, key, value, start, self._expect(_LINE_END).end()))
        return found

    def _make_error(self, cause: str = "it is not valid TOML") -> ValueError:
        line = self._text.count("\n", 0, self._at) + 1
        column = self._at - self._text.rfind("\n", 0, self._at)
        return ValueError(f"{cause} at line {line}, column {column}")

    def _expect(self, pattern: re.Pattern[str]) -> re.Match[str]:
        """Consume a match of `pattern`, or raise ValueError."""
        if not (found := pattern.match(self._text, self._at)):
            raise self._make_error()
        self._at = found.end()
        return found

    def _accept(self, mark: str) -> bool:
        """Consume `mark` if it comes next, and tell whether it did."""
        found = self._text.startswith(mark, self._at)
        if found:
            self._at += len(mark)
        return found

    def _read_key(self, closing: str) -> Path:
        parts = [self._expect(_KEY)[1]]
        while self._accept("."):
            parts.append(self._expect(_KEY)[1])
        if not self._accept(closing):
            raise self._make_error()
        return tuple(self._unquote(part) if part[0] in "\"'" else part for part in parts)

    def _read_value(self) -> Any:
        while self._accept(" ") or self._accept("\t"):
            pass
        if self._accept("["):
            items: list[Any] = []
            while self._has_more("]", bool(items)):
                items.append(self._read_value())
            return items
        if self._accept("{"):
            table: dict[str, Any] = {}
            while self._has_more("}", bool(table)):
                _set_nested(table, self._read_key("="), self._read_value())
            return table
        if self._text.startswith(('"', "'"), self._at):
            return self._unquote(self._expect(_STRING)[0])
        return self._expect(_SCALAR)[0].encode()

    def _has_more(self, closing: str, after_item: bool) -> bool:
        """Move to the next item of an array or inline table, or past its end. Returns False at the end."""
        self._expect(_BLANK)
        if after_item and not self._accept(",") and not self._text.startswith(closing, self._at):
            raise self._make_error()
        self._expect(_BLANK)
        return not self._accept(closing)

    def _unquote(self, quoted: str) -> str:
        text = re.sub(r"\A\r?\n", "", quoted[3:-3]) if quoted[:3] == quoted[0] * 3 else quoted[1:-1]
        return text if quoted[0] == "'" else _ESCAPE.sub(self._unescape, text)

    def _unescape(self, found: re.Match[str]) -> str:
        code = int(found[1] or found[2] or found[3] or "-1", 16)
        if code > 0x10FFFF or (found[4] and found[4] not in _ESCAPED):
            raise self._make_error()
        return chr(code) if code >= 0 else _ESCAPED.get(found[4], "")


def _set_nested(table: dict[str, Any], path: Path, value: Any) -> None:
    for key in path[:-1]:
        table = table.setdefault(key, {})
        if not isinstance(table, dict):
            raise ValueError(f"{key} is defined twice")
    table[path[-1]] = value


def _format_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_format_pair(key, item) for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_format_value, value)) + "]"
    if isinstance(value, bytes):
        return value.decode()
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _format_pair(key: str, value: Any) -> str:
    return f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else _format_value(key)} = {_format_value(value)}"


class Toml:
    """A TOML document whose tables can be edited in place.

    For text that cannot be edited safely, methods raise ValueError with a clause that gives the cause.
    """

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._load(text)

    def _load(self, text: str) -> None:
        try:
            self._statements = _Reader(text).read_statements()
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        self.text = text

    def _find_within(self, path: Path) -> list[_Statement]:
        return [statement for statement in self._statements if statement.path[: len(path)] == path]

    def get(self, table: Path) -> Any:
        """Return a table with all that is below it, however it is spelled, or None."""
        found: Any = {}
        for statement in self._statements:
            if statement.key and statement.path[: len(table)] == table[: len(statement.path)]:
                _set_nested(found, statement.path, statement.value)
        for key in table:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def update(self, table: Path, values: dict[str, Any]) -> None:
        """Set these keys of a table, or remove those that are None. A new table goes at the end."""
        self._check_editable(table)
        newline = self._newline
        old = self.get(table) or {}
        changed = {key: value for key, value in values.items() if old.get(key) != value}
        if not changed:
            return
        added_newline = newline if self.text and not self.text.endswith("\n") else ""
        text = self.text + added_newline
        self._load(text)
        if not any(statement.path == table for statement in self._statements):
            blank_line = newline if text else ""
            self._load(f"{text}{blank_line}[{'.'.join(table)}]{newline}")
        for key, value in reversed(changed.items()):
            self._cut(self._find_within((*table, key)))
            if value is not None:
                at = next(statement.end for statement in self._statements if statement.path == table)
                self._load(self.text[:at] + _format_pair(key, value) + newline + self.text[at:])
        self._load(self.text.removesuffix(added_newline))

    def remove(self, table: Path) -> None:
        """Remove a table and its subtables."""
        self._check_editable(table)
        added_newline = "" if self.text.endswith("\n") else self._newline
        self._load(self.text + added_newline)
        self._cut(self._find_within(table))
        self._load(self.text.removesuffix(added_newline))

    def _cut(self, statements: list[_Statement]) -> None:
        text = self.text
        for statement in reversed(statements):
            before = text[: statement.start]
            if not statement.key and before.endswith("\n" + self._newline):  # the blank line above a header
                before = before.removesuffix(self._newline)
            text = before + text[statement.end :]
        self._load(text)

    def _check_editable(self, table: Path) -> None:
        """Refuse a table that is written inline, with dotted keys, or as an array of tables."""
        for statement in self._statements:
            if statement.path[: len(table)] != table[: len(statement.path)]:
                continue
            is_list = not statement.key and statement.value and len(statement.path) <= len(table)
            if is_list or (statement.key and len(statement.table) < len(table)):
                name = ".".join(statement.path[: len(table)])
                raise ValueError(f"{name} is not written as a table of its own, under [{name}]")
