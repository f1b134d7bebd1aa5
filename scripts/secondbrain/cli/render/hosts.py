"""What setting up hosts did, and how ready they are."""

import os
from collections.abc import Iterator

from secondbrain.core.advice import advise
from secondbrain.core.commands.output import Call, Renderer
from secondbrain.core.commands.terminal import Style, short_path
from secondbrain.core.formatting import counted
from secondbrain.reports import Installed, Readiness, Uninstalled

_DONE = {"create": "Created", "update": "Updated", "remove": "Removed"}
_COLOURS = {"installed": "green", "outdated": "yellow", "broken": "red"}


def _changes(call: Call, report: Installed | Uninstalled) -> Iterator[str]:
    style, dry_run = call.style, report.dry_run
    for change in report.changes:
        verb = f"Would {change.action}" if dry_run else _DONE[change.action]
        yield f"{style(verb, 'green')} {style(short_path(change.path))}"
    for key, value in report.settings.items() if isinstance(report, Installed) else ():
        setting = f"{key} = {short_path(value) if value else 'its default'}"
        yield f"{style('Would save' if dry_run else 'Saved', 'green')} {style(setting)}"
    if backups := [change.backup for change in report.changes if change.backup]:
        yield style(f"The files as they were are in {short_path(os.path.dirname(backups[0]))}", "dim")
    for host in report.hosts:
        if host.status == "refused":
            yield f"{style('Skipped ' + host.name + ':', 'red')} {style(str(host.detail))}"
    if isinstance(report, Installed):
        yield from _installed(style, report)
    elif not report.changes:
        yield "There is nothing to remove."
    elif not dry_run:
        yield "Your notes and history were not touched."


def _installed(style: Style, report: Installed) -> Iterator[str]:
    names = ", ".join(host.name for host in report.hosts if host.status != "refused")
    notes = "" if report.notes is None else f" ({counted(report.notes, 'note')})"
    brain = f"the brain in {short_path(report.bundle)}{notes}"
    if not report.changes:
        yield style(f"Already set up: {names}, with {brain}.")
    elif report.dry_run:
        yield style(f"This would set up {names}, with {brain}. Nothing was changed.")
    else:
        yield style(f"Set up {names}, with {brain}. Restart any that are running.")


def _readiness(call: Call, report: Readiness) -> Iterator[str]:
    style = call.style
    yield style(f"{'Host':16}{'Status':12}{'Skill':12}{'MCP':12}Hooks", "bold")
    for host in report.hosts:
        status = "ready" if host.ready else "not ready" if host.present else "not found"
        line = f"{host.name:16}{style(f'{status:12}', 'green' if host.ready else 'dim')}"
        for state in (host.skill, host.mcp, host.hooks) if host.present else ():
            cell = state.replace("unsupported", "-")
            line += style(cell, _COLOURS.get(cell, "dim")) + " " * (12 - len(cell))
        yield line.rstrip()
    yield style(f"Notes: {short_path(report.bundle)}{'' if report.bundle_exists else ' (not made yet)'}")
    if any(host.present and not host.ready for host in report.hosts):
        yield call.hint(f"Set up the rest with: {advise('install')}")


RENDERERS: dict[str, Renderer] = {"install": _changes, "uninstall": _changes, "hosts": _readiness}
