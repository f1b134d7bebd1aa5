"""Keep the history in step with the notes: what a deleted or private note says is taken out of it."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from copy import copy
from typing import TYPE_CHECKING, NamedTuple

from secondbrain.core.advice import advise
from secondbrain.core.config import Config, Rights
from secondbrain.core.errors import BrainError, NotFoundError
from secondbrain.core.formatting import counted
from secondbrain.core.paths import fold, name_of, without_suffix
from secondbrain.storage.index import schema
from secondbrain.storage.index.database import paired_bundle
from secondbrain.storage.mounts import Mounts

from .capture_state import CaptureState, index_as_last_seen, short_hash

if TYPE_CHECKING:
    from secondbrain.storage.okf.document import Document

QUICK = 20  # notes, or parts of the history, that can be read while a prompt or a write waits
_NOTES_AT_ONCE = 100
_PRIVATE = f"kind IN ({schema.NOTE}, {schema.TRASHED}) AND private"


class ScrubSource(NamedTuple):
    """A note whose text must not be in the history."""

    title: str
    body: str
    names: set[str]  # by which an agent may have asked for it, in folded form

    @staticmethod
    def of(title: str, body: str, path: str, *others: str) -> ScrubSource:
        names = (title, path, name_of(path), without_suffix(path), without_suffix(name_of(path)), *others)
        return ScrubSource(title, body, {fold(name) for name in names if name})


def forget_deleted(config: Config, actor: str, notes: Sequence[Document]) -> list[str]:
    """Forget in the history what these notes said, after their hard delete. Returns what to tell the user."""
    from . import transcript_locations

    if (
        not notes
        or _is_of_history(config)
        or not (os.path.isdir(config.history.bundle) or transcript_locations.usual_files())
    ):
        return []
    from .erasing import Eraser
    from .fact_matching import statements_of

    sources = [ScrubSource.of(note.title, note.body, note.path, note.id, *note.aliases) for note in notes]
    blurred = [statement.blurred() for source in sources for statement in statements_of(source.title, source.body)]
    ledger = CaptureState(config)
    try:
        with ledger.locked():
            if blurred:  # for the turn that is under way, and for transcripts that have not been read yet
                ledger.run("INSERT INTO deleted VALUES (?, ?)", time.time(), json.dumps(blurred))
                ledger.save()
            paths = Eraser(config, ledger).erase(sources, "delete --hard", actor, is_private=False)
    except BrainError as error:
        look = advise("history search", "WORDS")
        return [f"The work history may still hold what the note said. {error} To find that, run: {look}"]
    if not paths:
        return []
    return [f"What it said is forgotten in the work history too, in {counted(len(paths), 'conversation')}."]


def scrub_private(config: Config, most: int | None = None, *, refresh: bool = False, marked: str = "") -> bool:
    """Take out of the history what was said of notes that have turned private or changed since the last time.

    Returns whether the history is now free of private text. With `most`, nothing is done that would mean reading more
    notes or parts than that, and no error is raised. Without `refresh`, the notes' index is read as it lies.
    `marked` is the hash of a note that the caller has just written.
    """
    if not os.path.isdir(config.history.bundle) or _is_of_history(config):
        return True
    config = copy(config)
    config.rights = Rights()  # also a caller who may not see private notes must not be given their text
    try:
        if refresh:
            refresh_notes(config)
        return _scrub(config, most, marked)
    except BrainError:
        if most is None:
            raise
        return False


def _is_of_history(config: Config) -> bool:
    """Whether the history itself is being used as the Bundle of notes."""
    return config.locate(paired_bundle).bundle == config.history.bundle


def refresh_notes(config: Config) -> None:
    store = Mounts(config).open("notes")
    try:
        store.read(lambda: None)
    except NotFoundError:  # the history can be used without the notes
        return
    finally:
        store.index.close()


def _scrub(config: Config, most: int | None, marked: str) -> bool:
    location = config.locate(paired_bundle)
    try:
        with index_as_last_seen(location.db) as db:
            current = {digest for (digest,) in db.execute(f"SELECT hash FROM notes WHERE {_PRIVATE}")}
    except sqlite3.Error:
        return True
    ledger, bundle = CaptureState(config), short_hash(location.bundle)
    with closing(ledger):
        if current == (_checked(ledger, bundle) if ledger.exists else set()):
            return True
    from .erasing import Eraser

    with ledger.locked():
        checked = _checked(ledger, bundle)
        gone = ((bundle, digest) for digest in checked - current)
        ledger.run_each("DELETE FROM checked WHERE bundle = ? AND hash = ?", gone)
        waiting = sorted(current - checked)
        if most is not None and len(waiting) > most:
            return False
        ((taken_over,),) = ledger.run("SELECT coalesce(min(at), 0) FROM taken_over")
        for start in range(0, len(waiting), _NOTES_AT_ONCE):  # so that a hook which runs out of time has got further
            some = waiting[start : start + _NOTES_AT_ONCE]
            among = f"hash IN ({', '.join('?' * len(some))})"
            is_old = "(modified < ? AND hash != ?)"  # an upgrade alone must erase nothing
            for test, spared_before in ((is_old, taken_over), (f"NOT {is_old}", 0)):
                sources = private_sources(location.db, f"{among} AND {test}", [*some, taken_over, marked])
                sources = [source._replace(names=_own_names(location.db, source.names)) for source in sources]
                erase = Eraser(config, ledger, spared_before).erase
                if sources and erase(sources, "private", "process:capture", is_private=True, most=most) is None:
                    return False
            ledger.run_each("INSERT INTO checked VALUES (?, ?)", ((bundle, digest) for digest in some))
            ledger.save()
    return True


def _checked(ledger: CaptureState, bundle: str) -> set[str]:
    return {digest for (digest,) in ledger.run("SELECT hash FROM checked WHERE bundle = ?", bundle)}


def _own_names(index: str, names: set[str]) -> set[str]:
    """Leave out the names that a public note has too: an agent that used one may have meant that note."""
    sql = "SELECT 1 FROM names JOIN notes ON id = note WHERE last = ? AND key = ? AND NOT private"
    keys = {name: name.removesuffix(".md") for name in names}
    try:
        with index_as_last_seen(index) as db:
            return {name for name, key in keys.items() if not db.execute(sql, (name_of(key), key)).fetchone()}
    except sqlite3.Error:
        return set()


def private_sources(index: str, test: str = "1", values: Iterable[object] = (), limit: int = -1) -> list[ScrubSource]:
    """Read the private notes that pass an SQL test from an index as it lies, those that changed last first."""
    notes = f"SELECT id, title, path, uid FROM notes WHERE {_PRIVATE} AND {test} ORDER BY modified DESC LIMIT {limit}"
    sql = f"SELECT title, substr(text, body_at + 1), path, uid FROM texts JOIN ({notes}) USING (id)"
    try:
        with index_as_last_seen(index) as db:
            return [ScrubSource.of(*row) for row in db.execute(sql, tuple(values))]
    except sqlite3.Error:
        return []
