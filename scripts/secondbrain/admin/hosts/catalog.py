"""The hosts that we know, and where each keeps its settings."""

import os
import shutil
import sys
from collections.abc import Sequence
from typing import NamedTuple

from secondbrain.core.errors import UsageError, did_you_mean

NAME = "second-brain"  # of the skill and of the MCP server

_EVENTS = {"SessionStart": "recall", "UserPromptSubmit": "recall", "Stop": "capture", "PreCompact": "capture"}
# Not PreCompress, which Gemini CLI fires before every call to the model.
_GEMINI_EVENTS = {"SessionStart": "recall", "BeforeAgent": "recall", "AfterAgent": "capture"}
# Cline's model sees a hook's context only around a tool.
_CLINE_EVENTS = {"PreToolUse": "recall", "TaskComplete": "capture"}


class Host(NamedTuple):
    name: str
    program: str
    folder: str  # there once the host has been run
    servers: str  # the file that lists its MCP servers
    skills: Sequence[str] = ()  # each place where it would find our skill, the preferred one first
    hooks: str = ""  # a settings file, a plugin, or a folder of programs
    events: dict[str, str] | None = None  # which of our two hooks each runs
    comments: bool = False  # whether it reads JSON with comments

    @property
    def is_present(self) -> bool:
        return os.path.isdir(self.folder) or os.path.isfile(self.servers) or bool(shutil.which(self.program))


def _place(variable: str, *default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or os.path.join(*default)))


def known_hosts() -> list[Host]:
    """OpenCode follows the hosts whose skill folders it also reads, so that it can use a copy made for them."""
    join, home = os.path.join, os.path.expanduser("~")
    claude, codex = _place("CLAUDE_CONFIG_DIR", home, ".claude"), _place("CODEX_HOME", home, ".codex")
    gemini, cline = join(_place("GEMINI_CLI_HOME", home), ".gemini"), _place("CLINE_DIR", home, ".cline")
    settings = _place("XDG_CONFIG_HOME", home, ".config")
    opencode, agents = join(settings, "opencode"), join(home, ".agents")
    applications = {
        "darwin": join(home, "Library", "Application Support"),
        "win32": _place("APPDATA", home, "AppData", "Roaming"),
    }
    desktop = join(applications.get(sys.platform, settings), "Claude")
    cline_settings = join(_place("CLINE_DATA_DIR", cline, "data"), "settings")

    def skills(*folders: str) -> list[str]:
        return [join(folder, "skills", NAME) for folder in folders]

    return [
        Host(
            "claude-code",
            "claude",
            claude,
            join(_place("CLAUDE_CONFIG_DIR", home), ".claude.json"),
            skills(claude),
            join(claude, "settings.json"),
            _EVENTS,
        ),
        Host(
            "codex",
            "codex",
            codex,
            join(codex, "config.toml"),
            skills(agents, codex),
            join(codex, "hooks.json"),
            _EVENTS,
        ),
        Host(
            "gemini-cli",
            "gemini",
            gemini,
            join(gemini, "settings.json"),
            skills(join(os.path.dirname(gemini), ".agents"), gemini),
            join(gemini, "settings.json"),
            _GEMINI_EVENTS,
            comments=True,
        ),
        Host(
            "cline",
            "cline",
            cline,
            _place("CLINE_MCP_SETTINGS_PATH", cline_settings, "cline_mcp_settings.json"),
            skills(agents, cline),
            join(cline, "hooks"),
            _CLINE_EVENTS,
        ),
        Host(
            "opencode",
            "opencode",
            opencode,
            _opencode_settings(opencode),
            skills(agents, join(home, ".claude"), opencode, join(home, ".opencode")),
            join(opencode, "plugins", f"{NAME}.js"),
            comments=True,
        ),
        Host("cursor", "cursor", join(home, ".cursor"), join(home, ".cursor", "mcp.json"), comments=True),
        Host("claude-desktop", "claude-desktop", desktop, join(desktop, "claude_desktop_config.json")),
    ]


def _opencode_settings(folder: str) -> str:
    """It merges both files, so the first that exists will do, unless our entry is already in the second."""
    plain, commented = (os.path.join(folder, name) for name in ("opencode.json", "opencode.jsonc"))
    try:
        with open(commented, "rb") as file:
            return commented if f'"{NAME}"'.encode() in file.read() or not os.path.exists(plain) else plain
    except OSError:
        return plain


def hosts_named(names: Sequence[str]) -> list[Host]:
    hosts = known_hosts()
    listed = names if isinstance(names, str) else ",".join(names)
    known, wanted = [host.name for host in hosts], [name.strip() for name in listed.split(",")]
    for name in wanted:
        if name not in known:
            raise UsageError(f'There is no host "{name}".{did_you_mean(name, known)} Choose from: {", ".join(known)}')
    return [host for host in hosts if host.name in wanted]
