"""The commands that find and read notes."""

from secondbrain.brain import Brain
from secondbrain.core.commands.model import FIND, INTEGER, NUMBER, SWITCH, Command, Param
from secondbrain.core.commands.params import FILTERS, PART, REF, SECTION
from secondbrain.core.records import RELEVANT

_SEARCH = (
    Param(
        "text",
        'Words or a whole question; "a phrase" must be there, and a -word must not',
        positional=True,
        required=True,
    ),
    Param("min_score", f"Only notes that score this much, from 0 to 1; {RELEVANT} keeps the relevant", NUMBER, "N"),
    Param("fresh", "Does nothing: every search sees every edit", SWITCH),
)

COMMANDS: tuple[Command, ...] = (
    Command(
        "search",
        FIND,
        "Find the notes that answer a question",
        (*_SEARCH, *FILTERS),
        Brain.search,
        read_only=True,
        examples=('search "why did we choose Markdown?"', 'search storage --tag atlas --since "last month"'),
    ),
    Command(
        "context",
        FIND,
        "Gather the passages that bear on a question, for a model",
        (*_SEARCH, Param("max_chars", "The most characters to return; 6,000 by default", INTEGER, "N"), *FILTERS),
        Brain.context,
        read_only=True,
        examples=('context "how does Atlas store notes?" --max-chars 2000',),
    ),
    Command(
        "show",
        FIND,
        "Read a note",
        (REF, SECTION, *PART),
        Brain.show,
        read_only=True,
        examples=('show "Atlas storage"', "show Atlas --section Tasks"),
    ),
    Command(
        "list",
        FIND,
        "List notes, the latest first",
        (
            Param("sort", "The order", choices=("updated", "created", "title")),
            Param("deleted", "List the trash instead", SWITCH),
            *FILTERS,
        ),
        Brain.list,
        read_only=True,
        examples=("list --collection Decisions --sort title", "list --deleted"),
    ),
    Command(
        "collections",
        FIND,
        "List the folders that hold notes",
        FILTERS,
        Brain.collections,
        read_only=True,
        examples=("collections",),
    ),
    Command(
        "tags",
        FIND,
        "List the tags in use",
        FILTERS,
        Brain.tags,
        read_only=True,
        examples=("tags --collection Decisions",),
    ),
)
