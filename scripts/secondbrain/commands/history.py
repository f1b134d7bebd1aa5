"""The commands on captured conversations."""

from __future__ import annotations

from secondbrain.brain import Brain
from secondbrain.core.commands.model import AGENTS, NUMBER, SWITCH, Command, Param
from secondbrain.core.commands.params import DRY_RUN, FILTERS, PART, REF

COMMANDS: tuple[Command, ...] = (
    Command(
        "history search",
        AGENTS,
        "Find what was said in past conversations",
        (
            Param("text", "Words or a whole question", positional=True, required=True),
            Param("exact", "Only this very phrase, in any case; the latest first", SWITCH),
            *FILTERS,
        ),
        Brain.history_search,
        read_only=True,
        examples=('history search "why did we drop Redis?" --project .', 'history search "exit code 137" --exact'),
    ),
    Command(
        "history show",
        AGENTS,
        "Read a past conversation",
        (REF._replace(help="The path or id of a hit"), *PART),
        Brain.history_show,
        read_only=True,
        examples=('history show "2026-05/2026-05-28 codex c1a58626339b-1.md" --max-chars 2000',),
    ),
    Command(
        "history index",
        AGENTS,
        "Read past transcripts into the work history",
        (Param("path", "A transcript, or a folder of them; by default those of every host", positional=True),),
        Brain.history_index,
        read_only=False,
        examples=("history index ~/.codex/sessions",),
        local=True,
    ),
    Command(
        "history forget",
        AGENTS,
        "Remove conversations from the work history for good",
        (
            Param("older_than_days", "What was said more than this many days ago", NUMBER, "N"),
            Param("before", "What was said before this", placeholder="DATE"),
            Param("project", "Of this project; . is the one you are in", placeholder="NAME"),
            Param("conversation", "This conversation, by its host's id or the path of a note", placeholder="ID"),
            DRY_RUN._replace(help="Only say what would go"),
        ),
        Brain.history_forget,
        read_only=False,
        examples=("history forget --older-than-days 90", "history forget --project . --dry-run"),
        local=True,
    ),
)
