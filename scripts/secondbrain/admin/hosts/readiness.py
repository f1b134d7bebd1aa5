"""Whether each host is ready to use the brain. It reads settings only, never a note."""

import os
from collections.abc import Callable

from secondbrain.core.advice import advise
from secondbrain.core.config import Config
from secondbrain.core.errors import BrainError
from secondbrain.storage.index.database import paired_bundle

from . import hooks, server, skill
from .catalog import Host, known_hosts
from .plan import InstallPlan
from .results import HostState, Readiness

Step = Callable[[InstallPlan, Host], object]


def readiness(config: Config) -> Readiness:
    hosts = [_host(config, host) for host in known_hosts()]
    warnings = faults(hosts)
    if any(host.name == "codex" and host.hooks == "installed" for host in hosts):
        warnings.append("Codex runs its hooks only once you have trusted them in /hooks, which is not checked here.")
    bundle = config.locate(paired_bundle).bundle
    return Readiness(bundle, os.path.isdir(bundle), hosts, warnings)


def faults(hosts: list[HostState]) -> list[str]:
    """What is wrong with those that were set up. One that is absent may share a skill folder, and needs no mending."""
    lines = [problem for host in hosts for problem in host.problems]
    working = [host for host in hosts if host.present and not host.problems]
    if outdated := [host.name for host in working if "outdated" in (host.skill, host.mcp, host.hooks)]:
        lines.append(
            f"Set up from another version, copy, Python or home: {', '.join(outdated)}. "
            f"To use this one, run: {advise('install', host=','.join(outdated))}"
        )
    return lines


def _host(config: Config, host: Host) -> HostState:
    problems: list[str] = []

    def state(is_installed: Step, install: Step, fault: Step = lambda plan, host: "") -> str:
        """A part is up to date if installing it would change nothing."""
        try:
            plan = InstallPlan(config)
            if not is_installed(plan, host):
                return "missing"
            if problem := fault(plan, host):
                problems.append(str(problem))
                return "broken"
            install(plan, host)
        except BrainError as error:
            problems.append(str(error))
            return "broken"
        # The hosts run the original of such a copy, and would miss its upgrades if they were pointed here.
        return "outdated" if plan.changes and not skill.runs_from_copy(InstallPlan(config)) else "installed"

    parts = {
        "skill": state(skill.found_by, skill.install) if host.skills else "unsupported",
        "mcp": state(server.is_installed, server.install, server.fault),
        "hooks": state(hooks.is_installed, hooks.install, hooks.fault) if host.hooks else "unsupported",
    }
    ready = not problems and "missing" not in (parts["skill"], parts["mcp"])  # hooks are a choice
    return HostState(
        host.name, host.is_present, ready, **parts, settings=host.servers, problems=list(dict.fromkeys(problems))
    )
