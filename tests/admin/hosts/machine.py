"""A user's machine as the installer leaves it, and what a host would do with that."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support import ROOT, cli

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib  # pytest brings it

FIVE = "claude-code,codex,gemini-cli,opencode,cline"
SERVERS = {
    "claude-code": ".claude.json",
    "codex": ".codex/config.toml",
    "gemini-cli": ".gemini/settings.json",
    "opencode": ".config/opencode/opencode.json",
    "cline": ".cline/data/settings/cline_mcp_settings.json",
    "cursor": ".cursor/mcp.json",
}
HOOKS = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini-cli": ".gemini/settings.json"}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs node")


def succeed(*arguments, **options):
    done = cli(*arguments, "--json", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def load(path):
    text = path.read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)


def outside_the_brain(home):
    """Every file and folder of the user's, but for our own home."""
    found = {path.relative_to(home).as_posix(): path for path in home.rglob("*")}
    return {name: path.is_file() and path.read_bytes() for name, path in found.items() if ".secondbrain" not in name}


def clone(folder):
    for name in ("scripts", "hooks", "references"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("SKILL.md", "install.sh"):
        shutil.copy(ROOT / name, folder)
    return folder


def run(home, *command, stdin="", cwd=None, **variables):
    """As a host that strips the environment does, with no PATH."""
    env = {name: os.environ[name] for name in ("SYSTEMROOT", "USERPROFILE") if name in os.environ}
    env |= {"HOME": str(home), "PATH": ""} | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, input=stdin, cwd=cwd or home, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def server_entry(home, host):
    settings = load(home / SERVERS[host])
    return settings[{"codex": "mcp_servers", "opencode": "mcp"}.get(host, "mcpServers")]["second-brain"]


def search_through_server(home, host, query, cwd=None):
    entry = server_entry(home, host)
    command = entry["command"] if host == "opencode" else [entry["command"], *entry["args"]]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    calls = [("initialize", hello), ("tools/call", {"name": "brain_search", "arguments": {"query": query}})]
    lines = [{"jsonrpc": "2.0", "id": n, "method": name, "params": given} for n, (name, given) in enumerate(calls)]
    stdin = "".join(json.dumps(line) + "\n" for line in lines)
    replies = run(home, *command, stdin=stdin, cwd=cwd, **entry.get("env", entry.get("environment", {})))
    return json.loads(replies.splitlines()[-1])["result"]["content"][0]["text"]


def hook_commands(home, host, event):
    return [hook["command"] for group in load(home / HOOKS[host])["hooks"][event] for hook in group["hooks"]]


def fire(home, host, event, cwd=None, **fields):
    [command] = hook_commands(home, host, event)
    payload = {"hook_event_name": event, "session_id": f"{host}-1", "cwd": str(cwd or home), **fields}
    return run(home, "/bin/sh", "-c", command, stdin=json.dumps(payload), cwd=cwd)
