"""What renderers are given, and the pieces that they share."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from secondbrain.brain import Brain
from secondbrain.core import clock
from secondbrain.core.records import Count, Hit, Note, to_json

from .terminal import Style

if TYPE_CHECKING:
    from secondbrain.reports import HistoryIndexed, Imported


class Call(NamedTuple):
    name: str
    arguments: dict[str, Any]
    brain: Brain
    style: Style

    def hint(self, advice: str) -> str:
        return self.style(advice, "dim")

    def nothing(self, advice: str) -> str:
        """What to say of an empty page. `advice` would mislead if a filter is why it is empty."""
        return self.hint("None." if self.arguments.keys() - {"bundle", "db", "sort", "ref", "status"} else advice)


Renderer = Callable[[Call, Any], Iterator[str]]


def day(time: str) -> str:
    return clock.local(time).date().isoformat()


def headline(style: Style, note: Hit | Note) -> str:
    flags = f"  {style(' '.join(f'[{flag}]' for flag in note.flags), 'yellow')}" if note.flags else ""
    project = f"  {style(f'({note.project})', 'cyan')}" if isinstance(note, Hit) and note.project else ""
    return f"{style(note.title, 'bold')}  {style(note.path, 'dim')}{project}{flags}"


def wrote(verb: str) -> Renderer:
    return lambda call, note: iter([f"{call.style(verb, 'green')} {headline(call.style, note)}"])


def outcomes(report: "Imported | HistoryIndexed") -> str:
    return ", ".join(f"{getattr(report, name):,} {name}" for name in ("added", "updated", "unchanged", "skipped"))


def arrow(hit: Hit) -> str:
    return f"{'→' if hit.direction == 'out' else '←'} {hit.relation}"


def flat(value: Any) -> str:
    if isinstance(value, dict):
        texts = {key: text for key, item in value.items() if key != "id" and (text := flat(item))}
        return " ".join(text if key in ("to", "resource") else f"{key}={text}" for key, text in texts.items())
    if isinstance(value, list):
        return ", ".join(filter(None, map(flat, value)))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else " ".join(str(value).split())


def count_lines(style: Style, counts: Sequence[Count]) -> Iterator[str]:
    width = max((len(f"{item.count:,}") for item in counts), default=0)
    return (f"{style(f'{item.count:>{width},}', 'cyan')}  {style(item.name)}" for item in counts)


def fields(call: Call, record: Any) -> Iterator[str]:
    """Any record, a field to a line."""
    named = {name: item for name, item in to_json(record).items() if name != "warnings"}
    width = max(map(len, named), default=0)
    for name, item in named.items():
        text = call.style(f"{item:,}" if type(item) is int else f"{item:g}" if type(item) is float else flat(item))
        yield text if len(named) == 1 else f"{call.style(name.ljust(width), 'dim')}  {text}"
