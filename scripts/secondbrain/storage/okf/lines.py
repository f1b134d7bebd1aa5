"""Merge lists of lines three ways."""

from __future__ import annotations

from collections.abc import Iterator

from secondbrain.core.named_tuple import NamedTuple

from .diff import find_differences


class Stretch(NamedTuple):
    """A run of merged lines, in the version of each side. The two versions differ only in a conflict."""

    earlier: list[str]
    later: list[str]


class _Hunk(NamedTuple):
    """A change by one side, which replaces the base's lines from `start` to `end` with `lines`."""

    start: int
    end: int
    side: int
    lines: list[str]


def merge(base: list[str] | None, earlier: list[str], later: list[str]) -> list[Stretch]:
    """Merge two edits of `base`, which is None if they have no known common version."""
    if base is None:
        return _merge_without_base(earlier, later)
    stretches, done = [], 0
    for group in _group_hunks(sorted([*_find_hunks(base, earlier, 0), *_find_hunks(base, later, 1)])):
        start, end = group[0].start, max(hunk.end for hunk in group)
        stretches += [_make_agreed(base[done:start]), _merge_group(base, start, end, group)]
        done = end
    return [*stretches, _make_agreed(base[done:])]


def _make_agreed(lines: list[str]) -> Stretch:
    return Stretch(lines, lines)


def _merge_without_base(earlier: list[str], later: list[str]) -> list[Stretch]:
    """Merge two versions that have no base.

    Lines that only one has count as added. Where the two have different lines, they conflict, as nothing says which are
    newer.
    """
    stretches, done = [], 0
    for start, end, lines in find_differences(earlier, later):
        own = earlier[start:end]
        stretches.append(_make_agreed(earlier[done:start]))
        stretches.append(Stretch(own, lines) if own and lines else _make_agreed(own or lines))
        done = end
    return [*stretches, _make_agreed(earlier[done:])]


def _group_hunks(hunks: list[_Hunk]) -> Iterator[list[_Hunk]]:
    """Group the hunks that touch the same lines.

    Edits of neighbouring lines stay apart, unless one repeats the other.
    """
    group: list[_Hunk] = []
    end = 0
    for hunk in hunks:
        if group and not (hunk.start < end or (hunk.start == end and _is_same_place(group[-1], hunk))):
            yield group
            group = []
        end = max(end, hunk.end)
        group.append(hunk)
    if group:
        yield group


def _is_same_place(first: _Hunk, second: _Hunk) -> bool:
    """Check whether two adjacent hunks belong together: both insert, or one inserts lines that the other has too."""
    first_inserts = first.start == first.end
    second_inserts = second.start == second.end
    if first_inserts and second_inserts:
        return True
    if first_inserts:
        return any(first.lines) and second.lines[: len(first.lines)] == first.lines
    return second_inserts and any(second.lines) and first.lines[-len(second.lines) :] == second.lines


def _merge_group(base: list[str], start: int, end: int, group: list[_Hunk]) -> Stretch:
    """Merge a group of overlapping hunks, which together cover the base from `start` to `end`."""
    sides = [[hunk for hunk in group if hunk.side == side] for side in (0, 1)]
    added = [[line for hunk in hunks for line in hunk.lines] for hunks in sides]
    if not all(added):  # an edit beats a deletion
        return _make_agreed(added[0] or added[1])
    for own, other in ((0, 1), (1, 0)):
        removes_as_much = all(any(_is_covering(wide, hunk) for wide in sides[own]) for hunk in sides[other])
        if removes_as_much and _has_subsequence(added[own], added[other]):
            return _make_agreed(_apply_hunks(base, start, end, sides[own]))
    if start == end:
        return _make_agreed(added[0] + added[1])
    return Stretch(*(_apply_hunks(base, start, end, hunks) for hunks in sides))


def _is_covering(wide: _Hunk, hunk: _Hunk) -> bool:
    return wide.start <= hunk.start and hunk.end <= wide.end


def _has_subsequence(whole: list[str], part: list[str]) -> bool:
    rest = iter(whole)
    return all(line in rest for line in part)


def _apply_hunks(base: list[str], start: int, end: int, hunks: list[_Hunk]) -> list[str]:
    lines = []
    for hunk in hunks:
        lines += base[start : hunk.start] + hunk.lines
        start = hunk.end
    return lines + base[start:end]


def _find_hunks(old: list[str], new: list[str], side: int) -> list[_Hunk]:
    return [_Hunk(start, end, side, lines) for start, end, lines in find_differences(old, new)]
