"""Bring the Toolshed in line with a registry."""

from __future__ import annotations

from collections import Counter

from secondbrain.core.errors import BrainError
from secondbrain.core.paths import file_stem, fold, join, numbered, portable
from secondbrain.notes import note_paths
from secondbrain.notes.trash import plan_delete
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan, rewrite
from secondbrain.storage.index import role_queries
from secondbrain.storage.okf import roles
from secondbrain.storage.okf.document import Document

from . import note as notes
from .registry import Registry, ToolDefinition
from .results import ToolsIndexed


class _NewPaths:
    """Two tools' names may differ only in case, or in characters that no file name can have."""

    def __init__(self, store: Coordinator) -> None:
        self._store = store
        self._folders: dict[str, str] = {}
        self._taken: set[str] = set()

    def path_for(self, entry: ToolDefinition) -> str:
        name = portable(entry.server)
        if fold(name) not in self._folders:
            self._folders[fold(name)] = note_paths.folder_for(self._store, join(notes.FOLDER, name))
        stem = join(self._folders[fold(name)], file_stem(notes.title_of(entry)))
        paths = numbered(f"{stem}.md")
        path = next(path for path in paths if fold(path) not in self._taken and note_paths.is_free(self._store, path))
        self._taken.add(fold(path))
        return path


def plan_index_tools(
    store: Coordinator, registry: Registry, project: str | None, prune: bool
) -> tuple[Plan, ToolsIndexed]:
    held: dict[tuple[str, str], Document] = {}
    for note in map(store.document, role_queries.all_paths_with_role(store.db, roles.TOOL)):
        held.setdefault(notes.key_of(note), note)
    new_paths, tally, warnings = _NewPaths(store), Counter(skipped=registry.skipped), list(registry.warnings)
    changes: list[Change] = []
    for key, entry in registry.entries.items():
        try:
            if old := held.get(key):
                new = notes.renewed(old, entry, project)
                made = rewrite(old, new) if new.data != old.data else []
            else:
                made = [Change.create(notes.new_note(new_paths.path_for(entry), entry, project))]
        except BrainError as error:
            warnings.append(f"{notes.title_of(entry)} was skipped. {error}")
            tally["skipped"] += 1
            continue
        changes += made
        tally["added" if not old else "updated" if made else "unchanged"] += 1
    servers = {server for server, _ in registry.entries}
    gone = [note for key, note in held.items() if key[0] in servers and key not in registry.entries]
    if gone and prune and (registry.is_partial or registry.skipped):
        warnings.append("Nothing was pruned, as the list is not whole. Mend that, and index it again.")
    elif prune:
        changes += [change for note in gone for change in plan_delete(store, note.path).changes]
        tally["removed"] = len(gone)
    elif gone:
        warnings.append(f"The Toolshed has {len(gone):,} more of those servers' tools. To trash them, add --prune.")
    return Plan(changes), ToolsIndexed(
        tally["added"], tally["updated"], tally["unchanged"], tally["removed"], tally["skipped"], False, warnings
    )
