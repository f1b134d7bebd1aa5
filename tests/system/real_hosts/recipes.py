"""How each host is pointed at the scripted model and run without a terminal. Nothing here sets up second-brain."""

import json
import platform
from typing import NamedTuple

from system.real_hosts.model import URL, Call

_CPU = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), "x64")


class Host(NamedTuple):
    name: str  # as the installer calls it
    package: str
    version: str
    program: str  # below node_modules
    variables: dict
    settings: dict  # files below the home, with their text
    arguments: tuple  # before the prompt
    resuming: tuple  # likewise, to go on with the last conversation
    load_skill: Call | None  # None where a mention in the prompt loads it
    load_tools: Call | None = None  # where a server's tools are only named until the model asks for them
    login: tuple = ()


_CLAUDE_TOOLS = ",".join(f"mcp__second-brain__brain_{verb}" for verb in ("search", "show", "add", "stats"))
_CLAUDE = ("--allowedTools", "mcp__second-brain", "Skill", "-p")
CLAUDE_CODE = Host(
    "claude-code",
    "@anthropic-ai/claude-code",
    "2.1.358",
    f"@anthropic-ai/claude-code-linux-{_CPU}/claude",
    variables={
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
    },
    settings={},
    arguments=_CLAUDE,
    resuming=("--continue", *_CLAUDE),
    load_skill=Call("Skill", {"skill": "second-brain"}),
    load_tools=Call("ToolSearch", {"query": f"select:{_CLAUDE_TOOLS}"}),
)

# With the name of a model that it knows, Codex would move tools behind one that runs code.
_CODEX_SETTINGS = f"""\
model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false

[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""
CODEX = Host(
    "codex",
    "@openai/codex",
    "0.177.3",
    ".bin/codex",
    variables={"MOCK_KEY": "dummy"},
    settings={".codex/config.toml": _CODEX_SETTINGS},
    arguments=("exec", "--json"),
    resuming=("exec", "--json", "resume", "--last"),
    load_skill=None,
)

_GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}
_GEMINI = ("-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p")
GEMINI_CLI = Host(
    "gemini-cli",
    "@google/gemini-cli",
    "0.72.0",
    ".bin/gemini",
    variables={"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_CLI_TRUST_WORKSPACE": "true"},
    settings={".gemini/settings.json": json.dumps(_GEMINI_SETTINGS)},
    arguments=_GEMINI,
    resuming=("--resume", "latest", *_GEMINI),
    load_skill=Call("activate_skill", {"name": "second-brain"}),
)

_OPENCODE_SETTINGS = {
    "autoupdate": False,
    "share": "disabled",
    "model": "mock/m",
    "small_model": "mock/m",
    "enabled_providers": ["mock"],
    "provider": {
        "mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
            "models": {"m": {"name": "m"}},
        }
    },
}
OPENCODE = Host(
    "opencode",
    "opencode-ai",
    "1.19.5",
    f"opencode-linux-{_CPU}/bin/opencode",
    variables={
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "npm_config_offline": "true",
    },
    settings={".config/opencode/opencode.json": json.dumps(_OPENCODE_SETTINGS)},
    arguments=("run", "--format", "json"),
    resuming=("run", "--format", "json", "--continue"),
    load_skill=Call("skill", {"name": "second-brain"}),
)

_CLINE = ("--act", "--auto-approve", "true", "--json")
CLINE = Host(
    "cline",
    "cline",
    "3.0.76",
    "cline/bin/cline",  # npm 10 puts no link in .bin, where two of its packages claim that name
    variables={"CLINE_NO_AUTO_UPDATE": "1", "CLINE_TELEMETRY_DISABLED": "1", "CLINE_SESSION_BACKEND_MODE": "local"},
    settings={".cline/data/settings/global-settings.json": '{"telemetryOptOut": true, "autoUpdateEnabled": false}'},
    arguments=_CLINE,
    resuming=_CLINE,  # it resumes only at a terminal, so each turn is a conversation of its own
    load_skill=Call("skills", {"skill": "second-brain"}),
    login=("auth", "-p", "openai-compatible", "-k", "dummy", "-m", "m", "-b", f"{URL}/v1"),
)

HOSTS = (CLAUDE_CODE, CODEX, GEMINI_CLI, OPENCODE, CLINE)
