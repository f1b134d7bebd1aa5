"""The commands on the brain as a whole."""

from secondbrain.brain import Brain
from secondbrain.core.commands.model import MAINTAIN, SWITCH, Command, Param
from secondbrain.core.commands.params import FILTERS, PAGING, PRIVATE

COMMANDS: tuple[Command, ...] = (
    Command(
        "summary",
        MAINTAIN,
        "Outline the brain: collections, tags, hubs and latest notes",
        FILTERS,
        Brain.summary,
        read_only=True,
        examples=("summary",),
    ),
    Command(
        "stats",
        MAINTAIN,
        "Count notes and links, and name files that need care",
        (),
        Brain.stats,
        read_only=True,
        examples=("stats",),
    ),
    Command(
        "log",
        MAINTAIN,
        "List the recent writes",
        (PRIVATE, *PAGING),
        Brain.log,
        read_only=True,
        examples=("log --limit 5",),
    ),
    Command(
        "undo",
        MAINTAIN,
        "Take back a recent write",
        (
            Param(
                "commit", "Its id, from the write's result or the log; by default your own last write", positional=True
            ),
        ),
        Brain.undo,
        read_only=False,
        examples=("undo",),
    ),
    Command(
        "reindex",
        MAINTAIN,
        "Check every file against the index",
        (Param("full", "Build the index again from nothing", SWITCH),),
        Brain.reindex,
        read_only=True,
        examples=("reindex --full",),
    ),
    Command(
        "config",
        MAINTAIN,
        "Show or change the settings",
        (
            Param("key", "The setting", positional=True),
            Param("value", "Its new value", positional=True),
            Param("unset", "Go back to its default", SWITCH),
            Param("project", "For this project alone; . is the repository you are in", placeholder="NAME"),
        ),
        Brain.config,
        read_only=False,
        examples=("config", "config bundle ~/MyVault", "config bundle --unset", "config capture off --project ."),
        local=True,
    ),
    Command(
        "doctor",
        MAINTAIN,
        "Check the installation and the brain, and change nothing",
        (Param("strict", "Also fail if the Bundle or its index is not made yet", SWITCH),),
        Brain.doctor,
        read_only=True,
        examples=("doctor", "doctor --strict --json"),
        local=True,
        status=lambda diagnosis: 0 if diagnosis.ok else 1,
        progress="Reading {:,} of {:,} files",
    ),
)
