"""What a sync did, and the conflicts that it parked."""

from collections.abc import Iterator

from secondbrain.core.advice import advise
from secondbrain.core.commands.output import Call, Renderer, wrote
from secondbrain.core.records import Page
from secondbrain.reports import Conflict, Synced


def _sync(call: Call, report: Synced) -> Iterator[str]:
    verb = call.style("Synced", "yellow" if report.conflicts or report.held_back else "green")
    names = ("pulled", "pushed", "merged", "conflicts", "held_back")
    labels = {"conflicts": "in conflict", "held_back": "held back"}
    counts = [f"{count:,} {labels.get(name, name)}" for name in names if (count := getattr(report, name))]
    yield f"{verb} with {call.style(report.remote)}: {', '.join(counts) or 'nothing was new'}."


def _conflicts(call: Call, page: Page[Conflict]) -> Iterator[str]:
    colours = {"-": "red", "+": "green", "@": "dim"}
    for conflict in page.results:
        yield f"{call.style(conflict.title, 'bold')}  {call.style(conflict.parked, 'dim')}"
        for line in conflict.diff.split("\n"):
            yield "  " + (call.style(line, colours[line[0]]) if line[:1] in colours else call.style(line))
        settle = advise("resolve", conflict.parked)
        yield from (call.hint(f"Settle it with: {settle} --keep current, parked or both"), "")
    if not page.results:
        yield call.nothing("No conflicts between notes.")


RENDERERS: dict[str, Renderer] = {"sync": _sync, "conflicts": _conflicts, "resolve": wrote("Settled the conflict in")}
