"""What of a message is kept: its speaker's own words, less what is private or secret."""

from __future__ import annotations

import re

from .. import limits
from ..credentials.redaction import redacted
from ..okf.document import Document
from .prompts import without_host_spans, without_memory, without_spans

# Colours, other control characters, and halves of a UTF-16 pair, which UTF-8 cannot hold.
_UNPRINTABLE = r"\x1b\[[0-9;?]{0,30}[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufeff]"
_PIECE = limits.NOTE_BYTES // 4  # characters that fit a note in any script


def _printable(text: str) -> str:
    return "\n".join(re.sub(_UNPRINTABLE, "", text).splitlines())


def _without_private_spans(text: str) -> str:
    return without_spans(text, "private", unclosed_too=True)


def has_private_mark(text: str) -> bool:
    """Whether the text would be private as a note, as with `#private` outside code. A private span is no such mark."""
    text = _without_private_spans(_printable(text))
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    return any(Document("said.md", piece.encode(), 0).has_private_mark for piece in pieces)


def has_private_span(text: str) -> bool:
    printable = _printable(text)
    return _without_private_spans(printable) != printable


def kept_words(text: str) -> str:
    """Return a message without its private spans, its secrets, and what hosts and hooks put in it."""
    return redacted(without_host_spans(_without_private_spans(without_memory(_printable(text))))).strip()


def kept_prompt(prompt: str) -> str:
    """Return what may be kept of a prompt or sent to an endpoint. One with a private mark gives ""."""
    return "" if has_private_mark(prompt) else kept_words(prompt)
