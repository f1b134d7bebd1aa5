"""Every command by name. Each is declared in the file of its area, beside this one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache

from .core.commands.model import Command
from .core.errors import UsageError, did_you_mean

# In the order of the help, and with the commands that agents run all day first.
AREAS = (
    "reading",
    "writing",
    "links",
    "memory",
    "sync",
    "crypto",
    "snapshots",
    "hosts",
    "history",
    "workflows",
    "toolshed",
    "keys",
    "transfer",
    "ingest",
    "upkeep",
    "semantic",
)
# What a newcomer tries, where the command that is spelt most like it does something else.
_MEANT = {
    "remember": "add",
    "new": "add",
    "find": "search",
    "edit": "update",
    "remove": "delete",
    "forget": "delete",
    "init": "install",
    "open": "config bundle FOLDER",
    "backup": "snapshot push",
    "encrypt": "crypto init",
}


@cache
def _commands_in(area: str) -> dict[str, Command]:
    module = __import__(
        f"{__package__}.commands.{area}", fromlist=["COMMANDS"]
    )  # importlib would cost more than the area
    return {command.name: command for command in module.COMMANDS}


def area_of(name: str) -> str:
    for area in AREAS:
        if name in _commands_in(area):
            return area
    raise KeyError(name)


class _Registry(Mapping[str, Command]):
    """Loads no more areas than it takes to find a command, as start-up is most of a command's time."""

    def __getitem__(self, name: str) -> Command:
        return _commands_in(area_of(name))[name]

    def __iter__(self) -> Iterator[str]:
        return (name for area in AREAS for name in _commands_in(area))

    def __len__(self) -> int:
        return sum(len(_commands_in(area)) for area in AREAS)


COMMANDS = _Registry()


def subcommands(family: str) -> list[str]:
    """The second words of the commands that begin with `family`, such as `search` for `history`."""
    if family in COMMANDS:
        return []
    return [name.partition(" ")[2] for name in COMMANDS if name.startswith(f"{family} ")]


def command_named(name: str) -> Command:
    if choices := subcommands(name):
        raise UsageError(f"{name} needs one of {', '.join(choices)} after it. See: brain {name} --help")
    if name not in COMMANDS:
        offer = f" Did you mean {_MEANT[name]}?" if name in _MEANT else did_you_mean(name, list(COMMANDS))
        raise UsageError(f'There is no command "{name}".{offer} See them all: brain --help')
    return COMMANDS[name]
