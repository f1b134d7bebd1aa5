"""What an import or an export did."""

from collections.abc import Iterator

from ...advice import Advice, Terminal
from ...reports import Exported, Imported
from ...wording import counted
from .parts import Call, Renderer, outcomes


def imported(call: Call, report: Imported, done: str) -> Iterator[str]:
    verb = "Nothing was written. It would be" if report.dry_run else done
    yield f"{call.style(verb, 'yellow' if report.conflicts or report.skipped else 'green')}: {outcomes(report)}."
    if report.skipped > 5:
        yield call.hint("To see every skipped file with its reason, add --json.")


def _exported(call: Call, report: Exported) -> Iterator[str]:
    verb = call.style("Exported" if call.name == "export" else "Distilled", "green")
    attachments = f" and {counted(report.attachments, 'attachment')}" if report.attachments else ""
    yield f"{verb} {counted(report.notes, 'note')}{attachments} to {call.style(report.output)}"
    if call.name == "distill":
        yield call.hint(f"Look into it with: {Terminal(report.output).word_command(Advice('list'))}")


RENDERERS: dict[str, Renderer] = {
    "import": lambda call, report: imported(call, report, "Imported"),
    "merge-brain": lambda call, report: imported(call, report, "Merged"),
    "export": _exported,
    "distill": _exported,
}
