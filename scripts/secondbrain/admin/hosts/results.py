"""The records that are returned for setting up agent hosts."""

from typing import NamedTuple


class HostOutcome(NamedTuple):
    name: str
    status: str  # changed, unchanged or refused
    detail: str | None = None  # why it was refused


class FileChange(NamedTuple):
    path: str
    action: str  # create, update or remove
    backup: str | None


class Installed(NamedTuple):
    bundle: str
    notes: int | None  # None if they were not indexed
    settings: dict[str, str | None]  # those saved in config.json; None is back to the default
    hosts: list[HostOutcome]
    changes: list[FileChange]
    dry_run: bool
    warnings: list[str]


class Uninstalled(NamedTuple):
    hosts: list[HostOutcome]
    changes: list[FileChange]
    dry_run: bool
    warnings: list[str]


class HostState(NamedTuple):
    """`skill`, `mcp` and `hooks` are each installed, outdated, broken, missing or unsupported."""

    name: str
    present: bool
    ready: bool
    skill: str
    mcp: str
    hooks: str
    settings: str  # the file that names its MCP servers
    problems: list[str]


class Readiness(NamedTuple):
    bundle: str
    bundle_exists: bool
    hosts: list[HostState]
    warnings: list[str]
