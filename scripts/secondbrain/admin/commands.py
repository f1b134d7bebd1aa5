"""The commands for the brain as a whole: figures, undo, settings and health, and how a terminal shows their results."""

from __future__ import annotations

from collections.abc import Iterator

from secondbrain.core import clock
from secondbrain.core.commands.model import MAINTAIN, SWITCH, Command, Param
from secondbrain.core.commands.output import Call, count_lines, listing_lines
from secondbrain.core.commands.params import FILTERS, PAGING, PRIVATE
from secondbrain.core.commands.terminal import Style
from secondbrain.core.formatting import counted
from secondbrain.core.records import Count, Page
from secondbrain.core.results import Commit

from .api import AdminApi
from .results import Diagnosis, Reindexed, Summary

_COLOURS = {"ok": "green", "skip": "dim", "warn": "yellow", "fail": "red"}


def _totals(report: Summary | Reindexed) -> str:
    return f"{counted(report.notes, 'note')}, {counted(report.links, 'link')}, {report.pending_links:,} pending"


def _summary(call: Call, summary: Summary) -> Iterator[str]:
    yield call.style(_totals(summary), "bold")
    parts = {
        "Collections": count_lines(call.style, summary.collections),
        "Tags": count_lines(call.style, summary.tags),
        "Types": count_lines(call.style, summary.types),
        "New by month": _bars(call.style, summary.growth),
        "Latest": listing_lines(call, Page(summary.recent)),
        "Most linked": _advised(call, summary, "hubs", count_lines(call.style, summary.hubs)),
        "Linked to, but not written yet": _advised(call, summary, "pending", count_lines(call.style, summary.pending)),
        "Orphans": _advised(call, summary, "orphans", map(call.style, summary.orphans)),
        "Stale": _advised(call, summary, "stale", map(call.style, summary.stale)),
        "Likely duplicates": _advised(
            call, summary, "duplicates", (call.style(" ≈ ".join(p)) for p in summary.duplicates)
        ),
    }
    for title, part in parts.items():
        if lines := [f"  {line}" for line in part]:
            yield from ("", call.style(title, "bold"), *lines)


def _advised(call: Call, summary: Summary, name: str, lines: Iterator[str]) -> Iterator[str]:
    yield from lines
    if name in summary.advice:
        yield call.hint(summary.advice[name])


def _bars(style: Style, months: list[Count]) -> Iterator[str]:
    most = max((month.count for month in months), default=1)
    return (f"{month.name}  {style('▇' * -(-30 * month.count // most), 'cyan')} {month.count:,}" for month in months)


def _commit(style: Style, commit: Commit) -> str:
    paths = commit.paths[:3] + [f"and {len(commit.paths) - 3:,} more"] * (len(commit.paths) > 3)
    return f"{style(commit.action, 'bold')}  {style(', '.join(paths + ['(private)'] * bool(commit.warnings)))}".rstrip()


def _log(call: Call, page: Page[Commit]) -> Iterator[str]:
    style = call.style
    for commit in page.results:
        when = clock.local(commit.at).strftime("%Y-%m-%d %H:%M")
        ending = f"{commit.by}{', undone' if commit.undone else ''}"
        yield f"{style(commit.id, 'yellow')}  {style(when, 'cyan')}  {_commit(style, commit)}  {style(ending, 'dim')}"
    if not page.results:
        yield call.nothing("Nothing has been written yet.")


def _reindex(call: Call, report: Reindexed) -> Iterator[str]:
    yield f"{_totals(report)}. Read {counted(report.updated, 'changed file')} and dropped {report.removed:,}."


def _doctor(call: Call, diagnosis: Diagnosis) -> Iterator[str]:
    style, width = call.style, max(len(check.id) for check in diagnosis.checks)
    for check in diagnosis.checks:
        status = style(f"{check.status:4}", _COLOURS[check.status])
        first, *others = (style(line) for line in check.detail.split("\n"))
        yield f"{status}  {check.id:{width}}  {first}"
        yield from (" " * (width + 8) + line for line in others)
    failed, warned = (sum(check.status == status for check in diagnosis.checks) for status in ("fail", "warn"))
    verdict = f"{counted(failed, 'check')} failed" if failed else "No check failed"
    yield from ("", style(f"{verdict}, with {counted(warned, 'warning')}." if warned else f"{verdict}.", "bold"))


COMMANDS: tuple[Command, ...] = (
    Command(
        "summary",
        MAINTAIN,
        "Outline the brain: collections, tags, hubs and latest notes",
        FILTERS,
        AdminApi.summary,
        read_only=True,
        examples=("summary",),
        render=_summary,
    ),
    Command(
        "stats",
        MAINTAIN,
        "Count notes and links, and name files that need care",
        (),
        AdminApi.stats,
        read_only=True,
        examples=("stats",),
    ),
    Command(
        "log",
        MAINTAIN,
        "List the recent writes",
        (PRIVATE, *PAGING),
        AdminApi.log,
        read_only=True,
        examples=("log --limit 5",),
        render=_log,
    ),
    Command(
        "undo",
        MAINTAIN,
        "Take back a recent write",
        (
            Param(
                "commit", "Its id, from the write's result or the log; by default your own last write", positional=True
            ),
        ),
        AdminApi.undo,
        read_only=False,
        examples=("undo",),
        render=lambda call, commit: iter([f"{call.style('Undid', 'green')} {_commit(call.style, commit)}"]),
    ),
    Command(
        "reindex",
        MAINTAIN,
        "Check every file against the index",
        (Param("full", "Build the index again from nothing", SWITCH),),
        AdminApi.reindex,
        read_only=True,
        examples=("reindex --full",),
        render=_reindex,
    ),
    Command(
        "config",
        MAINTAIN,
        "Show or change the settings",
        (
            Param("key", "The setting", positional=True),
            Param("value", "Its new value", positional=True),
            Param("unset", "Go back to its default", SWITCH),
            Param("project", "For this project alone; . is the repository you are in", placeholder="NAME"),
        ),
        AdminApi.config,
        read_only=False,
        examples=("config", "config bundle ~/MyVault", "config bundle --unset", "config capture off --project ."),
        local=True,
    ),
    Command(
        "doctor",
        MAINTAIN,
        "Check the installation and the brain, and change nothing",
        (Param("strict", "Also fail if the Bundle or its index is not made yet", SWITCH),),
        AdminApi.doctor,
        read_only=True,
        examples=("doctor", "doctor --strict --json"),
        local=True,
        status=lambda diagnosis: 0 if diagnosis.ok else 1,
        progress="Reading {:,} of {:,} files",
        render=_doctor,
    ),
)
