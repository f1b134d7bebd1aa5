"""Replace keys, tokens and passwords in a text that is about to be kept or given to a model."""

from __future__ import annotations

from collections.abc import Iterable

from .detection import find_secrets
from .loose import find_loosely_told
from .sentences import find_in_sentences
from .shapes import find_unsure_shapes
from .values import Finding

REDACTED = "[redacted]"


def redact_text(text: str) -> str:
    """Replace every secret with `[redacted]`, even an unsure one: a lost word costs less than a leaked secret."""
    finders = find_secrets, find_unsure_shapes, find_in_sentences, find_loosely_told
    return _replace_findings(text, (finding for find in finders for finding in find(text)))


def without_credentials(text: str) -> str:
    """Replace only the sure credentials with `[redacted]`, in a text that the user has asked to be sent."""
    return _replace_findings(text, (finding for finding in find_secrets(text) if finding.is_sure))


def blank_credentials(text: str) -> str:
    """Put spaces in place of each sure finding, so that any part of the text can still be cut out by its offsets."""
    return _replace_findings(text, (finding for finding in find_secrets(text) if finding.is_sure), keep_length=True)


def _replace_findings(text: str, findings: Iterable[Finding], *, keep_length: bool = False) -> str:
    pieces, done = [], 0
    for start, end, _, _ in sorted(findings):
        if keep_length:
            pieces += [text[done:start], " " * (end - max(start, done))]
        elif start >= done:
            pieces += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join([*pieces, text[done:]])
