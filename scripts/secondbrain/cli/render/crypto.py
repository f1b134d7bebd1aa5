"""The keys, and what was encrypted."""

from collections.abc import Iterator

from ...reports import Encryption
from ...wording import counted
from .parts import Call, Renderer, fields


def _status(call: Call, report: Encryption) -> Iterator[str]:
    return fields(call, {name: value for name, value in report._asdict().items() if name != "changed"})


def _made(call: Call, report: Encryption) -> Iterator[str]:
    yield f"{call.style('Made the key', 'green')} {report.key} in {call.style(report.key_file)}"


def _sealed(call: Call, report: Encryption) -> Iterator[str]:
    yield f"Encrypted {counted(report.changed, 'note')}. That makes {report.sealed:,} in all."


def _rotated(call: Call, report: Encryption) -> Iterator[str]:
    yield from _made(call, report)
    yield from _sealed(call, report)


RENDERERS: dict[str, Renderer] = {
    "crypto init": _made,
    "crypto status": _status,
    "crypto seal": _sealed,
    "crypto rotate": _rotated,
}
