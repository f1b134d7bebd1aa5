"""With a key, turn each private text that a plan would write into an envelope."""

from __future__ import annotations

import os
import re
import time

from secondbrain.core.config import Config
from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.core.paths import folders_above
from secondbrain.storage.bundle import layout, sealed
from secondbrain.storage.bundle.export_policy import is_exposed, may_be_note
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.okf import envelope
from secondbrain.storage.okf.document import Document

from .attachment_sealing import with_attachments
from .plan import Change, Dated, Plan
from .private_files import with_used_files

_MOVED = (
    "This note is private: it is now encrypted, so other programs no longer show it. "
    "What git or a backup already holds of it stays there."
)


def protected_plan(bundle: Bundle, config: Config, plan: Plan) -> Plan:
    """Make a plan that touches private notes safe to carry out. With a key, it leaves nothing private in the clear."""
    plan = with_used_files(bundle, config, plan)
    return _sealed_plan(bundle, plan) if bundle.keys.exist else plan


def _sealed_plan(bundle: Bundle, plan: Plan) -> Plan:
    plan = with_attachments(bundle, plan)
    removed = {change.path: change for change in plan.changes if change.new is None}
    changes, taken = [], {change.path for change in plan.changes if change.old is None}
    for change in plan.changes:
        if not (change.private and change.new is not None and is_exposed(change.path, change.new)):
            changes.append(change)
            continue
        source = removed.get(change.origin or "")
        if change.old is not None:
            changes.append(source := change._replace(new=None, origin=None))
        changes.append(_enveloped(bundle, change, source, taken))
    left = sealed_away(changes)
    return plan._replace(
        changes=changes,
        emptied=[*plan.emptied, *(folder for change in left for folder in folders_above(change.path))],
        warnings=[*plan.warnings, *[_MOVED] * bool(plan.note and plan.note.path in {change.path for change in left})],
    )


def _enveloped(bundle: Bundle, change: Change, source: Change | None, taken: set[str]) -> Change:
    """A note keeps its envelope for life, so that a rename or a deletion shows only as an edit."""
    text = change.new or b""
    was = envelope.parse(source.old) if source and source.old else None
    if source and was and not layout.conflict_of(source.path) and source.path not in taken:
        name, file = was.id, source.path
    else:
        name = _own_id(change.path, text)
        while not name or layout.envelope_path(name) in taken or bundle.stamp(layout.envelope_path(name)):
            name = os.urandom(16).hex()
        file = layout.envelope_path(name)
    taken.add(file)
    data = sealed.seal(bundle.keys, name, envelope.Contents(change.path, text, _modified(bundle, source, text)))
    return Change(file, None, data, True, source.path if source else None)


def _own_id(path: str, text: bytes) -> str:
    """The note's id, if we drew it at random. By that, a device with no key can tell which note was encrypted."""
    try:
        note = Document(path, text, 0)
    except (InvalidError, LimitError) as error:
        raise type(error)(f"A private note cannot be encrypted: it {error}.") from None
    is_random = note.is_ours and re.fullmatch("[0-9a-f]{32}", note.id) and not layout.conflict_of(path)
    return note.id if is_random else ""


def _modified(bundle: Bundle, source: Change | None, text: bytes) -> float:
    if isinstance(text, Dated):
        return text.modified
    reading = bundle.reading(source.path) if source else None
    return reading.document.modified if reading and reading.document and reading.document.data == text else time.time()


def holds_private_text(changes: list[Change]) -> bool:
    """Whether a record of these changes would show a private note, as it was or as it is."""
    return any(
        data and (is_exposed(change.path, data) if may_be_note(change.path) else not envelope.parse(data))
        for change in changes
        if change.private
        for data in (change.old, change.new)
    )


def sealed_away(changes: list[Change]) -> list[Change]:
    """The changes that take away a readable file because an envelope takes its place."""
    origins = {change.origin for change in changes if change.origin and change.new and envelope.parse(change.new)}
    return [change for change in changes if change.path in origins and change.old and not envelope.parse(change.old)]
