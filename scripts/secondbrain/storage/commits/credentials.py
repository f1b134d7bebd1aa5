"""Refuse a write that would put a credential into a note. Every write about a note is checked here."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from secondbrain.core.advice import option
from secondbrain.core.errors import InvalidError, LimitError, RefusedError
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.bundle.sealed import open_stored_note
from secondbrain.storage.okf.document import Document

from .plan import Plan
from .state import is_person

if TYPE_CHECKING:
    from secondbrain.core.credentials.detection import Credential


def check(bundle: Bundle, plan: Plan, action: str, actor: str) -> None:
    """Raise if a note gains a credential, unless a person writes it and the note is private.

    A credential that the plan's files hold already does not count, so such a note can still be edited and moved.
    """
    for note in _find_written_notes(bundle, plan, action):
        if is_person(actor) and note.is_private:
            continue
        if found := _find_credentials(note):
            before = _parse_notes(bundle, ((change.path, change.old) for change in plan.changes))
            known = {credential.value for old in before for credential in _find_credentials(old)}
            for credential in found:
                if credential.value not in known:
                    raise _make_refusal(credential, actor)


def _find_written_notes(bundle: Bundle, plan: Plan, action: str) -> Iterable[Document]:
    """Return the notes whose text the caller supplied. Import, sync, undo and convert only move existing text."""
    if action == "workflow":
        return _parse_notes(bundle, ((change.path, change.new) for change in plan.changes))
    if plan.note and plan.changes and action != "convert":
        return [plan.note]
    return []


def _parse_notes(bundle: Bundle, versions: Iterable[tuple[str, bytes | None]]) -> Iterator[Document]:
    """Parse each version as a note, skipping any that is missing or cannot be read."""
    for path, data in versions:
        if data is not None:
            with suppress(InvalidError, LimitError):
                yield open_stored_note(bundle.keys, path, data, 0)


def _find_credentials(note: Document) -> list[Credential]:
    from secondbrain.core.credentials.detection import credentials_in

    return credentials_in(f"{note.path}\n{note.text.plain}")


def _make_refusal(credential: Credential, actor: str) -> RefusedError:
    message = (
        f"Nothing was saved: this holds {credential.kind}, and notes are shown to agents and synced. "
        "Leave the value out, and say where it is kept instead."
    )
    if is_person(actor):
        message += f" Or keep it in a note that you make private, with {option('private')}."
    return RefusedError(message)
