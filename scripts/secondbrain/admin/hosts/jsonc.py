"""Edit JSON, with or without comments, leaving every other character as it was. Removing undoes adding exactly."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Path = Sequence[str | int]

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*[\s\S]*?\*/)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    """A member of an object or an item of a list, with its offsets in the text."""

    key: str | int
    start: int  # of its key, if it has one
    value: int  # where its value starts
    end: int


def _blank_out(pattern: re.Pattern[str], text: str) -> str:
    """Replace each match of the pattern's first group with spaces, so that offsets stay the same."""
    return pattern.sub(lambda found: re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0], text)


def _ends_in_line_comment(gap: str) -> bool:
    return any(found[0].startswith("//") and found.end() == len(gap) for found in _COMMENT.finditer(gap))


def _refuse_constant(word: str) -> None:
    raise ValueError(f"it is not valid JSON: {word} is not a value")


class Json:
    """A JSON document that can be edited in place.

    For text that cannot be edited safely, methods raise ValueError with a clause that gives the cause.
    """

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = text
        self._uncommented = _blank_out(_COMMENT, text)  # the same offsets, with spaces for comments
        plain = _blank_out(_TRAILING_COMMA, self._uncommented)
        self._plain = plain  # the same offsets again, as strict JSON
        self.is_strict = plain == text
        try:
            self.value = json.loads(plain, parse_constant=_refuse_constant)
        except json.JSONDecodeError as error:
            raise ValueError(f"it is not valid JSON at line {error.lineno}, column {error.colno}") from None
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        if not isinstance(self.value, dict):
            raise ValueError("it does not hold a JSON object")

    def get(self, path: Path) -> Any:
        """Return the value at `path`, or None if there is none."""
        value: Any = self.value
        for key in path:
            if isinstance(value, list) and isinstance(key, int) and key < len(value):
                value = value[key]
            else:
                value = value.get(key) if isinstance(value, dict) else None
        return value

    def set(self, path: Path, value: Any) -> None:
        """Replace a value, or add it at the end of its object or list, which must exist."""
        parent = self._find(path[:-1])
        members = self._list_members(parent)
        if old := self._find_member(members, path[-1]):
            if self.get(path) != value:
                self._splice((old.value, old.end, self._format_value(value, self._get_indent(old.start), parent)))
            return
        label = f"{json.dumps(path[-1])}: " if isinstance(path[-1], str) else ""
        if not members and len(path) > 1 and not self._is_multiline(self._find(())):  # a file of one line stays so
            self._splice((parent.value + 1, parent.value + 1, label + self._format_value(value, "", parent)))
            return
        if not members:
            outer = self._get_indent(parent.value)
            inner = outer + self._indent_unit
            entry = self._newline + inner + label + self._format_value(value, inner) + self._newline + outer
            self._splice((parent.value + 1, parent.value + 1, entry))
            return
        last = members[-1]
        indent = self._get_indent(last.start)
        gap = self._newline + indent if self._is_multiline(parent) else " "
        entry = gap + label + self._format_value(value, indent, parent)
        end = self._find_gap_end(last.end, parent.end - 1)  # after any comment, which is about the member before it
        if "," in self._uncommented[last.end : end]:
            self._splice((end, end, entry + ","))
        else:
            self._splice((last.end, last.end, ","), (end, end, entry))

    def remove(self, path: Path) -> None:
        """Remove a value, with its key and one comma. Comments around it stay."""
        parent = self._find(path[:-1])
        members = self._list_members(parent)
        member = self._find(path)
        position = members.index(member)
        before = members[position - 1].end if position else parent.value + 1
        start, end = self._find_gap_end(before, member.start), member.end
        after = members[position + 1].start if member != members[-1] else parent.end
        comma = self._uncommented.find(",", end, after)
        if comma < 0 and position:
            comma = self._uncommented.find(",", before, member.start)
        closing = self._newline + self._get_indent(parent.value)
        if len(members) == 1 and start == before and self.text.startswith(closing, end):
            end += len(closing)
        elif _ends_in_line_comment(self.text[before:start]) and not re.match(r",?\r?\n", self.text[end : end + 3]):
            start = member.start  # keep the line break that ends it
        edits = [(start, end, "")]
        if comma >= 0:
            edits.append((comma, comma + 1, ""))
        self._splice(*sorted(edits))

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        """Apply edits, each a start, an end and the new text. They must be given in order."""
        text = self.text
        for start, end, new in reversed(edits):
            text = text[:start] + new + text[end:]
        self._load(text)

    def _find(self, path: Path) -> _Member:
        start = self._plain.index("{")
        found = _Member("", start, start, self._plain.rindex("}") + 1)
        for key in path:
            if not (member := self._find_member(self._list_members(found), key)):
                raise ValueError(f'it has no "{key}"')
            found = member
        return found

    @staticmethod
    def _find_member(members: list[_Member], key: str | int) -> _Member | None:
        found = [member for member in members if member.key == key]
        if len(found) > 1:
            raise ValueError(f'it has "{key}" twice')
        return found[0] if found else None

    def _list_members(self, parent: _Member) -> list[_Member]:
        members: list[_Member] = []
        at = self._skip_separators(parent.value + 1)
        while at < parent.end - 1:
            key, value = len(members), at
            if self._plain[parent.value] == "{":
                key, value = _DECODER.raw_decode(self._plain, at)
                value = self._skip_separators(value)
            members.append(_Member(key, at, value, _DECODER.raw_decode(self._plain, value)[1]))
            at = self._skip_separators(members[-1].end)
        return members

    def _skip_separators(self, at: int) -> int:
        return next(_SEPARATORS.finditer(self._plain, at)).end()

    def _find_gap_end(self, start: int, end: int) -> int:
        """Return the end of the last comma or comment in a gap. Spaces at the end of a comment are part of it."""
        ends = [found.end() for found in _COMMENT.finditer(self.text, start, end)]
        return max([start, self._uncommented.find(",", start, end) + 1, *ends])

    def _is_multiline(self, member: _Member) -> bool:
        return "\n" in self.text[member.value : member.end]

    def _get_indent(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    @property
    def _indent_unit(self) -> str:
        found = re.search(r'(?m)^([ \t]+)"', self._plain)
        return found[1] if found else "  "

    def _format_value(self, value: Any, indent: str, beside: _Member | None = None) -> str:
        """Format a value as JSON. It takes one line if its parent, `beside`, does."""
        step = None if beside and not self._is_multiline(beside) else self._indent_unit
        return json.dumps(value, ensure_ascii=False, indent=step).replace("\n", self._newline + indent)
