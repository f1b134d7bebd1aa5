"""The results of the commands for ingesting documents."""

from typing import NamedTuple


class Ingested(NamedTuple):
    """A source, and how it compares with its note."""

    source: str
    state: str  # new, current, changed, missing, fetched, deleted, superseded or skipped
    path: str | None  # of its note, or of the first
    edited: bool  # the note's text has been changed since
    reason: str | None = None  # why it would be skipped


class Attachment(NamedTuple):
    """The place that attachments were copied to, and their total size in bytes."""

    output: str
    size: int
    warnings: list[str]
