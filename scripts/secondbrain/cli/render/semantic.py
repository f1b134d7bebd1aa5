"""What was embedded."""

from collections.abc import Iterator

from secondbrain.core.commands.output import Call, Renderer
from secondbrain.core.formatting import counted
from secondbrain.reports import Embedded


def _embedded(call: Call, report: Embedded) -> Iterator[str]:
    passages = counted(report.embedded, "passage")
    if report.dry_run:
        yield f"{call.style('Would embed', 'yellow')} {passages} with {report.model}."
        return
    yield f"{call.style('Embedded', 'green')} {passages} with {report.model}." if report.embedded else "Nothing is new."
    yield f"{counted(report.notes, 'note')} can be found by meaning."


RENDERERS: dict[str, Renderer] = {"embed": _embedded}
