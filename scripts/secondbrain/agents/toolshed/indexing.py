"""Bring the Toolshed in line with a registry."""

from __future__ import annotations

from collections import Counter

from secondbrain.core.errors import BrainError
from secondbrain.core.paths import file_stem, fold, iter_numbered_paths, join, portable
from secondbrain.notes import note_paths
from secondbrain.notes.trash import plan_delete
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan, rewrite
from secondbrain.storage.index import role_queries
from secondbrain.storage.okf import roles
from secondbrain.storage.okf.document import Document

from . import note as tool_note
from .registry import Registry, ToolDefinition
from .results import ToolsIndexed


class _NewPaths:
    """Gives each new tool a free path. Two names may differ only in case, or in characters that no file name has."""

    def __init__(self, store: Coordinator) -> None:
        self._store = store
        self._folders: dict[str, str] = {}
        self._taken: set[str] = set()

    def allocate(self, entry: ToolDefinition) -> str:
        name = portable(entry.server)
        if fold(name) not in self._folders:
            self._folders[fold(name)] = note_paths.resolve_collection(self._store, join(tool_note.FOLDER, name))
        stem = join(self._folders[fold(name)], file_stem(tool_note.make_title(entry)))
        paths = iter_numbered_paths(f"{stem}.md")
        path = next(path for path in paths if fold(path) not in self._taken and note_paths.is_free(self._store, path))
        self._taken.add(fold(path))
        return path


def plan_index_tools(store: Coordinator, registry: Registry, project: str | None, prune: bool) -> Plan:
    """Plan to add or update a note for each tool. With `prune`, the servers' other tools go to the trash.

    The plan's result is a ToolsIndexed.
    """
    existing: dict[tuple[str, str], Document] = {}
    for note in map(store.document, role_queries.all_paths_with_role(store.db, roles.TOOL)):
        existing.setdefault(tool_note.read_key(note), note)
    new_paths = _NewPaths(store)
    counts = Counter(skipped=registry.skipped)
    warnings = list(registry.warnings)
    changes: list[Change] = []
    for key, entry in registry.entries.items():
        try:
            if old := existing.get(key):
                new = tool_note.update_note(old, entry, project)
                tool_changes = rewrite(old, new) if new.data != old.data else []
            else:
                tool_changes = [Change.create(tool_note.create_note(new_paths.allocate(entry), entry, project))]
        except BrainError as error:
            warnings.append(f"{tool_note.make_title(entry)} was skipped. {error}")
            counts["skipped"] += 1
            continue
        changes += tool_changes
        if old:
            counts["updated" if tool_changes else "unchanged"] += 1
        else:
            counts["added"] += 1
    servers = {server for server, _ in registry.entries}
    gone = [note for key, note in existing.items() if key[0] in servers and key not in registry.entries]
    if gone and prune and (registry.is_partial or registry.skipped):
        warnings.append("Nothing was pruned, as the list is not whole. Mend that, and index it again.")
    elif prune:
        changes += [change for note in gone for change in plan_delete(store, note.path).changes]
        counts["removed"] = len(gone)
    elif gone:
        warnings.append(f"The Toolshed has {len(gone):,} more of those servers' tools. To trash them, add --prune.")
    report = ToolsIndexed(
        counts["added"], counts["updated"], counts["unchanged"], counts["removed"], counts["skipped"], False, warnings
    )
    return Plan(changes, result=report)
