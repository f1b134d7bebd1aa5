"""Fit text into a number of characters."""

from __future__ import annotations

from collections.abc import Callable, Iterable

SMALLEST = 80  # less of a text is not worth quoting


def shortened(text: str, room: int) -> str:
    return text if len(text) <= room else text[: max(room, 1) - 1].rsplit(" ", 1)[0] + "…"


def fitting(blocks: Iterable[str], room: int) -> list[str]:
    """The first blocks, as many as fit whole."""
    kept = []
    for block in blocks:
        if (room := room - len(block)) < 0:
            break
        kept.append(block)
    return kept


def within(block: Callable[[str], str], text: str, room: int) -> str:
    """The block around as much of the text as fits, or nothing."""
    size = min(room, len(text))
    while (over := len(made := block(shortened(text, size))) - room) > 0:
        if (size := max(size - over, size // 2)) < SMALLEST:
            return ""
    return made
