"""What was ingested."""

from collections.abc import Iterator

from secondbrain.core.advice import advise
from secondbrain.core.commands.output import Call, Renderer
from secondbrain.core.formatting import counted
from secondbrain.core.records import Page
from secondbrain.reports import Attachment, Imported, Ingested

from .transfer import imported

_COLOURS = {"current": "green", "fetched": "green", "new": "cyan", "changed": "yellow", "missing": "red"}


def _ingested(call: Call, report: Imported | Page[Ingested]) -> Iterator[str]:
    if not isinstance(report, Page):
        yield from imported(call, report, "Ingested")
        return
    for row in report.results:
        about = (row.path or row.reason or "a private note" * (row.state != "new")) + " (edited)" * row.edited
        state = call.style(row.state.ljust(10), _COLOURS.get(row.state, "dim"))
        yield f"{state} {call.style(row.source)}  {call.style(about, 'dim')}".rstrip()
    if not report.results:
        yield call.nothing(f"Nothing has been ingested. Start with: {advise('ingest', 'report.pdf')}")


def _attachment(call: Call, report: Attachment) -> Iterator[str]:
    yield f"{call.style('Saved', 'green')} {counted(report.size, 'byte')} to {call.style(report.output)}"


RENDERERS: dict[str, Renderer] = {"ingest": _ingested, "attachment": _attachment}
