"""What an import or an export did."""

from collections.abc import Iterator

from secondbrain.core.advice import Advice, Terminal, advise
from secondbrain.core.commands.output import Call, Renderer, outcomes
from secondbrain.core.formatting import counted, some_of
from secondbrain.reports import Converted, Exported, Imported


def imported(call: Call, report: Imported, done: str) -> Iterator[str]:
    verb = "Nothing was written. It would be" if report.dry_run else done
    yield f"{call.style(verb, 'yellow' if report.conflicts or report.skipped else 'green')}: {outcomes(report)}."
    if report.skipped > 5:
        yield call.hint("To see every skipped file with its reason, add --json.")


def _converted(call: Call, report: Converted) -> Iterator[str]:
    if not report.converted:
        yield "Nothing was converted." if report.skipped_files else "Nothing needs converting."
        return
    verb = call.style("Would convert" if report.dry_run else "Converted", "green")
    yield f"{verb} {counted(len(report.converted), 'note')} to UTF-8: {call.style(some_of(report.converted))}"
    if not report.dry_run:
        yield call.hint(f"If the letters look wrong, the encoding was another. Take it back with: {advise('undo')}")


def _exported(call: Call, report: Exported) -> Iterator[str]:
    verb = call.style("Exported" if call.name == "export" else "Distilled", "green")
    attachments = f" and {counted(report.attachments, 'attachment')}" if report.attachments else ""
    yield f"{verb} {counted(report.notes, 'note')}{attachments} to {call.style(report.output)}"
    if call.name == "distill":
        yield call.hint(f"Look into it with: {Terminal(report.output).word_command(Advice('list'))}")


RENDERERS: dict[str, Renderer] = {
    "import": lambda call, report: imported(call, report, "Imported"),
    "merge-brain": lambda call, report: imported(call, report, "Merged"),
    "convert": _converted,
    "export": _exported,
    "distill": _exported,
}
