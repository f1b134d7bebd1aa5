"""A tool's arguments become one command's, less what only a person may ask for."""

from __future__ import annotations

from secondbrain.brain import Brain
from secondbrain.core.advice import advise
from secondbrain.core.commands.model import Command
from secondbrain.core.errors import InvalidError, NotFoundError, RefusedError, UsageError
from secondbrain.core.project import working_folder, working_in
from secondbrain.core.records import Context, Note, Page, to_json
from secondbrain.registry import COMMANDS

from . import results
from .actors import sets_verified
from .arguments import read_arguments
from .rpc import Json
from .tools import McpTool, argument_name

_MOST_HITS = 100  # more never fit in a result
_CONTEXT_CHARACTERS = 6000


def call(tool: McpTool, arguments: Json, brain: Brain, folder: str) -> Json:
    """Run a tool for a client that works in `folder`, and return a result of a size that any host shows whole."""
    with working_in(folder):
        return _call(tool, arguments, brain)


def _call(tool: McpTool, arguments: Json, brain: Brain) -> Json:
    asked, warnings = read_arguments(tool, arguments)
    command = _command_for(tool, asked)
    try:
        return _run(command, asked, brain, warnings)
    except NotFoundError:
        from secondbrain.agents.history.parts import place_of

        if command.name != "show" or not place_of(asked["ref"])[0]:
            raise
    return _run(COMMANDS["history show"], asked, brain, warnings)


def _run(command: Command, asked: Json, brain: Brain, warnings: list[str]) -> Json:
    given = {p.name: asked[name] for p in command.params if (name := argument_name(command, p)) in asked}
    wants_purge = given.pop("hard", False)
    if sets_verified(given):
        raise RefusedError("verified cannot be set by a tool, as it says who has checked the note. Leave it out.")
    if given.get("project") == "." and not command.read_only:
        _require_repository()
    if "limit" in given:
        given["limit"] = min(given["limit"], _MOST_HITS)
    if command.name == "context":
        return _context(command, brain, given, warnings)
    result = command.run(brain, given)
    result.warnings[:0] = warnings
    value, offset = to_json(result), given.get("offset", 0)
    if wants_purge:
        purge = advise("delete", value["path"], hard=True)
        value["warnings"].insert(0, f"The note is in the trash. Only the user can remove it for good, with: {purge}")
    if command.name == "toolshed find":
        return results.tools(value, offset)
    if isinstance(result, Page):
        return results.page(value, offset)
    if isinstance(result, Note):
        return results.note(value, offset) if command.read_only else results.written(value)
    return results.report(value)


def _command_for(tool: McpTool, asked: Json) -> Command:
    if asked.get("depth", 1) != 1:
        return COMMANDS["traverse"]
    if not asked.get("append"):
        return tool.command
    # Two commits could land by halves.
    if others := [name for name in asked if name not in ("ref", "append", "section")]:
        raise UsageError(f"append cannot go with {', '.join(others)}. Nothing was changed: make two calls.")
    return COMMANDS["append"]


def _require_repository() -> None:
    """A desktop host starts us in any folder, and a note that was tied to that folder would never be recalled."""
    from secondbrain.notes.projects.repository import repository_around

    if not repository_around(folder := working_folder()):
        raise InvalidError(f"{folder} is in no git repository. Give project a name, or leave it out.")


def _context(command: Command, brain: Brain, given: Json, warnings: list[str]) -> Json:
    """Ask for less until it fits. Cutting the text instead would part a passage from its citation and its flags."""
    most = min(given.get("max_chars", _CONTEXT_CHARACTERS), results.ROOM)
    while True:
        found: Context = command.run(brain, given | {"max_chars": most})
        found.warnings[:0] = warnings
        value = results.context(to_json(found))
        if (size := results.size(value)) <= results.ROOM:
            return value
        most = max(1, min(most, len(found.text)) * results.ROOM // size * 9 // 10)
