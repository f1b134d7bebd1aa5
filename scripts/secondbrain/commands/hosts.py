"""The commands that set up agent hosts."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..errors import BrainError
from .model import AGENTS, SWITCH, TEXTS, Command, Param
from .params import DRY_RUN

if TYPE_CHECKING:
    from ..brain import Brain


def install(
    brain: Brain, host: Sequence[str] = (), hooks: bool = False, dry_run: bool = False, yes: bool = False
) -> dict[str, Any]:
    """`yes` matters only to the terminal, which does the asking."""
    from ..hosts.install import install

    report = install(brain._config, host, hooks, dry_run)
    report["notes"] = None
    if not os.path.isdir(report["bundle"]):
        if report["bundle"] != brain._config.default_bundle:
            report["warnings"].append(f"There is no folder {report['bundle']} yet. The first note will make it.")
    elif not dry_run:
        try:  # now, since a hook never holds up a prompt to index
            report["notes"] = brain.reindex().notes
        except BrainError as error:
            report["warnings"].append(f"The notes could not be indexed. {error}")
    return report


def uninstall(
    brain: Brain, host: Sequence[str] = (), hooks_only: bool = False, dry_run: bool = False, yes: bool = False
) -> dict[str, Any]:
    from ..hosts.install import uninstall

    return uninstall(brain._config, host, hooks_only, dry_run)


def hosts(brain: Brain) -> dict[str, Any]:
    from ..hosts.readiness import readiness

    return readiness(brain._config)


def _exit_status(report: dict[str, Any]) -> int:
    return 3 if any(host["status"] == "refused" for host in report["hosts"]) else 0


_HOST = Param(
    "host",
    "Only this host: claude-code, codex, gemini-cli, opencode, cline, cursor or claude-desktop; may be repeated",
    TEXTS,
    "NAME",
)
_DRY_RUN = DRY_RUN._replace(help="List the files that would change, and change none")

COMMANDS: tuple[Command, ...] = (
    Command(
        "install",
        AGENTS,
        "Give the agents on this machine the skill, the MCP server and, if you agree, the hooks",
        (
            _HOST,
            Param("hooks", "Also recall on each prompt, and save what is said to the work history", SWITCH),
            _DRY_RUN,
            Param("yes", "Ask nothing; this does not agree to hooks", SWITCH),
        ),
        install,
        read_only=False,
        examples=("install --dry-run", "install --host claude-code --host codex --hooks --bundle ~/MyVault"),
        local=True,
        status=_exit_status,
    ),
    Command(
        "uninstall",
        AGENTS,
        "Take away what install added; the notes and the history stay",
        (
            _HOST,
            Param("hooks_only", "Keep the skill and the MCP server", SWITCH),
            _DRY_RUN,
            Param("yes", "Accepted for scripts; nothing is asked", SWITCH),
        ),
        uninstall,
        read_only=False,
        examples=("uninstall --dry-run", "uninstall --host codex --hooks-only"),
        local=True,
        status=_exit_status,
    ),
    Command(
        "hosts",
        AGENTS,
        "Show which agents are ready to use this brain",
        (),
        hosts,
        read_only=True,
        examples=("hosts",),
        local=True,
    ),
)
