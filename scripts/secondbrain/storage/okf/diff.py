"""Where two lists of lines differ."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from secondbrain.core.named_tuple import NamedTuple

_LOOKAHEAD = 64  # edits. The search costs the square of this for each such number of edits


class _Path(NamedTuple):
    """A way through both texts up to these lines. It ends in a `run` of lines that match."""

    old: int
    new: int
    run: int
    before: _Path | None


def differences(old: list[str], new: list[str]) -> list[tuple[int, int, list[str]]]:
    """Each stretch of `old` that changes, by its start and end, with the lines that take its place."""
    pairs = [(-1, -1), *sorted(_matches(old, new)), (len(old), len(new))]
    return [
        (a + 1, next_a, new[b + 1 : next_b])
        for (a, b), (next_a, next_b) in pairwise(pairs)
        if (next_a, next_b) != (a + 1, b + 1)
    ]


def _matches(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The lines that stay. Those that each text has once are matched first, so blank lines cannot mislead."""
    spans = [(0, len(old), 0, len(new))]
    while spans:
        a, a_end, b, b_end = spans.pop()
        while a < a_end and b < b_end and old[a] == new[b]:
            yield a, b
            a, b = a + 1, b + 1
        while a < a_end and b < b_end and old[a_end - 1] == new[b_end - 1]:
            a_end, b_end = a_end - 1, b_end - 1
            yield a_end, b_end
        if anchors := [(a + i, b + j) for i, j in _anchors(old[a:a_end], new[b:b_end])]:
            yield from anchors
            bounds = pairwise([(a - 1, b - 1), *anchors, (a_end, b_end)])
            spans += [(i + 1, next_i, j + 1, next_j) for (i, j), (next_i, next_j) in bounds]
        else:
            yield from ((a + i, b + j) for i, j in _common_lines(old[a:a_end], new[b:b_end]))


def _common_lines(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """Match texts in which every shared line repeats, such as a table of ticks, in time that grows with their size."""
    shared = set(old) & set(new)
    old_at, new_at = ([at for at, line in enumerate(text) if line in shared] for text in (old, new))
    old, new = [old[at] for at in old_at], [new[at] for at in new_at]
    path = _Path(0, 0, 0, None)
    while path.old < len(old) and path.new < len(new):
        path = _extend(path, old, new)
    step: _Path | None = path
    while step:
        yield from ((old_at[step.old - back], new_at[step.new - back]) for back in range(1, step.run + 1))
        step = step.before


def _extend(start: _Path, old: list[str], new: list[str]) -> _Path:
    """Search for the fewest edits, as Myers does. If the end is too many away, return the path that got furthest."""

    def slide(a: int, b: int, before: _Path) -> _Path:
        run = 0
        while a + run < len(old) and b + run < len(new) and old[a + run] == new[b + run]:
            run += 1
        return _Path(a + run, b + run, run, before)

    paths = [slide(start.old, start.new, start)]
    for _ in range(_LOOKAHEAD):
        if (paths[0].old, paths[0].new) == (len(old), len(new)):
            break
        furthest: dict[int, tuple[int, int, _Path]] = {}  # on each diagonal
        for path in paths:
            for a, b in ((path.old + 1, path.new), (path.old, path.new + 1)):
                if a <= len(old) and b <= len(new) and (a - b not in furthest or furthest[a - b][0] < a):
                    furthest[a - b] = a, b, path
        paths = sorted((slide(*step) for step in furthest.values()), key=lambda path: -path.old - path.new)
    return paths[0]


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The longest run, in the order of both, of the lines that each has once."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if in_new[line] == in_old[line] == 1 and line.strip()}
    pairs = [(at, places[line]) for at, line in enumerate(old) if line in places]
    ends: list[int] = []
    lengths = []
    for _, place in pairs:
        lengths.append(length := bisect_left(ends, place))
        ends[length : length + 1] = [place]
    run: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(run) - 1:
            run.append(pair)
    return run[::-1]
