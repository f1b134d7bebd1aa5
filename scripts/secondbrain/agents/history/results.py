"""The records that are returned for the work history."""

from typing import NamedTuple


class HistoryIndexed(NamedTuple):
    """The result of `history index`. It counts conversations; a file that has none counts as one skipped."""

    files: int
    added: int
    updated: int
    unchanged: int
    skipped: int
    messages: int
    warnings: list[str]


class Forgotten(NamedTuple):
    """The result of `history forget`."""

    conversations: int
    notes: int
    paths: list[str]
    dry_run: bool
    warnings: list[str]
