"""The records that are returned for the Toolshed."""

from typing import Any, NamedTuple


class Tool(NamedTuple):
    """A tool that was found. `input_schema` is as it was indexed, and `details` has the rest, such as `annotations`."""

    name: str
    server: str
    description: str
    input_schema: dict[str, Any]
    details: dict[str, Any]
    path: str
    score: float
    flags: list[str]


class ToolsIndexed(NamedTuple):
    """The result of `toolshed index`, in numbers of tools."""

    added: int
    updated: int
    unchanged: int
    removed: int
    skipped: int
    dry_run: bool
    warnings: list[str]
    commit: str | None = None  # the commit that it made, which `undo` takes
