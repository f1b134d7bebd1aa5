"""Tell who is running the command line: an agent in one of its conversations, a person, or a script."""

from __future__ import annotations

import os

_AGENT_VARIABLES = {
    "CLAUDECODE": "claude-code",
    "CODEX_THREAD_ID": "codex",
    "GEMINI_CLI": "gemini-cli",
    "OPENCODE": "opencode",
    "CLINE_ACTIVE": "cline",
}
_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "OPENCODE_PID")


def current_actor() -> str:
    """Name whoever is typing. An agent's shell may have a terminal too, so its own variable is believed first."""
    if named := os.environ.get("SECONDBRAIN_ACTOR"):
        return named
    for variable, agent in _AGENT_VARIABLES.items():
        if os.environ.get(variable):
            return f"{agent}/cli"
    if os.isatty(0) or os.isatty(2):
        return f"human:{os.environ.get('USER') or os.environ.get('USERNAME') or 'user'}"
    return "process:brain"


def current_session() -> str | None:
    """Name the agent's conversation, if its host tells. An agent that another has started has the variables of both."""
    return " ".join(filter(None, map(os.environ.get, _SESSION_VARIABLES))) or None
