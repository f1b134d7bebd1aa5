"""One memory for your coding agents, kept as Markdown files that you own. Only the names here are public."""

# Every launcher comes through this file, so it keeps to syntax that any Python can parse.
import sys

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit(
        "error: second-brain needs Python 3.10 or later, and this is "
        + sys.version.split()[0]
        + ". Install a newer one from python.org and run it with that."
    )

import typing

from .brain import Brain
from .core.errors import (
    AmbiguousError,
    BrainError,
    BusyError,
    ChangedError,
    ExistsError,
    ForbiddenError,
    InvalidError,
    LimitError,
    NotFoundError,
    RefusedError,
    RemoteError,
    StorageError,
    UsageError,
)
from .core.query import Query
from .core.records import RELEVANT, Context, Count, Fact, Hit, Note, Page

if typing.TYPE_CHECKING:
    from .reports import (
        AccessKey,
        Allowed,
        Archived,
        Attachment,
        Check,
        Commit,
        Conflict,
        Converted,
        Diagnosis,
        Embedded,
        Encryption,
        Exported,
        FileChange,
        Forgotten,
        Graph,
        GraphEdge,
        GraphNode,
        HistoryIndexed,
        HostOutcome,
        HostState,
        Imported,
        Ingested,
        Installed,
        Link,
        NewKey,
        Pushed,
        Readiness,
        Reindexed,
        Restored,
        Skipped,
        Snapshot,
        Stats,
        Summary,
        Synced,
        Tool,
        ToolsIndexed,
        Uninstalled,
        Workflow,
        WorkflowResult,
    )
else:

    def __getattr__(name):
        """Reports are loaded when first named, as most commands need none."""
        if name not in __all__:
            raise AttributeError("module 'secondbrain' has no attribute " + repr(name))
        from . import reports

        return getattr(reports, name)

    def __dir__():
        return sorted(set(globals()) | set(__all__))


__version__ = "0.1.0"

__all__ = [
    "RELEVANT",
    "AccessKey",
    "Allowed",
    "AmbiguousError",
    "Archived",
    "Attachment",
    "Brain",
    "BrainError",
    "BusyError",
    "ChangedError",
    "Check",
    "Commit",
    "Conflict",
    "Context",
    "Converted",
    "Count",
    "Diagnosis",
    "Embedded",
    "Encryption",
    "ExistsError",
    "Exported",
    "Fact",
    "FileChange",
    "ForbiddenError",
    "Forgotten",
    "Graph",
    "GraphEdge",
    "GraphNode",
    "HistoryIndexed",
    "Hit",
    "HostOutcome",
    "HostState",
    "Imported",
    "Ingested",
    "Installed",
    "InvalidError",
    "LimitError",
    "Link",
    "NewKey",
    "NotFoundError",
    "Note",
    "Page",
    "Pushed",
    "Query",
    "Readiness",
    "RefusedError",
    "Reindexed",
    "RemoteError",
    "Restored",
    "Skipped",
    "Snapshot",
    "Stats",
    "StorageError",
    "Summary",
    "Synced",
    "Tool",
    "ToolsIndexed",
    "Uninstalled",
    "UsageError",
    "Workflow",
    "WorkflowResult",
]
