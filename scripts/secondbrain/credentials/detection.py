"""Find the credentials that a note or a file holds."""

from __future__ import annotations

import re
from typing import NamedTuple

from .redaction import _ISSUED, _KEY_BLOCK


class Credential(NamedTuple):
    kind: str  # words for a message, such as "a private key"
    value: str  # never print or store it


def credentials_in(text: str, *, is_settings: bool = False) -> list[Credential]:
    """Find only what is surely a credential, as a find refuses a write or holds a file back.

    `is_settings` says that the text is a program's configuration, where a value after a name like `token` is one.
    """
    found = [Credential("a private key", value) for value in re.findall(_KEY_BLOCK, text)]
    return found + [Credential("an API key or token", value) for value in re.findall(_ISSUED, text, re.ASCII)]
