"""The captured conversations."""

from collections.abc import Iterator

from secondbrain.core.advice import advise
from secondbrain.core.commands.output import Call, Renderer, outcomes
from secondbrain.core.formatting import counted
from secondbrain.core.records import Hit, Page
from secondbrain.reports import Forgotten, HistoryIndexed

from .reading import hits, show


def _history_search(call: Call, page: Page[Hit]) -> Iterator[str]:
    yield from hits(call, page)
    if not page.results:
        yield call.hint(f"No conversation matches. To read in past ones, run: {advise('history index')}")


def _history_index(call: Call, report: HistoryIndexed) -> Iterator[str]:
    yield f"Read {counted(report.files, 'file')} and saved {counted(report.messages, 'message')}."
    yield f"Conversations: {outcomes(report)}."


def _history_forget(call: Call, report: Forgotten) -> Iterator[str]:
    if not report.notes:
        yield "No conversation matches, so nothing was forgotten."
        return
    if report.dry_run:
        yield from (call.style(path, "dim") for path in report.paths)
    verb = call.style("Would forget", "yellow") if report.dry_run else call.style("Forgot", "green")
    yield f"{verb} {counted(report.notes, 'note')} of {counted(report.conversations, 'conversation')}."


RENDERERS: dict[str, Renderer] = {
    "history search": _history_search,
    "history show": show,
    "history index": _history_index,
    "history forget": _history_forget,
}
