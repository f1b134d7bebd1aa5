"""Snapshots."""

from collections.abc import Iterator

from secondbrain.core import clock
from secondbrain.core.advice import Advice, Terminal, advise
from secondbrain.core.commands.output import Call, Renderer
from secondbrain.core.config import Config
from secondbrain.core.formatting import counted
from secondbrain.core.records import Page
from secondbrain.reports import Pushed, Restored, Snapshot


def _size(size: int) -> str:
    for unit, scale in (("GB", 2**30), ("MB", 2**20), ("kB", 2**10)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return counted(size, "byte")


def _contents(report: Pushed | Restored) -> str:
    return f"snapshot {report.id[:12]} ({counted(report.files, 'file')}, {_size(report.size)})"


def _push(call: Call, report: Pushed) -> Iterator[str]:
    verb = call.style("Pushed", "yellow" if report.missed else "green")
    yield f"{verb} {_contents(report)} to {call.style(report.place)}"
    if report.uploaded:
        yield call.hint(f"Prove that it restores with: {advise('snapshot verify')}")
    else:
        yield call.hint("The store had these files already, so they were only marked as the latest.")


def _list(call: Call, page: Page[Snapshot]) -> Iterator[str]:
    for snapshot in page.results:
        when = clock.local(snapshot.pushed_at).strftime("%Y-%m-%d %H:%M") if snapshot.pushed_at else "no date"
        size = f"archive of {_size(snapshot.size)}"  # more than the size of the files, which the other commands give
        bundle = f"  {call.style(snapshot.bundle)}" if snapshot.bundle else ""
        yield f"{call.style(snapshot.id[:12], 'yellow')}  {call.style(f'{when:16}', 'cyan')}  {size}{bundle}"
    if not page.results and not call.arguments.get("offset"):
        yield call.hint(f"No snapshots there. Check the place, or make one with: {advise('snapshot push')}")


def _pull(call: Call, report: Restored) -> Iterator[str]:
    yield f"{call.style('Restored', 'green')} {_contents(report)} to {call.style(str(report.dest))}"
    if report.kept:
        yield call.style(f"What was there is now in {report.kept}")
    if report.dest not in (call.brain.bundle, Config().history.bundle):
        yield call.hint(f"Look into it with: {Terminal(report.dest).word_command(Advice('list'))}")
        yield call.hint(f"To use it from now on, run: {advise('config', 'bundle', str(report.dest))}")


def _verify(call: Call, report: Restored) -> Iterator[str]:
    yield f"{call.style('Verified', 'green')} {_contents(report)} in {call.style(report.place)}"
    yield call.hint("It was restored to a scratch folder, and every hash matched.")


RENDERERS: dict[str, Renderer] = {
    "snapshot push": _push,
    "snapshot list": _list,
    "snapshot pull": _pull,
    "snapshot verify": _verify,
}
