"""The records that are returned for sync, and the conflicts that it parks."""

from typing import NamedTuple


class Synced(NamedTuple):
    """Counts of files. `merged` had edits from both sides, and `conflicts` were parked by this call."""

    pulled: int
    pushed: int
    merged: int
    conflicts: int
    held_back: int
    remote: str
    branch: str
    warnings: list[str]
