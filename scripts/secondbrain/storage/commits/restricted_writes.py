"""What a caller without private notes may not write."""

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
    """`db` is the index that lacks private notes, so no refusal depends on them."""
    if any(change.private for change in plan.changes):
        raise ForbiddenError("This key may not make a note private. Use one that has private notes.")
    if plan.purge:  # it removes undo records, which may be those of private notes too
        raise ForbiddenError("This key may not delete for good. Use one that has private notes.")
    # To name a private note as the one replaced would take it out of its owner's results.
    if plan.note and (named := _replaced_by([plan.note])):
        named -= _replaced_by(_notes((change.path, change.old) for change in plan.changes))
        named -= {note.id for note in _notes((change.path, change.new) for change in plan.changes)}
        if not all(_is_known(db, ref) for ref in named):
            raise ForbiddenError("This key may supersede only a note that it can see. Name one with supersedes.")


def _notes(versions: Iterable[tuple[str, bytes | None]]) -> Iterator[Document]:
    for path, data in versions:
        with suppress(InvalidError, LimitError):
            if data:
                yield Document(path, data, 0)


def _replaced_by(notes: Iterable[Document]) -> set[str]:
    links = (link for note in notes if SUPERSEDES in note.fields for link in note.links)
    return {link.id or link.target for link in links if link.relation == "supersedes"}


def _is_known(db: Connection, ref: str) -> bool:
    try:
        with suppress(AmbiguousError):
            lookup.find(db, ref)
    except NotFoundError:
        return False
    return True
