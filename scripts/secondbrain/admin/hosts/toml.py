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
    table: Path
    key: Path  # empty for the table's header
    value: Any  # for a header, whether it has double brackets
    start: int  # of its first line
    end: int  # of its last, with the line break

    @property
    def path(self) -> Path:
        return self.table + self.key


class _Reader:
    """Numbers, dates and switches are kept as the bytes that spell them, as we only ever write them back."""

    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0

    def statements(self) -> list[_Statement]:
        found: list[_Statement] = []
        table: Path = ()
        defined: set[Path] = set()
        while self._need(_BLANK).end() < len(self._text):
            start = self._text.rfind("\n", 0, self._at) + 1
            key: Path = ()
            if self._take("["):
                value = self._take("[")
                table = self._key("]]" if value else "]")
                if value:
                    defined = {path for path in defined if path[: len(table)] != table}
            else:
                key, value = self._key("="), self._value()
            if table + key in defined:
                raise self._error(f"{'.'.join(table + key)} is defined twice")
            defined.add(table + key)
            found.append(_Statement(table, key, value, start, self._need(_LINE_END).end()))
        return found

    def _error(self, cause: str = "it is not valid TOML") -> ValueError:
        line = self._text.count("\n", 0, self._at) + 1
        column = self._at - self._text.rfind("\n", 0, self._at)
        return ValueError(f"{cause} at line {line}, column {column}")

    def _need(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (found := pattern.match(self._text, self._at)):
            raise self._error()
        self._at = found.end()
        return found

    def _take(self, mark: str) -> bool:
        found = self._text.startswith(mark, self._at)
        self._at += len(mark) * found
        return found

    def _key(self, closing: str) -> Path:
        parts = [self._need(_KEY)[1]]
        while self._take("."):
            parts.append(self._need(_KEY)[1])
        if not self._take(closing):
            raise self._error()
        return tuple(self._string(part) if part[0] in "\"'" else part for part in parts)

    def _value(self) -> Any:
        while self._take(" ") or self._take("\t"):
            pass
        if self._take("["):
            items: list[Any] = []
            while self._has_more("]", bool(items)):
                items.append(self._value())
            return items
        if self._take("{"):
            table: dict[str, Any] = {}
            while self._has_more("}", bool(table)):
                _put(table, self._key("="), self._value())
            return table
        if self._text.startswith(('"', "'"), self._at):
            return self._string(self._need(_STRING)[0])
        return self._need(_SCALAR)[0].encode()

    def _has_more(self, closing: str, after_item: bool) -> bool:
        self._need(_BLANK)
        if after_item and not self._take(",") and not self._text.startswith(closing, self._at):
            raise self._error()
        self._need(_BLANK)
        return not self._take(closing)

    def _string(self, quoted: str) -> str:
        text = re.sub(r"\A\r?\n", "", quoted[3:-3]) if quoted[:3] == quoted[0] * 3 else quoted[1:-1]
        return text if quoted[0] == "'" else _ESCAPE.sub(self._unescaped, text)

    def _unescaped(self, found: re.Match[str]) -> str:
        code = int(found[1] or found[2] or found[3] or "-1", 16)
        if code > 0x10FFFF or (found[4] and found[4] not in _ESCAPED):
            raise self._error()
        return chr(code) if code >= 0 else _ESCAPED.get(found[4], "")


def _put(table: dict[str, Any], path: Path, value: Any) -> None:
    for key in path[:-1]:
        table = table.setdefault(key, {})
        if not isinstance(table, dict):
            raise ValueError(f"{key} is defined twice")
    table[path[-1]] = value


def _written(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pair(key, item) for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_written, value)) + "]"
    if isinstance(value, bytes):
        return value.decode()
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _pair(key: str, value: Any) -> str:
    return f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else _written(key)} = {_written(value)}"


class Toml:
    """Raises ValueError, with a clause that gives the cause, for text that it cannot edit safely."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._load(text)

    def _load(self, text: str) -> None:
        try:
            self.text, self._statements = text, _Reader(text).statements()
        except RecursionError:
            raise ValueError("it is nested too deeply") from None

    def _within(self, path: Path) -> list[_Statement]:
        return [statement for statement in self._statements if statement.path[: len(path)] == path]

    def get(self, table: Path) -> Any:
        """A table with all that is below it, however it is spelled, or None."""
        found: Any = {}
        for statement in self._statements:
            if statement.key and statement.path[: len(table)] == table[: len(statement.path)]:
                _put(found, statement.path, statement.value)
        for key in table:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def update(self, table: Path, values: dict[str, Any]) -> None:
        """Set these keys of a table, or remove those that are None. A new table goes at the end."""
        self._check_editable(table)
        newline, old = self._newline, self.get(table) or {}
        changed = {key: value for key, value in values.items() if old.get(key) != value}
        if not changed:
            return
        is_open = bool(self.text) and not self.text.endswith("\n")
        text = self.text + newline * is_open
        self._load(text)
        if not any(statement.path == table for statement in self._statements):
            self._load(f"{text}{newline * bool(text)}[{'.'.join(table)}]{newline}")
        for key, value in reversed(changed.items()):
            self._cut(self._within((*table, key)))
            if value is not None:
                at = next(statement.end for statement in self._statements if statement.path == table)
                self._load(self.text[:at] + _pair(key, value) + newline + self.text[at:])
        self._load(self.text.removesuffix(newline * is_open))

    def remove(self, table: Path) -> None:
        self._check_editable(table)
        is_open = not self.text.endswith("\n")
        self._load(self.text + self._newline * is_open)
        self._cut(self._within(table))
        self._load(self.text.removesuffix(self._newline * is_open))

    def _cut(self, statements: list[_Statement]) -> None:
        text = self.text
        for statement in reversed(statements):
            before = text[: statement.start]
            if not statement.key and before.endswith("\n" + self._newline):  # the blank line above a header
                before = before.removesuffix(self._newline)
            text = before + text[statement.end :]
        self._load(text)

    def _check_editable(self, table: Path) -> None:
        for statement in self._statements:
            if statement.path[: len(table)] != table[: len(statement.path)]:
                continue
            is_list = not statement.key and statement.value and len(statement.path) <= len(table)
            if is_list or (statement.key and len(statement.table) < len(table)):
                name = ".".join(statement.path[: len(table)])
                raise ValueError(f"{name} is not written as a table of its own, under [{name}]")
