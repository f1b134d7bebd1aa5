"""The commands that give access to the HTTP server."""

from secondbrain.brain import Brain
from secondbrain.core.commands.model import AGENTS, SWITCH, Command, Param

COMMANDS: tuple[Command, ...] = (
    Command(
        "keys add",
        AGENTS,
        "Make a key for brain serve",
        (
            Param("user", "Someone who gets a brain of their own; with none, the key opens yours", positional=True),
            Param("label", "What it is for", placeholder="TEXT"),
            Param("read_only", "It changes nothing", SWITCH),
            Param("private", "It reaches private notes too", SWITCH),
        ),
        Brain.keys_add,
        read_only=False,
        examples=("keys add --read-only --label dashboard", "keys add ada --private --bundle /srv/notes/ada"),
        local=True,
    ),
    Command(
        "keys list",
        AGENTS,
        "List the server's keys",
        (),
        Brain.keys_list,
        read_only=True,
        examples=("keys list",),
        local=True,
    ),
    Command(
        "keys revoke",
        AGENTS,
        "End a key at once; the notes stay",
        (Param("id", "Its id in the list, or the key itself", positional=True, required=True),),
        Brain.keys_revoke,
        read_only=False,
        examples=("keys revoke 3f9a01bc",),
        local=True,
    ),
)
