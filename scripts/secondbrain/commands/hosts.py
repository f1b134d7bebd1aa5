"""The commands that set up agent hosts."""

from secondbrain.brain import Brain
from secondbrain.core.commands.model import AGENTS, SWITCH, TEXTS, Command, Param
from secondbrain.core.commands.params import DRY_RUN
from secondbrain.reports import Installed, Uninstalled


def _exit_status(report: Installed | Uninstalled) -> int:
    return 3 if any(host.status == "refused" for host in report.hosts) else 0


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
        ),
        Brain.install,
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
        ),
        Brain.uninstall,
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
        Brain.hosts,
        read_only=True,
        examples=("hosts",),
        local=True,
    ),
)
