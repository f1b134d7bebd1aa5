"""Record that a note has been learned again."""

from __future__ import annotations

from datetime import date

from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Plan
from secondbrain.storage.okf import roles
from secondbrain.storage.okf.document import Document

from . import view
from .update import plan_append


def build_lesson_line(note: Document, evidence: str, source: str) -> str | None:
    """Build the dated line that records a lesson.

    Returns None if the note already has this line or cites this source, so that a retry counts once.
    """
    source = " ".join(source.split())
    line = f"{roles.LEARNED_AGAIN}{date.today()}"
    if source:
        line += f" ({source})"
    if evidence.strip():
        line += f": {evidence}"
    line = " ".join(line.split())
    lessons = [known for known in note.body.split("\n") if known.startswith(roles.LEARNED_AGAIN)]
    in_lessons = any(f"({source})" in known for known in lessons)
    in_sources = any(known.get("resource") == source for known in note.sources)
    if line in lessons or (source and (in_lessons or in_sources)):
        return None
    return line


def plan_reinforce(store: Coordinator, actor: str, ref: str, evidence: str, source: str) -> Plan:
    note = view.load_live(store, ref)
    if line := build_lesson_line(note, evidence, source):
        return plan_append(store, actor, ref, line, None)
    return Plan([], note, ["The note has this lesson already, so it was not counted again."])
