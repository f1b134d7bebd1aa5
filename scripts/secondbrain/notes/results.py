"""The records that are returned for adding, changing and reading notes."""

from secondbrain.core.named_tuple import NamedTuple


class Link(NamedTuple):
    """A link as it is written, without its heading or label. `path` and `title` are of the note that it leads to."""

    target: str
    form: str  # wiki, markdown or path
    relation: str
    status: str  # note, pending, or file for what is not a note
    path: str | None
    title: str | None


class Archived(NamedTuple):
    notes: int
    paths: list[str]
    dry_run: bool
    warnings: list[str]
    commit: str | None = None  # the commit that it made, which `undo` takes


class Conflict(NamedTuple):
    """A version that lost. `path` is the note that it lost to, or None if that is gone."""

    id: str
    path: str | None
    title: str
    parked: str
    diff: str  # unified, from the note to the parked version
