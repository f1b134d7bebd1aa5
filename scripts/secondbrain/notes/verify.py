"""Mark a note as verified. This does not change what the note says, so it does not renew `generated`."""

from __future__ import annotations

from secondbrain.core import clock
from secondbrain.core.advice import advise
from secondbrain.core.errors import RefusedError
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Plan, rewrite_keeping_time
from secondbrain.storage.okf import edit
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.values import Plain, Value, field_of, items_of
from secondbrain.storage.okf.verification import TEXT_HASH, text_hash

from . import view
from .fields import build_frontmatter


def plan_verify(store: Coordinator, actor: str, ref: str, stale_after: str | None, if_match: str | None) -> Plan:
    """Record that `actor` has checked the note's current text. This replaces that actor's earlier verification."""
    before = view.load_live(store, ref)
    view.check_unchanged(before, ref, if_match)
    by_others = [event for event in _read_verifications(before) if field_of(event, "by") != actor]
    keys = {"verified": [*by_others, {"by": actor, "at": Plain(clock.now()), TEXT_HASH: text_hash(before)}]}
    after = edit.with_fields(before, keys | build_frontmatter({"stale_after": stale_after}))
    warnings = []
    stale_from = after.time("stale_after")
    if stale_from and clock.local(stale_from) <= clock.local(clock.now()):
        advice = advise("verify", ref, stale_after="DATE")
        warnings.append(f"It is still stale. Say when to check it next with: {advice}")
    return Plan(rewrite_keeping_time(before, after), after, warnings)


def _read_verifications(note: Document) -> list[Value]:
    if any(entry.key == "verified" and entry.opaque for entry in note.frontmatter.entries):
        raise RefusedError(f"The key verified of {note.path} cannot be read. Mend it by hand first.")
    events = items_of(note.fields.get("verified"))
    if not all(isinstance(event, dict) for event in events):
        raise RefusedError(f"{note.path} uses the key verified for something else. Rename that key first.")
    return events
