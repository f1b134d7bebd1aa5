"""Replace keys, tokens and passwords in a text that is about to be kept or given to a model."""

from __future__ import annotations

from .detection import find_secrets
from .sentences import find_in_sentences
from .shapes import find_unsure_shapes

REDACTED = "[redacted]"


def redacted(text: str) -> str:
    """Take out unsure findings too: a lost word costs less than a leaked secret."""
    pieces, done = [], 0
    for start, end, _, _ in sorted([*find_secrets(text), *find_unsure_shapes(text), *find_in_sentences(text)]):
        if start >= done:
            pieces += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join([*pieces, text[done:]])
