"""Our MCP server's entry in a host's settings."""

import os
from typing import Any

from secondbrain.core.advice import advise

from . import launch
from .catalog import NAME, Host
from .plan import InstallPlan
from .settings import json_settings, toml_settings

_TABLE = ("mcp_servers", NAME)


def _path(host: Host) -> tuple[str, str]:
    return ("mcp" if host.name == "opencode" else "mcpServers", NAME)


def _words(entry: Any) -> list[str]:
    if not isinstance(entry, dict):
        return []
    if "transport" in entry and "command" not in entry:
        return _words(entry["transport"])
    parts = [entry.get("command"), entry.get("args")]
    return [str(word) for part in parts if part for word in (part if isinstance(part, list) else [part])]


def _is_ours(entry: Any) -> bool:
    return launch.is_our_server(_words(entry))


def _fields(host: Host, home: str, old: Any) -> dict[str, Any]:
    """The keys that we set; None removes one. Any other, such as an approval that the user gave, is theirs."""
    if old is not None and not _is_ours(old):
        raise ValueError(f'it has another server named "{NAME}", which needs a different name')
    words, ours = launch.server(home)
    key = "environment" if host.name == "opencode" else "env"
    old_env = (old or {}).get(key)
    theirs = old_env if isinstance(old_env, dict) else {}
    env = {name: value for name, value in theirs.items() if name != launch.HOME_VARIABLE} | ours
    variables = {key: env or ({} if old_env == {} else None)}
    if host.name == "opencode":
        return {"type": "local", "command": words} | variables
    kind = {"type": "stdio"} if host.name == "claude-code" else {}
    return kind | {"command": words[0], "args": words[1:]} | variables


def _entry(plan: InstallPlan, host: Host) -> Any:
    if host.name == "codex":
        with toml_settings(plan, host.servers) as toml:
            return toml.get(_TABLE)
    with json_settings(plan, host.servers, host.comments) as settings:
        return settings.get(_path(host))


def is_installed(plan: InstallPlan, host: Host) -> bool:
    return _is_ours(_entry(plan, host))


def fault(plan: InstallPlan, host: Host) -> str:
    """Why the server that is installed would not start, if that can be seen."""
    entry = _entry(plan, host)
    if entry.get("disabled") is True or entry.get("enabled") in (False, b"false"):
        return f"The server is turned off in {host.servers}."
    if gone := [word for word in launch.unwrapped(_words(entry)) if os.path.isabs(word) and not os.path.exists(word)]:
        return f"{host.name} starts {gone[0]}, which has gone. Mend that with: {advise('install', host=host.name)}"
    return ""


def install(plan: InstallPlan, host: Host) -> None:
    if host.name == "codex":
        with toml_settings(plan, host.servers) as toml:
            toml.update(_TABLE, _fields(host, plan.home, toml.get(_TABLE)))
        return
    with json_settings(plan, host.servers, host.comments) as settings:
        path: tuple[str, ...] = _path(host)
        settings.make(path[:1], {})
        if isinstance(settings.get((*path, "transport")), dict):  # as Cline rewrites an entry
            path = (*path, "transport")
        old = settings.get(path)
        fields = _fields(host, plan.home, old)
        if old is None:
            settings.set(path, {key: value for key, value in fields.items() if value is not None})
            return
        for key, value in fields.items():
            if value is not None:
                settings.set((*path, key), value)
            elif key in old:
                settings.remove((*path, key))


def uninstall(plan: InstallPlan, host: Host) -> None:
    if host.name == "codex":
        with toml_settings(plan, host.servers) as toml:
            toml.remove(_TABLE)
        return
    with json_settings(plan, host.servers, host.comments) as settings:
        settings.remove(_path(host))
        settings.prune(_path(host)[:1])
