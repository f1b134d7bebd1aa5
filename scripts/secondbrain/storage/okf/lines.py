"""Three-way merging of lists of lines."""

from __future__ import annotations

from collections.abc import Iterator

from secondbrain.core.named_tuple import NamedTuple

from .diff import differences


class Stretch(NamedTuple):
    """Some of the result as each side would have it. The two differ only in a true conflict."""

    earlier: list[str]
    later: list[str]


class _Hunk(NamedTuple):
    """One side puts `lines` in place of the base's from `start` to `end`."""

    start: int
    end: int
    side: int
    lines: list[str]


def merge(base: list[str] | None, earlier: list[str], later: list[str]) -> list[Stretch]:
    if base is None:
        return _without_base(earlier, later)
    stretches, done = [], 0
    for group in _groups(sorted([*_hunks(base, earlier, 0), *_hunks(base, later, 1)])):
        start, end = group[0].start, max(hunk.end for hunk in group)
        stretches += [_agreed(base[done:start]), _settled(base, start, end, group)]
        done = end
    return [*stretches, _agreed(base[done:])]


def _agreed(lines: list[str]) -> Stretch:
    return Stretch(lines, lines)


def _without_base(earlier: list[str], later: list[str]) -> list[Stretch]:
    """What only one has was added. Where each has other lines, nothing says which are the newer."""
    stretches, done = [], 0
    for start, end, lines in differences(earlier, later):
        own = earlier[start:end]
        stretches += [_agreed(earlier[done:start]), Stretch(own, lines) if own and lines else _agreed(own or lines)]
        done = end
    return [*stretches, _agreed(earlier[done:])]


def _groups(hunks: list[_Hunk]) -> Iterator[list[_Hunk]]:
    """Hunks that touch the same lines. Edits of neighbouring lines are apart, unless one repeats the other."""
    group: list[_Hunk] = []
    end = 0
    for hunk in hunks:
        if group and not (hunk.start < end or (hunk.start == end and _meet(group[-1], hunk))):
            yield group
            group = []
        end = max(end, hunk.end)
        group.append(hunk)
    if group:
        yield group


def _meet(first: _Hunk, second: _Hunk) -> bool:
    inserts = first.start == first.end, second.start == second.end
    return all(inserts) or (
        (inserts[0] and any(first.lines) and second.lines[: len(first.lines)] == first.lines)
        or (inserts[1] and any(second.lines) and first.lines[-len(second.lines) :] == second.lines)
    )


def _settled(base: list[str], start: int, end: int, group: list[_Hunk]) -> Stretch:
    sides = [[hunk for hunk in group if hunk.side == side] for side in (0, 1)]
    added = [[line for hunk in hunks for line in hunk.lines] for hunks in sides]
    if not all(added):  # an edit beats a deletion
        return _agreed(added[0] or added[1])
    for own, other in ((0, 1), (1, 0)):
        removes_as_much = all(any(_covers(wide, hunk) for wide in sides[own]) for hunk in sides[other])
        if removes_as_much and _holds(added[own], added[other]):
            return _agreed(_applied(base, start, end, sides[own]))
    if start == end:
        return _agreed(added[0] + added[1])
    return Stretch(*(_applied(base, start, end, hunks) for hunks in sides))


def _covers(wide: _Hunk, hunk: _Hunk) -> bool:
    return wide.start <= hunk.start and hunk.end <= wide.end


def _holds(whole: list[str], part: list[str]) -> bool:
    rest = iter(whole)
    return all(line in rest for line in part)


def _applied(base: list[str], start: int, end: int, hunks: list[_Hunk]) -> list[str]:
    lines = []
    for hunk in hunks:
        lines += base[start : hunk.start] + hunk.lines
        start = hunk.end
    return lines + base[start:end]


def _hunks(old: list[str], new: list[str], side: int) -> list[_Hunk]:
    return [_Hunk(start, end, side, lines) for start, end, lines in differences(old, new)]
