"""Choose the passages of the brief, which the model is given when a conversation starts."""

from __future__ import annotations

from collections.abc import Callable
from sqlite3 import Connection

from secondbrain.search.citing import format_citation
from secondbrain.storage.index import recall_queries, select

from .offered import make_key
from .reader import RecalledPassage

_MAX_PROJECT_NOTES = 6
_MAX_PREFERENCES = 4
_MAX_PARTS_CHECKED = 20
_ENDING_CHARACTERS = 500


def choose_notes(db: Connection, project: str) -> list[RecalledPassage]:
    """Return the latest notes of this project, and the preferences that apply in it."""
    of_project = recall_queries.list_latest_of_project(db, project, _MAX_PROJECT_NOTES)
    preferences = recall_queries.list_latest_preferences(db, project, _MAX_PREFERENCES)
    rows = list(dict.fromkeys(of_project + preferences))
    passages = []
    for (_, path, digest), hit in zip(rows, select.read_hits(db, [row[0] for row in rows]), strict=True):
        # A note that was cut short gets no key, so that a later prompt can still recall it in full.
        key = "" if hit.snippet.endswith("…") else make_key(path, digest)
        passages.append(RecalledPassage(path, key, format_citation(hit, hit.snippet)))
    return passages


def choose_last_conversation(db: Connection, project: str, is_earlier: Callable[[str], bool]) -> list[RecalledPassage]:
    """Return the ending of the project's latest conversation whose path passes `is_earlier`, if there is one."""
    for rowid, path, _ in recall_queries.list_latest(db, project, _MAX_PARTS_CHECKED):
        if is_earlier(path):
            ending = recall_queries.read_ending(db, rowid, _ENDING_CHARACTERS)
            if len(ending) >= _ENDING_CHARACTERS:
                ending = "…" + ending.partition(" ")[2]
            return [RecalledPassage(path, "", format_citation(select.read_hits(db, [rowid])[0], ending.strip()))]
    return []
