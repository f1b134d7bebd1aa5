"""The commands that sync, and settle conflicts."""

from secondbrain.brain import Brain
from secondbrain.core.commands.model import PROTECT, SWITCH, Command, Param
from secondbrain.core.commands.params import IF_MATCH, PAGING, PRIVATE, REF

COMMANDS: tuple[Command, ...] = (
    Command(
        "sync",
        PROTECT,
        "Exchange changes with a git remote, and merge them",
        (
            Param("remote", "A git address or folder; needed only the first time", positional=True),
            Param("allow_deletions", "Go on although many files would be deleted", SWITCH),
            Param("squash", "Send the notes as they are now, without this device's own commits", SWITCH),
        ),
        Brain.sync,
        read_only=False,
        examples=("sync git@github.com:you/brain.git", "sync"),
        local=True,
        status=lambda synced: 3 if synced.conflicts or synced.held_back else 0,
        progress="Reading {:,} of {:,} files",
    ),
    Command(
        "conflicts",
        PROTECT,
        "List the versions that lost a conflict, and how they differ",
        (PRIVATE, *PAGING),
        Brain.conflicts,
        read_only=True,
        examples=("conflicts",),
    ),
    Command(
        "resolve",
        PROTECT,
        "Settle a conflict",
        (
            REF._replace(help="The note or attachment, or the path of its parked version"),
            Param("keep", "Which text to keep", required=True, choices=("current", "parked", "both")),
            IF_MATCH,
        ),
        Brain.resolve,
        read_only=False,
        examples=("resolve Atlas --keep both",),
    ),
)
