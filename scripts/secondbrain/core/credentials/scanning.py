"""Run a costly pattern only where a text holds a word that every match needs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator


def lower_keeping_offsets(text: str) -> str:
    """Lower the case and keep every offset. Only this one letter would grow."""
    return text.replace("İ", "I").lower()


def places_of(signs: Iterable[str], lower: str) -> list[int]:
    places = []
    for sign in filter(lower.__contains__, signs):
        at = lower.find(sign)
        while at >= 0:
            places.append(at)
            at = lower.find(sign, at + len(sign))
    return sorted(places)


def matches_before(pattern: str, text: str, places: list[int], reach: int) -> Iterator[re.Match[str]]:
    """Yield the matches that begin at one of the rising `places`, or up to `reach` characters before it."""
    if not places:
        return
    compiled, done = re.compile(pattern), 0
    for place in places:
        for start in range(max(done, place - reach), place + 1):
            done = start + 1
            if match := compiled.match(text, start):
                done = max(done, match.end())
                yield match
                break
