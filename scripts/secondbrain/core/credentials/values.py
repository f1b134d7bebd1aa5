"""Judge a value by how it looks: random, chosen by a person, or standing in for a secret that is not there."""

from __future__ import annotations

import re

from secondbrain.core.named_tuple import NamedTuple

PASSWORD, API_KEY, PRIVATE_KEY = "a password", "an API key or token", "a private key"

_STAND_IN = (
    r"(?i)\$[{(]?[a-z_]+[})]?$|\$[{(]|[<{%\[]|~?\.{0,2}/[\w.-]+/|https?:|op://|[*x.…]+$|.{0,20}(?:x{8}|\*{4})"
    r"|(?:.{0,20}[_-])?(?:your|insert|replace|paste)[ _-]"
)
# Vendors spell such a word into the keys in their manuals. With a dot it is a host's name, as in a cookie.
_EXAMPLE = r"(?i)(?:example|sample|dummy|placeholder|redacted)(?!\.[a-z])"


class Finding(NamedTuple):
    """The place of a secret in a text. An unsure one is redacted, but refuses no write and holds no note back."""

    start: int
    end: int
    kind: str
    is_sure: bool


def is_stand_in(value: str) -> bool:
    """Tell a variable, a path or a placeholder such as `<your key>` from the secret itself."""
    return bool(re.match(_STAND_IN, value))


def is_example(key: str) -> bool:
    """Check whether a key says of itself that it is not real."""
    return bool(re.search(_EXAMPLE, key))


def is_identifier(value: str) -> bool:
    """Recognise a name of short words and numbers, such as `gpt-3.5-turbo`, which no service issues as a key."""
    parts = re.split(r"[_./:-]", value)
    is_spelt_out = all(re.fullmatch(r"[A-Za-z][a-z]{0,14}\d{0,4}[a-z]?|\d{1,4}[a-z]?", part) for part in parts)
    return len(parts) > 1 and is_spelt_out and any(len(part) > 2 and part.isalpha() for part in parts)


def is_marked(value: str) -> bool:
    """Tell a value from a plain word, by a digit, a symbol or many changes of case."""
    has_marks = re.search(r"\d|[!@#$%^&*+]\w", value) or len(re.findall("[a-z][A-Z]", value)) > 4
    return bool(has_marks) and " " not in value


def is_password_like(value: str) -> bool:
    """Recognise what people choose under a rule that asks for letters with a digit or a symbol."""
    return len(value) >= 6 and is_marked(value) and bool(re.search("[A-Za-z]", value))


def is_generated(value: str) -> bool:
    """Tell random characters from a long name such as `OAuth2AccessTokenProvider`."""
    if len(re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])", value)) >= 4:
        return _share_in_words(value) < 0.8
    return len(re.findall("[a-z][A-Z]", value)) >= 3 and _share_in_words(value) < 0.5


def is_key_like(value: str) -> bool:
    """Accept more than `is_generated` does, for a value that is named as a key: any long run of letters and digits."""
    runs = re.findall("[A-Za-z0-9]{12,}", value)
    is_mixed = any(not run.isalpha() and not run.isdigit() and not _is_camel_case(run) for run in runs)
    return " " not in value and (is_mixed or (len(value) >= 16 and is_generated(value)))


def _is_camel_case(value: str) -> bool:
    return len(re.findall("[A-Z][a-z]{3}", value)) >= 2 and _share_in_words(value) > 0.7


def _share_in_words(value: str) -> float:
    letters = sum(map(len, re.findall("[A-Z]?[a-z]{3,}", value)))
    return letters / len(value)
