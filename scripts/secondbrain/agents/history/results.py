"""The records that are returned for the work history."""

from typing import NamedTuple


class HistoryIndexed(NamedTuple):
    """Each conversation is added, updated, unchanged or skipped. A file that holds none counts as one skipped."""

    files: int
    added: int
    updated: int
    unchanged: int
    skipped: int
    messages: int
    warnings: list[str]


class Forgotten(NamedTuple):
    conversations: int
    notes: int
    paths: list[str]
    dry_run: bool
    warnings: list[str]
