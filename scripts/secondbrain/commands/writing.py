"""The commands that add, change and remove notes."""

from secondbrain.brain import Brain
from secondbrain.core.commands.model import SWITCH, TEXTS, WRITE, Command, Param
from secondbrain.core.commands.params import FIELDS, IF_MATCH, REF, SECTION

_TITLE = Param("title", "The note's title, and so its file name", positional=True, required=True)
_CONTENT = Param("content", "The text, in Markdown", positional=True)

COMMANDS: tuple[Command, ...] = (
    Command(
        "add",
        WRITE,
        "Save a new note",
        (_TITLE, _CONTENT, *FIELDS),
        Brain.add,
        read_only=False,
        examples=(
            'add "Atlas storage" "Markdown is canonical." --collection Decisions --tags atlas,architecture',
            'add "Meeting notes" --content-file notes.txt',
        ),
    ),
    Command(
        "append",
        WRITE,
        "Add to the end of a note, or of one section",
        (REF, _CONTENT._replace(required=True), SECTION),
        Brain.append,
        read_only=False,
        examples=('append "Atlas storage" "SQLite is rebuilt from it."', 'append Atlas "- Ship it" --section Tasks'),
    ),
    Command(
        "update",
        WRITE,
        "Change a note's text or fields, and nothing else",
        (
            REF,
            Param("title", "A new title; the file moves and links to it follow"),
            Param("content", "The new text", placeholder="TEXT"),
            SECTION,
            Param("add_tags", "Tags to add to those it has", TEXTS, "A,B"),
            Param("remove_tags", "Tags to take away", TEXTS, "A,B"),
            IF_MATCH,
            *FIELDS,
        ),
        Brain.update,
        read_only=False,
        examples=(
            'update "Atlas storage" --add-tags decided --set status=stable',
            'update Atlas --section Tasks --content "All done."',
        ),
    ),
    Command(
        "rename",
        WRITE,
        "Retitle a note, and repoint the links to it",
        (REF, _TITLE),
        Brain.rename,
        read_only=False,
        examples=('rename "Meeting notes" "Kickoff meeting"',),
    ),
    Command(
        "delete",
        WRITE,
        "Move a note to the trash",
        (REF, Param("hard", "Remove it for good, also from the undo records and the index", SWITCH)),
        Brain.delete,
        read_only=False,
        examples=('delete "Kickoff meeting"',),
    ),
    Command(
        "restore",
        WRITE,
        "Bring a note back from the trash",
        (REF,),
        Brain.restore,
        read_only=False,
        examples=('restore "Kickoff meeting"',),
    ),
)
