"""The records that are returned for the server's API keys."""

from typing import NamedTuple


class AccessKey(NamedTuple):
    """An API key of the HTTP server, without its secret."""

    id: str
    user: str
    label: str
    read_only: bool
    private: bool
    created_at: str


class NewKey(NamedTuple):
    """An API key that was just made, with its secret in `key`."""

    key: str
    id: str
    user: str
    read_only: bool
    private: bool
    home: str  # the user's, with their settings, history and encryption key
    bundle: str
    warnings: list[str]
