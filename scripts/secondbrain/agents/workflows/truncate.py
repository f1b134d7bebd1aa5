"""Fit text into a number of characters."""

from __future__ import annotations

from collections.abc import Callable, Iterable

MIN_QUOTE_CHARS = 80  # less of a text is not worth quoting


def shorten(text: str, max_chars: int) -> str:
    """Cut text at a space, with an ellipsis, if it is longer than `max_chars`."""
    return text if len(text) <= max_chars else text[: max(max_chars, 1) - 1].rsplit(" ", 1)[0] + "…"


def take_fitting(blocks: Iterable[str], max_chars: int) -> list[str]:
    """Return the first blocks, as many as fit whole."""
    kept = []
    for block in blocks:
        max_chars -= len(block)
        if max_chars < 0:
            break
        kept.append(block)
    return kept


def fit_block(format_block: Callable[[str], str], text: str, max_chars: int) -> str:
    """Format as much of the text as fits in a block of `max_chars` characters. Returns "" if too little fits."""
    size = min(max_chars, len(text))
    while True:
        block = format_block(shorten(text, size))
        excess = len(block) - max_chars
        if excess <= 0:
            return block
        size = max(size - excess, size // 2)
        if size < MIN_QUOTE_CHARS:
            return ""
