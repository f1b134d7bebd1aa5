"""Refuse the writes that a caller without access to private notes may not make."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from sqlite3 import Connection

from secondbrain.core.errors import AmbiguousError, ForbiddenError, InvalidError, LimitError, NotFoundError
from secondbrain.storage.index import lookup
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.links import SUPERSEDES

from .plan import Plan


def check(db: Connection, plan: Plan) -> None:
    """Raise if the plan is forbidden. `db` is the index without private notes, so no refusal reveals one."""
    if any(change.private for change in plan.changes):
        raise ForbiddenError("This key may not make a note private. Use one that has private notes.")
    if plan.purge:  # it removes undo records, which may be those of private notes too
        raise ForbiddenError("This key may not delete for good. Use one that has private notes.")
    # Superseding a private note would take it out of its owner's results.
    if plan.note and (named := _find_superseded([plan.note])):
        named -= _find_superseded(_parse_notes((change.path, change.old) for change in plan.changes))
        named -= {note.id for note in _parse_notes((change.path, change.new) for change in plan.changes)}
        if not all(_is_known(db, ref) for ref in named):
            raise ForbiddenError("This key may supersede only a note that it can see. Name one with supersedes.")


def _parse_notes(versions: Iterable[tuple[str, bytes | None]]) -> Iterator[Document]:
    for path, data in versions:
        with suppress(InvalidError, LimitError):
            if data:
                yield Document(path, data, 0)


def _find_superseded(notes: Iterable[Document]) -> set[str]:
    """Return the ids or names of the notes that these notes supersede."""
    links = (link for note in notes if SUPERSEDES in note.fields for link in note.links)
    return {link.id or link.target for link in links if link.relation == "supersedes"}


def _is_known(db: Connection, ref: str) -> bool:
    try:
        with suppress(AmbiguousError):
            lookup.find(db, ref)
    except NotFoundError:
        return False
    return True
