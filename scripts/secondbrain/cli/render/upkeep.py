"""The brain as a whole, its commits and its health."""

from collections.abc import Iterator

from secondbrain.core import clock
from secondbrain.core.commands.output import Call, Renderer, count_lines
from secondbrain.core.commands.terminal import Style
from secondbrain.core.formatting import counted
from secondbrain.core.records import Count, Page
from secondbrain.reports import Commit, Diagnosis, Reindexed, Summary

from .reading import listing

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
        "Latest": listing(call, Page(summary.recent)),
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


def _reindex(call: Call, report: Reindexed) -> Iterator[str]:
    yield f"{_totals(report)}. Read {counted(report.updated, 'changed file')} and dropped {report.removed:,}."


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


RENDERERS: dict[str, Renderer] = {
    "summary": _summary,
    "reindex": _reindex,
    "log": _log,
    "doctor": _doctor,
    "undo": lambda call, commit: iter([f"{call.style('Undid', 'green')} {_commit(call.style, commit)}"]),
}
