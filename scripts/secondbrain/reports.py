"""What the other operations return. Read the fields by name: later versions may add more.

These are apart from `records` as making them all takes a tenth of a search's time. So `brain/`, which every command
loads, imports them only for type checkers, or inside a method.
"""

from typing import Any, NamedTuple

from .core.records import Count, Hit


class Link(NamedTuple):
    """A link as it is written, without its heading or label. `path` and `title` are of the note that it leads to."""

    target: str
    form: str  # wiki, markdown or path
    relation: str
    status: str  # note, pending, or file for what is not a note
    path: str | None
    title: str | None


class GraphNode(NamedTuple):
    path: str
    title: str
    type: str
    collection: str
    backlinks: int  # from all the notes that the filters select, in the graph or not
    depth: int | None  # from the note in the middle, if there is one


class GraphEdge(NamedTuple):
    source: str
    target: str
    relation: str


class Graph(NamedTuple):
    nodes: list[GraphNode]
    edges: list[GraphEdge]
    notes: int  # how many the filters select in all
    more: bool  # whether the limit left some out
    warnings: list[str]


class Commit(NamedTuple):
    id: str
    at: str
    by: str
    action: str
    paths: list[str]
    undone: bool
    warnings: list[str]
    commit: str | None = None  # from `undo`: the commit that the undo itself made


class Stats(NamedTuple):
    notes: int
    links: int
    pending_links: int
    collections: int
    tags: int
    private: int
    archived: int
    deleted: int
    conflicts: int
    bundle: str
    db: str
    warnings: list[str]


class Summary(NamedTuple):
    notes: int
    links: int
    pending_links: int
    collections: list[Count]
    tags: list[Count]
    types: list[Count]
    hubs: list[Count]
    pending: list[Count]
    recent: list[Hit]
    growth: list[Count]  # new notes by month
    orphans: list[str]
    stale: list[str]
    duplicates: list[list[str]]
    advice: dict[str, str]  # for each list above that has something: how many in all, and what to do
    warnings: list[str]


class Reindexed(NamedTuple):
    notes: int
    links: int
    pending_links: int
    updated: int
    removed: int
    warnings: list[str]


class HistoryIndexed(NamedTuple):
    """Each conversation is added, updated, unchanged or skipped. A file that holds none counts as one skipped."""

    files: int
    added: int
    updated: int
    unchanged: int
    skipped: int
    messages: int
    warnings: list[str]


class Embedded(NamedTuple):
    """`notes` and `passages` count all that now have vectors, and `embedded` the passages that this call sent."""

    model: str
    dimensions: int
    notes: int
    passages: int
    embedded: int
    held_back: int  # private notes
    dry_run: bool
    warnings: list[str]


class Forgotten(NamedTuple):
    conversations: int
    notes: int
    paths: list[str]
    dry_run: bool
    warnings: list[str]


class Archived(NamedTuple):
    notes: int
    paths: list[str]
    dry_run: bool
    warnings: list[str]
    commit: str | None = None  # the commit that it made, which `undo` takes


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


class Conflict(NamedTuple):
    """A version that lost. `path` is the note that it lost to, or None if that is gone."""

    id: str
    path: str | None
    title: str
    parked: str
    diff: str  # unified, from the note to the parked version


class Encryption(NamedTuple):
    """`key` is the id of the key that encrypts, or None. The counts are of private notes, in the trash too."""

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


class Skipped(NamedTuple):
    path: str  # in the source; for a part of one file, its line, row or record
    reason: str


class Imported(NamedTuple):
    """Each file of the source is added, updated, unchanged or skipped. `conflicts` were parked by this call."""

    added: int
    updated: int
    unchanged: int
    skipped: int
    conflicts: int
    skipped_files: list[Skipped]
    dry_run: bool
    warnings: list[str]
    commit: str | None = None  # the commit that it made, which `undo` takes
    unreadable: int = 0  # of the skipped, those whose text could not be read, as in an encoding that was not named


class Converted(NamedTuple):
    converted: list[str]
    unchanged: int  # they were UTF-8 already, or said what they are by a byte-order mark
    skipped_files: list[Skipped]
    dry_run: bool
    warnings: list[str]
    commit: str | None = None  # the commit that it made, which `undo` takes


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


class Exported(NamedTuple):
    notes: int
    attachments: int
    output: str
    repaired: list[str]  # the notes that OKF would not have taken as they were; a warning says what changed in each
    warnings: list[str]


class Snapshot(NamedTuple):
    id: str
    pushed_at: str | None  # the latest time
    size: int  # of its archive, in bytes
    bundle: str | None = None  # the name of the Bundle's folder; None if 0.1.0 pushed it


class Allowed(NamedTuple):
    """A file that was held back, and what the user has now decided about it."""

    path: str
    holds: str  # such as "an API key or token"; never the value
    allowed: bool
    warnings: list[str]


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


class AccessKey(NamedTuple):
    """A key of the HTTP server, without its secret."""

    id: str
    user: str
    label: str
    read_only: bool
    private: bool
    created_at: str


class NewKey(NamedTuple):
    key: str
    id: str
    user: str
    read_only: bool
    private: bool
    home: str  # the user's, with their settings, history and encryption key
    bundle: str
    warnings: list[str]


class Check(NamedTuple):
    id: str
    status: str  # ok, skip, warn or fail
    detail: str


class Diagnosis(NamedTuple):
    ok: bool  # no check failed
    checks: list[Check]
    warnings: list[str]


class Tool(NamedTuple):
    """`input_schema` is as it was indexed, and `details` has the rest of the definition, such as `annotations`."""

    name: str
    server: str
    description: str
    input_schema: dict[str, Any]
    details: dict[str, Any]
    path: str
    score: float
    flags: list[str]


class ToolsIndexed(NamedTuple):
    added: int
    updated: int
    unchanged: int
    removed: int
    skipped: int
    dry_run: bool
    warnings: list[str]
    commit: str | None = None  # the commit that it made, which `undo` takes


class Workflow(NamedTuple):
    name: str
    description: str
    input: str  # what to give it
    needs_input: bool
    path: str | None  # of the user's note; None for one that comes with second-brain
    flags: list[str]


class WorkflowResult(NamedTuple):
    """`results` are what the prompt cites. `answer` is None unless it was run, which may write notes."""

    name: str
    prompt: str
    results: list[Hit]
    answer: str | None
    saved: list[str]
    reinforced: list[str]
    warnings: list[str]
    commit: str | None = None  # the commit that it made, which `undo` takes


class HostOutcome(NamedTuple):
    name: str
    status: str  # changed, unchanged or refused
    detail: str | None = None  # why it was refused


class FileChange(NamedTuple):
    path: str
    action: str  # create, update or remove
    backup: str | None


class Installed(NamedTuple):
    bundle: str
    notes: int | None  # None if they were not indexed
    settings: dict[str, str | None]  # those saved in config.json; None is back to the default
    hosts: list[HostOutcome]
    changes: list[FileChange]
    dry_run: bool
    warnings: list[str]


class Uninstalled(NamedTuple):
    hosts: list[HostOutcome]
    changes: list[FileChange]
    dry_run: bool
    warnings: list[str]


class HostState(NamedTuple):
    """`skill`, `mcp` and `hooks` are each installed, outdated, broken, missing or unsupported."""

    name: str
    present: bool
    ready: bool
    skill: str
    mcp: str
    hooks: str
    settings: str  # the file that names its MCP servers
    problems: list[str]


class Readiness(NamedTuple):
    bundle: str
    bundle_exists: bool
    hosts: list[HostState]
    warnings: list[str]
