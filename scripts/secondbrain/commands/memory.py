"""The commands on time, people, trust and the archive."""

from secondbrain.brain import Brain
from secondbrain.core.commands.model import FIND, MAINTAIN, NUMBER, WRITE, Command, Param
from secondbrain.core.commands.params import DRY_RUN, FIELDS, FILTERS, IF_MATCH, REF, named

_TEXT = Param("text", "Words or a question; with none, all that fit, the latest first", positional=True)
_ONE = REF._replace(help="One note; or else choose several with the filters", required=False)
_DRY_RUN = DRY_RUN._replace(help="Only list the notes")

COMMANDS: tuple[Command, ...] = (
    Command(
        "supersede",
        WRITE,
        "Replace a fact that has changed, and keep the old one as history",
        (
            REF,
            Param("content", "What is true now", positional=True, required=True),
            Param("title", "A new title; with none, the new fact takes the old one's name and links"),
            *FIELDS,
        ),
        Brain.supersede,
        read_only=False,
        examples=('supersede Employer "Ada works at Initech." --valid-from "1 March 2026"',),
    ),
    Command(
        "verify",
        WRITE,
        "Record that you have checked a note and found it true",
        (REF, *named(FIELDS, "stale_after"), IF_MATCH),
        Brain.verify,
        read_only=False,
        examples=('verify Employer --stale-after "in 6 months"',),
    ),
    Command(
        "recall",
        FIND,
        "Find what was true at some time",
        (_TEXT, *FILTERS),
        Brain.recall,
        read_only=True,
        examples=('recall "where does Ada work?" --as-of 2025-06-01',),
    ),
    Command(
        "recall-subject",
        FIND,
        "Find what is known of a person, in private notes too",
        (
            Param("subject", "Whom the notes are about", positional=True, required=True),
            _TEXT,
            *(param for param in FILTERS if param.name != "subject"),
        ),
        Brain.recall_subject,
        read_only=True,
        examples=("recall-subject Ada --type Trait", 'recall-subject Ada "birthday present"'),
    ),
    Command(
        "recall-affect",
        FIND,
        "Find notes by how something felt, private ones too",
        (_TEXT, *FILTERS),
        Brain.recall_affect,
        read_only=True,
        examples=('recall-affect --max-valence -0.5 --since "last month"', "recall-affect work --emotion pride"),
    ),
    Command(
        "archive",
        MAINTAIN,
        "Leave notes out of ordinary results; their files and links stay",
        (_ONE, Param("older_than_days", "Those not changed for this many days", NUMBER, "N"), _DRY_RUN, *FILTERS),
        Brain.archive,
        read_only=False,
        examples=("archive --older-than-days 365 --collection Meetings --dry-run", "archive Atlas"),
    ),
    Command(
        "unarchive",
        MAINTAIN,
        "Bring notes back from the archive",
        (_ONE, _DRY_RUN, *FILTERS),
        Brain.unarchive,
        read_only=False,
        examples=("unarchive Atlas",),
    ),
)
