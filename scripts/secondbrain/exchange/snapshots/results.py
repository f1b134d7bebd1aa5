"""The records that are returned for snapshots."""

from typing import NamedTuple


class Snapshot(NamedTuple):
    id: str
    pushed_at: str | None  # the latest time
    size: int  # of its archive, in bytes
    bundle: str | None = None  # the name of the Bundle's folder; None if 0.1.0 pushed it


class Pushed(NamedTuple):
    id: str
    backend: str
    place: str
    files: int
    size: int  # of the files, in bytes
    uploaded: bool  # False if the store had the archive already
    left_out: list[str]
    missed: int  # how many of those belong in a backup, but could not be taken
    warnings: list[str]


class Restored(NamedTuple):
    id: str
    backend: str
    place: str
    files: int
    size: int
    dest: str | None  # None for a drill
    kept: str | None  # where the folder that was at `dest` is now
    warnings: list[str]
