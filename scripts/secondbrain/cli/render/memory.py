"""What was recalled, and what was archived."""

from collections.abc import Iterator

from secondbrain.core.commands.output import Call, Renderer, wrote
from secondbrain.core.formatting import counted
from secondbrain.reports import Archived

from .reading import hits


def _archived(call: Call, report: Archived) -> Iterator[str]:
    if not report.notes and "ref" in call.arguments:
        yield f"That note is {'archived already' if call.name == 'archive' else 'not archived'}."
        return
    if not report.notes:
        yield f"There is no such note to {call.name}."
        return
    yield from (call.style(path, "dim") for path in (report.paths if report.dry_run else report.paths[:10]))
    verb = f"Would {call.name}" if report.dry_run else f"{call.name.capitalize()}d"
    yield f"{call.style(verb, 'yellow' if report.dry_run else 'green')} {counted(report.notes, 'note')}."


RENDERERS: dict[str, Renderer] = {
    "supersede": wrote("Saved the new fact"),
    "verify": wrote("Verified"),
    **dict.fromkeys(("recall", "recall-subject", "recall-affect"), hits),
    **dict.fromkeys(("archive", "unarchive"), _archived),
}
