"""The brain under examination. The coordinator is not used, as it makes and mends what it opens."""

from __future__ import annotations

import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from secondbrain.core.config import Config, Location
from secondbrain.core.paths import join
from secondbrain.core.progress import Progress
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.folder import Bundle, ParsedFile
from secondbrain.storage.bundle.key_file import Keys
from secondbrain.storage.commits.state import State
from secondbrain.storage.index import schema
from secondbrain.storage.index.database import bundle_named_in
from secondbrain.storage.index.rows import kind_of


@contextmanager
def peek(path: str) -> Iterator[sqlite3.Connection]:
    """An index, read with no trace. Even a read-only connection would make the log's files, if it were let."""
    mode = "mode=ro&readonly_shm=1" if os.path.exists(f"{path}-wal") else "immutable=1"
    with closing(sqlite3.connect(f"{Path(path).as_uri()}?{mode}", uri=True)) as db:
        yield db


def paired_bundle(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    try:
        with peek(path) as db:
            return bundle_named_in(db)
    except sqlite3.DatabaseError:
        return None


class FileCounts:
    """What one reading of every file found."""

    def __init__(self) -> None:
        self.hashes: dict[str, str] = {}  # of each note, by its file
        self.ids: Counter[str] = Counter()
        self.notes = self.untyped = self.flawed = self.parked = self.closed_folders = 0
        self.sealed = self.unsealed = self.locked = 0
        self.says_okf = False

    def count(self, reading: ParsedFile) -> None:
        if (document := reading.document) is None:
            is_locked = reading.problem.startswith(layout.LOCKED)
            self.locked += is_locked
            self.unsealed += reading.unnamed and not is_locked
            self.flawed += not is_locked and not layout.is_trashed(reading.path)
            return
        kind = kind_of(document)
        self.hashes[reading.path] = document.hash
        self.sealed += bool(document.envelope)
        self.unsealed += document.is_private and not document.envelope
        self.parked += kind == schema.PARKED
        self.says_okf |= reading.path == "index.md" and "okf_version" in document.fields
        if kind == schema.NOTE:
            self.notes += 1
            self.flawed += bool(reading.problem)
            self.untyped += not (reading.problem or document.field("type"))
            if own_id := document.field("sb_id"):
                self.ids[own_id] += 1


class CheckContext:
    """Each part is found when first asked for, so that a bad setting fails only the checks that need it."""

    def __init__(self, config: Config, progress: Progress, strict: bool) -> None:
        self.config = config
        self.strict = strict
        self._progress = progress

    @cached_property
    def location(self) -> Location:
        return self.config.locate(paired_bundle)

    @cached_property
    def bundle(self) -> Bundle:
        return Bundle(self.location.bundle, Keys(self.config.key_file))

    @cached_property
    def state(self) -> State:
        return State(self.bundle)

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.bundle.root)

    @cached_property
    def census(self) -> FileCounts:
        census, paths, waiting = FileCounts(), [], [""] * self.exists
        while waiting:
            try:
                stamps, below = self.bundle.list(folder := waiting.pop())
            except OSError:
                census.closed_folders += 1
                continue
            paths += [join(folder, name) for name in stamps]
            waiting += below
        for done, path in enumerate(paths, 1):
            if path.encode(errors="replace").decode() != path:  # the index skips a name that is not UTF-8
                census.flawed += 1
            elif reading := self.bundle.reading(path):
                census.count(reading)
            self._progress(done, len(paths))
        return census
