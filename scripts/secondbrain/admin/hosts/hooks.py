"""Our hooks in a host: entries in its settings, or for OpenCode and Cline, files of their own."""

import json
import os
from typing import Any

from secondbrain.core.errors import RefusedError
from secondbrain.core.install_paths import PACKAGE

from . import launch
from .catalog import Host
from .plan import InstallPlan
from .settings import Settings, json_settings

_MARK = "Written by `brain install`, and removed by `brain uninstall`."
_SECONDS = 30  # longer than the hooks' own deadlines
_WITH_FILES = ("opencode", "cline")


def is_installed(plan: InstallPlan, host: Host) -> bool:
    if not host.hooks:
        return False
    if host.name in _WITH_FILES:
        return any(_is_ours(plan, path) for paths, _ in _files(plan, host) for path in paths)
    with json_settings(plan, host.hooks, host.comments) as settings:
        return any(_ours(settings, event) for event in _events_in(settings))


def fault(plan: InstallPlan, host: Host) -> str:
    """Why the hooks that are installed would not run, if that can be seen."""
    if host.name not in _WITH_FILES:
        with json_settings(plan, host.hooks, host.comments) as settings:
            if settings.get(("disableAllHooks",)) or settings.get(("hooksConfig", "enabled")) is False:
                return f"All hooks are turned off in {host.hooks}."
    return ""


def install(plan: InstallPlan, host: Host) -> None:
    if host.name in _WITH_FILES:
        for paths, text in _files(plan, host):
            usable = [path for path in paths if _is_ours(plan, path)] or [p for p in paths if plan.read(p) is None]
            if not usable:
                raise RefusedError(f"{paths[-1]} belongs to another tool. Rename it, and try again.")
            plan.write(usable[0], os.fsencode(text), mode=0o755 if host.name == "cline" else 0o666)
        return
    with json_settings(plan, host.hooks, host.comments) as settings:
        for event, kind in (host.events or {}).items():
            settings.make(("hooks", event), [])
            command = launch.hook_line(plan.home, kind, host.name)
            if ours := _ours(settings, event):  # changed in place, as Codex trusts a hook by its position
                _refuse_shared(settings, ours[0])
                settings.set((*ours[0], "command"), command)
                _remove(settings, ours[1:])
            else:
                timeout = _SECONDS * (1000 if host.name == "gemini-cli" else 1)
                group = {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
                settings.set(("hooks", event, len(settings.get(("hooks", event)))), group)


def uninstall(plan: InstallPlan, host: Host) -> None:
    if host.name in _WITH_FILES:
        for path in [path for paths, _ in _files(plan, host) for path in paths if _is_ours(plan, path)]:
            plan.write(path, None)
    else:
        with json_settings(plan, host.hooks, host.comments) as settings:
            for event in reversed(_events_in(settings)):
                _remove(settings, _ours(settings, event))
                settings.prune(("hooks", event))
            settings.prune(("hooks",))


def _events_in(settings: Settings) -> list[str]:
    events = settings.get(("hooks",))
    return list(events) if isinstance(events, dict) else []


def _ours(settings: Settings, event: str) -> list[tuple[str | int, ...]]:
    def places(*path: Any) -> list[tuple[str | int, ...]]:
        items = settings.get(path)
        return [(*path, number) for number in range(len(items) if isinstance(items, list) else 0)]

    hooks = [hook for group in places("hooks", event) for hook in places(*group, "hooks")]
    return [hook for hook in hooks if launch.is_our_hook(settings.get((*hook, "command")))]


def _refuse_shared(settings: Settings, hook: tuple[str | int, ...]) -> None:
    """To replace or remove the line would take the user's own commands with it."""
    if launch.runs_more(settings.get((*hook, "command"))):
        raise ValueError(f"a {hook[1]} hook runs ours and another command in one line, and each needs its own entry")


def _remove(settings: Settings, hooks: list[tuple[str | int, ...]]) -> None:
    for hook in reversed(hooks):
        _refuse_shared(settings, hook)
        shares_its_group = len(settings.get(hook[:-1])) > 1
        settings.remove(hook if shares_its_group else hook[:-2])


def _is_ours(plan: InstallPlan, path: str) -> bool:
    return _MARK.encode() in (plan.read(path) or b"")


def _files(plan: InstallPlan, host: Host) -> list[tuple[list[str], str]]:
    """The text of each file, with the names that it may take."""
    if host.name == "opencode":
        with open(os.path.join(PACKAGE, "admin", "hosts", "opencode.js"), encoding="utf-8") as file:
            hooks = {kind: launch.hook(plan.home, kind, host.name)._asdict() for kind in ("recall", "capture")}
            return [([host.hooks], f"// {_MARK}\nconst HOOKS = {json.dumps(hooks)};\n\n{file.read()}")]
    opening, endings = ("#!/bin/sh\n", ("", ".sh")) if os.name == "posix" else ("\ufeff", (".ps1",))
    return [
        (
            [os.path.join(host.hooks, event + ending) for ending in endings],
            f"{opening}# {_MARK}\n{launch.hook_line(plan.home, kind, host.name)}\n",
        )
        for event, kind in (host.events or {}).items()
    ]
