"""The records that are returned for ingesting documents."""

from typing import NamedTuple


class Ingested(NamedTuple):
    """A source, and how it stands to its note."""

    source: str
    state: str  # new, current, changed, missing, fetched, deleted, superseded or skipped
    path: str | None  # of its note, or of the first
    edited: bool  # the note's text has been changed since
    reason: str | None = None  # why it would be skipped


class Attachment(NamedTuple):
    output: str
    size: int
    warnings: list[str]
