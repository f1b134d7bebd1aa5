"""Record that a note has been learned again."""

from __future__ import annotations

from datetime import date

from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Plan
from secondbrain.storage.okf import roles
from secondbrain.storage.okf.document import Document

from . import view
from .update import plan_append


def lesson(note: Document, evidence: str, source: str) -> str | None:
    """The dated line to add, or None if the note has it or has it from that source, so that a retry counts once."""
    source = " ".join(source.split())
    line = f"{roles.LEARNED_AGAIN}{date.today()}" + (f" ({source})" if source else "")
    line = " ".join((f"{line}: {evidence}" if evidence.strip() else line).split())
    lessons = [known for known in note.body.split("\n") if known.startswith(roles.LEARNED_AGAIN)]
    cited = any(f"({source})" in known for known in lessons) or any(s.get("resource") == source for s in note.sources)
    return None if line in lessons or (source and cited) else line


def plan_reinforce(store: Coordinator, actor: str, ref: str, evidence: str, source: str) -> Plan:
    note = view.load_live(store, ref)
    if line := lesson(note, evidence, source):
        return plan_append(store, actor, ref, line, None)
    return Plan([], note, ["The note has this lesson already, so it was not counted again."])
