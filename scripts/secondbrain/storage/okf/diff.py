"""Compare two lists of lines: patience diff first, then Myers' algorithm for lines that repeat."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from secondbrain.core.named_tuple import NamedTuple

_LOOKAHEAD = 64  # edits searched at a time. Each round of the search costs the square of this


class _Path(NamedTuple):
    """A partial alignment that reaches line `old` and line `new`. It ends in a `run` of matching lines."""

    old: int
    new: int
    run: int
    before: _Path | None


def find_differences(old: list[str], new: list[str]) -> list[tuple[int, int, list[str]]]:
    """Return the start and end of each changed span of `old`, with the lines that replace it."""
    pairs = [(-1, -1), *sorted(_match_lines(old, new)), (len(old), len(new))]
    return [
        (a + 1, next_a, new[b + 1 : next_b])
        for (a, b), (next_a, next_b) in pairwise(pairs)
        if (next_a, next_b) != (a + 1, b + 1)
    ]


def _match_lines(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the positions in `old` and `new` of each unchanged line.

    Unique lines are matched first, so that blank lines cannot mislead.
    """
    spans = [(0, len(old), 0, len(new))]
    while spans:
        a, a_end, b, b_end = spans.pop()
        while a < a_end and b < b_end and old[a] == new[b]:
            yield a, b
            a, b = a + 1, b + 1
        while a < a_end and b < b_end and old[a_end - 1] == new[b_end - 1]:
            a_end, b_end = a_end - 1, b_end - 1
            yield a_end, b_end
        if anchors := [(a + i, b + j) for i, j in _find_anchors(old[a:a_end], new[b:b_end])]:
            yield from anchors
            bounds = pairwise([(a - 1, b - 1), *anchors, (a_end, b_end)])
            spans += [(i + 1, next_i, j + 1, next_j) for (i, j), (next_i, next_j) in bounds]
        else:
            yield from ((a + i, b + j) for i, j in _match_repeated_lines(old[a:a_end], new[b:b_end]))


def _match_repeated_lines(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """Match texts in which every shared line repeats, such as a table of ticks, in time that grows with their size."""
    shared = set(old) & set(new)
    old_at = [at for at, line in enumerate(old) if line in shared]
    new_at = [at for at, line in enumerate(new) if line in shared]
    old = [old[at] for at in old_at]
    new = [new[at] for at in new_at]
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


def _find_anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Match the lines that occur once in each text, and return the longest sequence that is in order in both."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if in_new[line] == in_old[line] == 1 and line.strip()}
    pairs = [(at, places[line]) for at, line in enumerate(old) if line in places]
    # Patience sorting: `ends[n]` is the lowest place at which a rising sequence of n + 1 places ends.
    ends: list[int] = []
    lengths = []
    for _, place in pairs:
        length = bisect_left(ends, place)
        lengths.append(length)
        ends[length : length + 1] = [place]
    run: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(run) - 1:
            run.append(pair)
    return run[::-1]
