"""Where two lists of lines differ."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise

_SMALL = 100_000  # pairs of lines. The thorough comparison is quadratic, so larger stretches count as replaced.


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
        elif 0 < (a_end - a) * (b_end - b) <= _SMALL:
            for i, j, size in SequenceMatcher(None, old[a:a_end], new[b:b_end], False).get_matching_blocks():
                yield from ((a + i + step, b + j + step) for step in range(size))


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
