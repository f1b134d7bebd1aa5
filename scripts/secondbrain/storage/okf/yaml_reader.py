"""Read the YAML that frontmatter uses: block and flow collections, quoting, block scalars and comments."""

from __future__ import annotations

import re

from secondbrain.core import limits

from .values import Plain, Value

_DOUBLE = r'"[^"\\]*(?:\\[\s\S][^"\\]*)*"'
_SINGLE = r"'[^']*(?:''[^']*)*'"
_FIRST = r"""(?:[^\s\-?:,\[\]{}#&*!|>'"%@`]|[-?:](?=[^ \t\n]))"""
_KEY = re.compile(
    rf"""((?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\n]|'')*')[ \t]*|{_FIRST}(?:[^:#\n]|:(?![ \t\n])|(?<![ \t])#)*):(?=[ \t\n])"""
)
ODDLY_SPACED_KEY = r"[ \t]*([\w-]+):[^\S \t\n]+"
_BLOCK_PLAIN = re.compile(r"(?:[^:#\n]+|:(?![ \t\n])|(?<![ \t])#)*")
_FLOW_PLAIN = re.compile(r"(?:[^:#\n,\[\]{}]+|:(?![ \t\n,\[\]{}])|(?<![ \t])#)*")
_SPACES = re.compile(r"[ \t]*")
_GAP = re.compile(r"(?:[ \t\n]+|#.*)*")
_ESCAPES = dict(zip('0abt\tnvfre "/\\N_LP', '\0\a\b\t\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029', strict=True))


class NotYamlError(Exception):
    """The text is not YAML."""


class OpaqueError(Exception):
    """The text may be YAML, but of a kind that we keep without reading: anchors, tags, `{{templates}}`."""


class TooDeepError(Exception):
    """Collections are nested past the limit."""


