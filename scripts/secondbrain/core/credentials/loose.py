"""Find the secrets that are told too loosely to be sure of. They are only redacted."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .values import API_KEY, PASSWORD, Finding, is_key_like, is_password_like, is_stand_in

_KEY = r"(?i)(?:key|token|secret)(?<!public key)(?<!cache key)(?<!primary key)"
# What may lie between a name and its value in any language: marks alone, as in `"] ||= "` or ` <- "`.
_MARKS = r"""(?:'s[ ]|["'`\])]{0,3}[ ]{0,3}(?:[|?&<>:=,-]{1,3}[ ]{0,3})?["'`]?)"""
_WORD = r"""([^\s"'`]{4,80}?)(?=[.,;)]{0,2}(?:[\s"'`]|$))"""
_KEYS = _KEY + _MARKS + r"(?<![\w-])([\w+/-]{20,200}={0,2})(?![\w./(-]\w)"
# In these the value must look like a password.
_CHOSEN = (
    rf"(?i)(?:passw(?:or)?d{_MARKS}(?<![\w-])|\buser(?:name)?:? \S{{1,60}} pass:? ){_WORD}",
    rf"(?i)\b(?:log|sign)[ -]?(?:in|on)\b[^\n]{{0,40}}?(?:\n[\w.@+-]{{2,60}} / |@[\w.-]{{3,60}} (?:and|with) ){_WORD}",
)
# In these its place says what it is.
_PLACED = (
    r"""(?i)(?:auth(?:enticate)?|login|credentials?)(?: ?=|:)? ?[(\[]"""
    r"""["'][^"'\n]{1,80}["'], ?["']([^"'\n]{1,200})["']""",
    r"""(?i)\b(?:set|put)\w{0,20}\(["'][\w.-]{1,60}password["'], ?["']([^"'\s]{1,200})["']""",
    r"""\becho ["']?([^\s"']{1,200})["']? ?\| ?(?:sudo -S|[^\n|]{0,200}--password-stdin)""",
    r"(?im)^(?:login|user(?:name)?|e-?mail): ?\S{1,80}\s{1,3}(?:pass|pwd?): ?(\S{1,80})$",
    r"(?im)\b(?:log ?in|credentials|creds)(?::| is| are| with| as) [\w.@+-]{2,60} / (\w{4,60})(?=[.,]?$|[.,] )",
    r"(?i)\b(?:backup|recovery) codes?(?::| is| are) (?=[\w-]{0,20}\d)([\w-]{6,40})",
)
_SIGNS = ("pass", "pw", "log", "sign", "auth", "cred", "sudo", " code")


def find_loosely_told(text: str) -> Iterator[Finding]:
    lower = text.lower()
    if any(sign in lower for sign in ("key", "token", "secret")):
        yield from (Finding(*match.span(1), API_KEY, False) for match in re.finditer(_KEYS, text) if _is_key(match[1]))
    if not any(sign in lower for sign in _SIGNS):
        return
    for pattern in (*_CHOSEN, *_PLACED):
        for match in re.finditer(pattern, text):
            if not is_stand_in(match[1]) and (pattern in _PLACED or _is_chosen(match[1])):
                yield Finding(*match.span(1), PASSWORD, False)


def _is_key(value: str) -> bool:
    """Tell a key from words joined by hyphens or slashes, which are a name, an id or a path."""
    return is_key_like(value) and not is_stand_in(value) and not re.search("[/-]", value)


def _is_chosen(value: str) -> bool:
    return is_password_like(value) and bool(re.fullmatch(r"[A-Za-z]{5,}[\d!@#$%^&*]+", value)) and "pass" not in value
