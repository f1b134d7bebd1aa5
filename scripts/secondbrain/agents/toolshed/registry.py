"""Read tool definitions from a file, in any of the common JSON shapes."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from secondbrain.core import files, limits
from secondbrain.core.decoding import EncodingError, decode
from secondbrain.core.errors import InvalidError, LimitError

SCHEMA_KEYS = ("inputSchema", "input_schema", "parameters")
_GROUPS = ("servers", "mcpServers")
_LONGEST_NAME = 200
_HOW = "Give the result of an MCP tools/list request, or a JSON list of {name, description, inputSchema}."


class ToolDefinition(NamedTuple):
    """A tool as a registry file describes it."""

    server: str
    name: str
    definition: dict[str, Any]  # just as the file has it


class Registry:
    """The tools in one file. `server` names those for which the file names none, or with `force_server` all of them."""

    def __init__(self, path: str, server: str, *, force_server: bool) -> None:
        self._label = "Standard input" if path == "-" else path
        self._forced = server if force_server else ""
        self.warnings: list[str] = []
        self.skipped = 0
        self._has_more: dict[str, bool] = {}  # by server, as its last page says
        self.entries: dict[tuple[str, str], ToolDefinition] = {}
        try:
            for value in self._parse_values(self._read_text(path)):
                self._read(value, server)
        except RecursionError:
            raise LimitError(f"{self._label} is nested too deeply to read. Flatten it.") from None
        if not self.entries:
            raise InvalidError(" ".join([f"{self._label} lists no tool.", *self.warnings[:1], _HOW]))
        if self.is_partial:
            self.warnings.append(f"{self._label} ends with a nextCursor, so its server has more. Index each page.")

    @property
    def is_partial(self) -> bool:
        """True if some server has a further page of tools."""
        return any(self._has_more.values())

    def _read_text(self, path: str) -> str:
        data = files.read_given(path, self._label, limits.MESSAGE_BYTES)
        if len(data) > limits.MESSAGE_BYTES:
            raise LimitError(f"{self._label} is over the limit of {limits.MESSAGE_BYTES >> 20} MB. Split it.")
        try:
            return decode(data)
        except EncodingError as error:
            raise InvalidError(f"{self._label} {error}. Save it as UTF-8.") from None

    def _parse_values(self, text: str) -> Iterator[object]:
        """Yield each JSON value in the text. A server may print several replies, or send them as events over HTTP."""
        decoder = json.JSONDecoder(parse_float=_parse_finite, parse_constant=_parse_finite)
        between = re.compile(r"(?:\s+|(?:event|id|retry):.*|data:)*")
        at = 0
        while (gap := between.match(text, at)) and gap.end() < len(text):
            try:
                value, at = decoder.raw_decode(text, gap.end())
            except ValueError as error:
                raise InvalidError(f"{self._label} is not valid JSON: {error}. {_HOW}") from None
            yield value

    def _read(self, value: object, server: str) -> None:
        if isinstance(value, list):
            for item in value:
                if isinstance(item, dict) and item.keys() & {"tools", "jsonrpc"}:
                    self._read(item, server)
                else:
                    self._add_tool(item, server)
        elif isinstance(value, dict):
            self._read_object(value, server)

    def _read_object(self, value: dict[str, Any], server: str) -> None:
        if "jsonrpc" in value or isinstance(value.get("result"), dict):
            if isinstance(result := value.get("result"), dict) and "tools" in result:
                self._read(result, server)
        elif "tools" in value:
            server = _clean_name(value.get("server")) or _clean_name(value.get("name")) or server
            self._has_more[server] = bool(value.get("nextCursor"))
            tools = value["tools"]
            if isinstance(tools, dict):
                tools = [{"name": name} | tool if isinstance(tool, dict) else tool for name, tool in tools.items()]
            self._read(tools, server)
        elif group := next((value[key] for key in _GROUPS if key in value), None):
            self._read(group, server)
        elif isinstance(value.get("name"), str) or "function" in value:
            self._add_tool(value, server)
        else:
            for name, item in value.items():
                if (isinstance(item, dict) and "tools" in item) or (isinstance(item, list) and _has_objects(item)):
                    self._read(item, _clean_name(name) or server)

    def _add_tool(self, tool: object, server: str) -> None:
        if isinstance(tool, dict) and isinstance(tool.get("function"), dict):  # as OpenAI wraps one
            tool = tool["function"]
        place = f"Entry {len(self.entries) + self.skipped + 1:,} of {self._label}"
        if not isinstance(tool, dict) or not (name := _clean_name(tool.get("name"))):
            self._skip(f"{place} was skipped: a tool is an object with a name of up to {_LONGEST_NAME} characters.")
        elif not all(isinstance(tool.get(key), dict | None) for key in SCHEMA_KEYS):
            self._skip(f"{name} was skipped: its schema is not a JSON object.")
        else:
            entry = ToolDefinition(self._forced or _clean_name(tool.get("server")) or server, name, tool)
            if self.entries.setdefault((entry.server, name), entry) != entry:
                self._skip(f"{entry.server} has two different tools called {name}. The first was kept.")

    def _skip(self, warning: str) -> None:
        self.skipped += 1
        self.warnings.append(warning)


def _has_objects(items: list[object]) -> bool:
    return any(isinstance(item, dict) for item in items)


def _parse_finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a number that JSON can carry")
    return number


def _clean_name(value: object) -> str:
    name = " ".join(value.split()) if isinstance(value, str) else ""
    return name if name.isprintable() and len(name) <= _LONGEST_NAME else ""
