"""The records that are returned for encryption, and for files that are held back."""

from typing import NamedTuple


class Encryption(NamedTuple):
    """The state of encryption.

    `key` is the id of the key that encrypts, or None. The counts are of private notes, those in the trash included.
    """

    key_file: str
    key: str | None
    retired_keys: list[str]
    strict: bool
    sealed: int
    unsealed: int
    unreadable: int
    on_retired_keys: int
    changed: int  # encrypted by this call
    warnings: list[str]


class Allowed(NamedTuple):
    """A file that was held back, and what the user has now decided about it."""

    path: str
    holds: str  # such as "an API key or token"; never the value
    allowed: bool
    warnings: list[str]