class YamlReader:
    """A cursor over `text`, which must end in a line end. After each value, `at` is just past its last character."""

    def __init__(self, text: str, at: int = 0) -> None:
        self.text = text
        self.at = at

    def _skip(self, pattern: re.Pattern[str], start: int) -> int:
        match = pattern.match(self.text, start)
        return match.end() if match else start

    def _get_column(self, position: int) -> int:
        return position - self.text.rfind("\n", 0, position) - 1

    def peek(self) -> tuple[int, int]:
        """Return the position and column of the next content, which must be on a later line.

        At the end, the column is -1.
        """
        position = self._skip(_GAP, self.at)
        if position == len(self.text):
            return position, -1
        column = self._get_column(position)
        if position - column < self.at:
            raise NotYamlError
        return position, column

    def key(self) -> str | None:
        """Read `key:`, if that is what comes next."""
        match = _KEY.match(self.text, self.at)
        if not match:
            return None
        key = self._read_quoted() if match[1][0] in "\"'" else match[1].rstrip(" \t")
        self.at = match.end()
        return key

    def read_oddly_spaced_key(self) -> str:
        """Read a key that is followed by a no-break space, as in text pasted from a web page.

        That is not YAML, but its meaning is clear.
        """
        match = re.compile(ODDLY_SPACED_KEY).match(self.text, self.at)
        if not match:
            raise self._make_key_error()
        self.at = match.end()
        return match[1]

    def _make_key_error(self) -> Exception:
        return OpaqueError() if self.text[self.at] in "?&*!" else NotYamlError()

    def value(self, indent: int, depth: int = 0, *, of_key: bool = True) -> Value:
        """Read what follows a `key:` or a `-` that stands in column `indent`."""
        start = self._skip(_SPACES, self.at)
        if self.text[start] not in "#\n":
            self.at = start
            return self._read_inline(indent, depth) if of_key else self._read_block(indent, depth)
        position, column = self.peek()
        if column > indent or (column == indent and of_key and self._is_dash(position)):
            self.at = position
            return self._read_block(indent, depth)
        return Plain("")

    def _is_dash(self, position: int) -> bool:
        return self.text.startswith(("- ", "-\n", "-\t"), position)

    def _read_block(self, indent: int, depth: int) -> Value:
        if self._is_dash(self.at):
            return self._read_sequence(self._get_column(self.at), _descend(depth))
        if _KEY.match(self.text, self.at):
            return self._read_mapping(self._get_column(self.at), _descend(depth))
        return self._read_inline(indent, depth)

    def _read_sequence(self, indent: int, depth: int) -> list[Value]:
        items = []
        while True:
            self.at += 1
            items.append(self.value(indent, depth, of_key=False))
            position, column = self.peek()
            if column != indent or not self._is_dash(position):
                return items
            self.at = position

    def _read_mapping(self, indent: int, depth: int) -> dict[str, Value]:
        pairs = {}
        while (key := self.key()) is not None:
            pairs[key] = self.value(indent, depth)
            position, column = self.peek()
            if column != indent:
                return pairs
            self.at = position
        raise self._make_key_error()

    def _read_inline(self, indent: int, depth: int) -> Value:
        first = self.text[self.at]
        if first in "|>":
            return self._read_block_scalar(indent)
        return self.flow(depth) if first in "[{\"'" else self._read_plain(_BLOCK_PLAIN, indent)

    def _read_plain(self, pattern: re.Pattern[str], indent: int) -> Plain:
        text, start = self.text, self.at
        if text[start] in "&*!" or text.startswith(("? ", "<%"), start):
            raise OpaqueError
        if text[start] in "%@`,]}|>" or self._is_dash(start):
            raise NotYamlError
        pieces: list[str] = []
        while True:
            end = self._skip(pattern, start)
            line = text[start:end].rstrip(" \t")
            if not line:
                break
            if pieces:
                pieces.append(_fold_line_ends(text.count("\n", self.at, start)))
            pieces.append(line)
            self.at = start + len(line)
            start = self._skip(_GAP, end)
            if text[end] != "\n" or start == len(text) or self._get_column(start) <= indent or "#" in text[end:start]:
                break
        if not pieces:
            raise NotYamlError
        return Plain("".join(pieces))

    def _read_quoted(self) -> str:
        is_double = self.text[self.at] == '"'
        match = re.compile(_DOUBLE if is_double else _SINGLE).match(self.text, self.at)
        if not match:
            raise NotYamlError
        self.at = match.end()
        inner = match[0][1:-1]
        if "\n" not in inner and ("\\" if is_double else "'") not in inner:
            return inner
        escape = r"\\(?:\n[ \t\n]*|x..|u....|U........|.)" if is_double else "''"
        text = re.sub(escape + r"|[ \t\n]+", _unescape, inner)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # JSON writes an emoji as two halves

    def flow(self, depth: int = 0) -> Value:
        """Read a value in flow style."""
        first = self.text[self.at]
        if first in "\"'":
            return self._read_quoted()
        if first not in "[{":
            return self._read_plain(_FLOW_PLAIN, -1)
        self.at += 1
        closer = "]" if first == "[" else "}"
        depth = _descend(depth)
        items: list[Value] = []
        pairs: dict[str, Value] = {}
        while self._peek_in_flow() != closer:
            item = self.flow(depth)
            if self._peek_in_flow() == ":" or first == "{":
                item = self._read_flow_pair(item, depth)
                pairs.update(item)
            items.append(item)
            if self._peek_in_flow() == ",":
                self.at += 1
            elif self._peek_in_flow() != closer:
                raise NotYamlError
        self.at += 1
        return items if first == "[" else pairs

    def _read_flow_pair(self, key: Value, depth: int) -> dict[str, Value]:
        if not isinstance(key, str):
            raise OpaqueError
        if self._peek_in_flow() == ":":
            self.at += 1
        return {str(key): Plain("") if self._peek_in_flow() in ",]}" else self.flow(depth)}

    def _peek_in_flow(self) -> str:
        self.at = self._skip(_GAP, self.at)
        if self.at == len(self.text):
            raise NotYamlError
        return self.text[self.at]

    def _read_block_scalar(self, indent: int) -> str:
        header = re.compile(r"([|>])([-+]?)([1-9]?)([-+]?)(?:[ \t]+#.*|[ \t]*)(?=\n)").match(self.text, self.at)
        if not header:
            raise NotYamlError
        chomping = header[2] or header[4]
        margin = indent + int(header[3]) if header[3] else None
        lines: list[str] = []
        self.at = end = header.end()
        while end + 1 < len(self.text):
            start, end = end + 1, self.text.index("\n", end + 1)
            line = self.text[start:end]
            spaces = len(line) - len(line.lstrip(" "))
            if spaces < len(line):
                margin = max(spaces, indent + 1) if margin is None else margin
                if spaces < margin:
                    break
            lines.append("" if margin is None else line[margin:])
            if lines[-1] or chomping == "+":
                self.at = end
        whole = "".join(line + "\n" for line in lines)
        body = whole.rstrip("\n")
        value = body if header[1] == "|" else _fold_block(body)
        if chomping == "+":
            return value + whole[len(body) :]
        return value + "\n" if body and chomping != "-" else value


def _descend(depth: int) -> int:
    if depth >= limits.FRONTMATTER_DEPTH:
        raise TooDeepError
    return depth + 1


def _fold_block(body: str) -> str:
    """Join the lines of a `>` scalar. The line ends around an indented line are kept."""
    return re.sub(r"(?m)^([^ \t\n].*)\n(\n*)(?=[^ \t\n])", lambda match: match[1] + (match[2] or " "), body)


def _fold_line_ends(count: int) -> str:
    """Return what a run of line ends in a scalar stands for: a space for one, or else one line end fewer."""
    return "\n" * (count - 1) if count > 1 else " "


def _unescape(match: re.Match[str]) -> str:
    found = match[0]
    if found == "''":
        return "'"
    if found[0] != "\\":
        return _fold_line_ends(found.count("\n")) if "\n" in found else found
    if found[1] == "\n":
        return "\n" * (found.count("\n") - 1)
    try:
        return _ESCAPES[found[1]] if len(found) == 2 else chr(int(found[2:], 16))
    except (KeyError, ValueError, OverflowError):
        raise NotYamlError from None
