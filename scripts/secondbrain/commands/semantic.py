"""The command for search by meaning."""

from __future__ import annotations

from secondbrain.brain import Brain
from secondbrain.core.commands.model import MAINTAIN, SWITCH, Command, Param
from secondbrain.core.commands.params import DRY_RUN

COMMANDS: tuple[Command, ...] = (
    Command(
        "embed",
        MAINTAIN,
        "Embed new and changed notes, so that search finds them by meaning too",
        (
            Param("full", "Drop the stored vectors of every model, and embed everything again", SWITCH),
            DRY_RUN._replace(help="Only count the passages that would be sent"),
        ),
        Brain.embed,
        read_only=False,
        examples=("embed", "embed --dry-run"),
        local=True,
        progress="Embedding {:,} of {:,}",
    ),
)
