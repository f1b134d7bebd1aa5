"""Save what a model has drawn from some material. It chooses the words, and nothing else about a note."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from secondbrain.core.hashing import content_hash
from secondbrain.core.paths import file_stem, fold
from secondbrain.core.query import Query
from secondbrain.notes import note_paths
from secondbrain.notes.fields import new_note, stamped
from secondbrain.notes.reinforce import lesson as lesson_line
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan, rewrite
from secondbrain.storage.index import role_queries
from secondbrain.storage.okf import edit
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.roles import LEARNED_AGAIN

from .request import WorkflowInput

PATTERN = "Pattern"
_TYPES = (PATTERN, "Experience", "Decision", "Preference", "Note")
FORMAT = (
    "Answer with a JSON list and nothing else, with one object for each note to save: "
    '[{"title": "...", "type": "...", "content": "..."}]. '
    f"The type is one of {', '.join(_TYPES)}. If nothing is worth keeping, answer []."
)
_FOLDER = "Learned"
_MOST, _TITLE_CHARACTERS, _CONTENT_CHARACTERS, _EVIDENCE_CHARACTERS = 20, 150, 10_000, 300
_PATTERNS_COMPARED = 500
_SAME_PATTERN = 0.9  # of the words. One that differs may turn a short lesson into its opposite


class Lesson(NamedTuple):
    title: str
    type: str
    content: str


class Origin(NamedTuple):
    actor: str
    sources: list[dict[str, str]]
    project: str | None
    is_private: bool


class Learned(NamedTuple):
    plan: Plan
    saved: list[str]
    reinforced: list[str]


def lessons_in(answer: str) -> list[Lesson]:
    """Models wrap their JSON in prose, fences and outer objects, or break off, so each whole object is taken."""
    found: dict[str, Lesson] = {}
    for item in _objects(answer):
        title, content = (_clean(item.get(key)) for key in ("title", "content"))
        if title.strip(". ") and content.strip(". "):
            kind = next((name for name in _TYPES if name.lower() == str(item.get("type")).lower()), "Note")
            title = " ".join(title.split())[:_TITLE_CHARACTERS].strip()
            found.setdefault(fold(file_stem(title)), Lesson(title, kind, content[:_CONTENT_CHARACTERS]))
    return [*found.values()][:_MOST]


def _objects(text: str) -> Iterator[dict[str, object]]:
    decoder = json.JSONDecoder(strict=False)
    for _, start in zip(range(10 * _MOST), re.finditer(r'\{\s*"', text), strict=False):
        try:
            yield decoder.raw_decode(text, start.start())[0]
        except (ValueError, RecursionError):
            continue


def _clean(value: object) -> str:
    """A `#word` would be a tag, and a tag such as `pinned` puts a note into every conversation."""
    text = value.replace("\0", "").encode(errors="replace").decode().strip() if isinstance(value, str) else ""
    return re.sub(r"(?<![^\s*(])#(?=[^\s#\d])", r"\\#", text)


def sources_of(material: WorkflowInput, named: str | None) -> list[dict[str, str]]:
    if named and named.strip():
        return [{"resource": " ".join(named.split())}]
    if material.notes:
        return [{"resource": f"/{note.path}"} for note, _ in material.notes]
    opening = " ".join(material.text.split())[:100]
    return [{"resource": f"input:{content_hash(material.text.encode())[:12]}", "title": opening}]


def plan_learning(store: Coordinator, lessons: list[Lesson], origin: Origin) -> Learned:
    folder = note_paths.folder_for(store, _FOLDER)
    changes: list[Change] = []
    saved, reinforced, warnings = list[str](), list[str](), list[str]()
    for lesson in lessons:
        if known := _known_pattern(store, lesson, origin):
            line = lesson_line(known, lesson.content[:_EVIDENCE_CHARACTERS], origin.sources[0]["resource"])
            if line and known.path not in reinforced:
                changes += rewrite(known, stamped(known, edit.appended(known, line), origin.actor))
                reinforced.append(known.path)
        elif note_paths.namesake(store, folder, lesson.title, origin.project):
            warnings.append(f'"{lesson.title}" was not saved, as {folder} has a note of that title. It is unchanged.')
        else:
            keys = {"type": lesson.type, "tags": ["private"] if origin.is_private else None, "status": "draft"}
            keys |= {"sb_project": origin.project}
            path = note_paths.path_for(store, folder, lesson.title, origin.project)
            note = new_note(path, origin.actor, lesson.title, lesson.content, {**keys, "sources": origin.sources})
            changes.append(Change.create(note))
            saved.append(path)
    return Learned(Plan(changes, warnings=warnings), saved, reinforced)


def _known_pattern(store: Coordinator, lesson: Lesson, origin: Origin) -> Document | None:
    """One of that title, or of nearly those words. A private lesson is never added to a public note."""
    query = Query(type=PATTERN, project=origin.project, private=origin.is_private)
    paths = role_queries.titled(store.db, query, lesson.title)
    if lesson.type == PATTERN:
        said = _words(lesson.content)
        for path, text in role_queries.openings(store.db, query, _PATTERNS_COMPARED):
            known = _words(text.partition(LEARNED_AGAIN)[0])
            if 2 * len(said & known) > _SAME_PATTERN * (len(said) + len(known)):
                paths.append(path)
    return next((note for note in map(store.document, paths) if note.is_private == origin.is_private), None)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", fold(text)))
