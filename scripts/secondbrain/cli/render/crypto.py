"""The keys, and what was encrypted."""

from collections.abc import Iterator

from secondbrain.core.commands.output import Call, Renderer, fields
from secondbrain.core.formatting import counted
from secondbrain.reports import Allowed, Encryption


def _status(call: Call, report: Encryption) -> Iterator[str]:
    return fields(call, {name: value for name, value in report._asdict().items() if name != "changed"})


def _made(call: Call, report: Encryption) -> Iterator[str]:
    yield f"{call.style('Made the key', 'green')} {report.key} in {call.style(report.key_file)}"


def _sealed(call: Call, report: Encryption) -> Iterator[str]:
    yield f"Encrypted {counted(report.changed, 'note')}. That makes {report.sealed:,} in all."


def _rotated(call: Call, report: Encryption) -> Iterator[str]:
    yield from _made(call, report)
    yield from _sealed(call, report)


def _allowed(call: Call, report: Allowed) -> Iterator[str]:
    if report.allowed:
        yield f"{call.style('Allowed', 'green')} {call.style(report.path)}, which {report.holds}."
        yield call.hint("It may now leave this device. If it gains another such secret, it is held back again.")
    else:
        yield f"{call.style(report.path)} stays on this device: it {report.holds}."


RENDERERS: dict[str, Renderer] = {
    "crypto init": _made,
    "crypto status": _status,
    "crypto seal": _sealed,
    "crypto rotate": _rotated,
    "allow": _allowed,
}
