"""The commands of the Toolshed."""

from secondbrain.brain import Brain
from secondbrain.core.commands.model import AGENTS, SWITCH, Command, Param
from secondbrain.core.commands.params import DRY_RUN, FIELDS, FILTERS, PAGING, PRIVATE, named

COMMANDS: tuple[Command, ...] = (
    Command(
        "toolshed index",
        AGENTS,
        "Keep the tools of a registry file or an MCP tools/list result",
        (
            Param("file", "A JSON file; - reads standard input", positional=True, required=True),
            Param("server", "Whose tools they are; by default as the file says, or its name", placeholder="NAME"),
            *named(FIELDS, "project"),
            Param("prune", "Move that server's other tools to the trash", SWITCH),
            DRY_RUN._replace(help="Only count what would change"),
        ),
        Brain.toolshed_index,
        read_only=False,
        examples=("toolshed index github.json", "toolshed index tools.json --server github --prune"),
        local=True,
    ),
    Command(
        "toolshed find",
        AGENTS,
        "Find the few tools that fit a task, with their schemas",
        (
            Param("text", "The task, in a few words", positional=True, required=True),
            *named(FILTERS, "project"),
            PRIVATE,
            *PAGING,
        ),
        Brain.toolshed_find,
        read_only=True,
        examples=('toolshed find "open a pull request"',),
    ),
)
