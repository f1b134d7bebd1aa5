"""Checks of what must hold after any fault, and helpers that cause faults."""

import os
import shutil
import sqlite3
import struct
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

from secondbrain import Brain
from support import ROOT, tree

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
_ROWID_COLUMNS = ("id", "note", "source", "dest")
_WITHOUT_OVERRIDE = [f"--{kind}=-dac_override,-dac_read_search" for kind in ("bounding-set", "inh-caps")]


def rows_of(index):
    """Dump every table of an index, with paths in place of rowids, and without what depends on when it was made."""
    with closing(sqlite3.connect(index)) as db:
        paths = dict(db.execute("SELECT id, path FROM notes"))
        tables = dict(db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'"))
        virtual = [name for name, sql in tables.items() if "VIRTUAL" in sql]
        found = {}
        for name in virtual:
            db.execute(f"CREATE VIRTUAL TABLE temp.terms_of_{name} USING fts5vocab(main, {name}, instance)")
            terms = db.execute(f"SELECT * FROM terms_of_{name}")
            found[name] = sorted((term, paths[note], *place) for term, note, *place in terms)
        for name in tables.keys() - {"receipt", "folders", *virtual}:
            if not name.startswith(("sqlite_", *(f"{table}_" for table in virtual))):
                rows = db.execute(f"SELECT * FROM {name}")
                columns = [column[0] for column in rows.description]
                found[name] = sorted((_portable(columns, row, paths) for row in rows), key=repr)
        return found


def _portable(columns, row, paths):
    if columns == ["id", "signs"]:  # each sketch ends with its note's rowid
        row = row[0], [(signs, paths[rowid]) for signs, rowid in struct.iter_unpack("<30sI", row[1])]
    return [
        paths.get(value, value) if column in _ROWID_COLUMNS else value
        for column, value in zip(columns, row, strict=True)
        if column != "stamp"
    ]


def assert_index_equals_a_rebuilt_one(brain):
    """Compare the brain's index with a new one. Call this after a read, as it does not refresh the index."""
    with tempfile.TemporaryDirectory() as folder, Brain(brain.bundle, Path(folder, "rebuilt.db")) as rebuilt:
        rebuilt.reindex()
        assert rows_of(brain.db) == rows_of(rebuilt.db)


def temporary_files(*folders):
    names = [name for folder in folders for name in tree(folder, state=True)]
    return [name for name in names if name.endswith((".tmp", "/journal", ".unusable"))]


def files_holding(marker, *folders):
    return [name for folder in folders for name, data in tree(folder, state=True).items() if marker.encode() in data]


class Snapshot:
    """A copy of some folders, to restore them from."""

    def __init__(self, store, *folders):
        self._copies = {folder: shutil.copytree(folder, store / f"copy-{n}") for n, folder in enumerate(folders)}

    def restore(self):
        for folder, copy in self._copies.items():
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)


@cache
def _works(*command):
    return bool(shutil.which(command[0])) and not subprocess.run(command, capture_output=True).returncode


def bound_by_permissions():
    """Return a command prefix that makes file modes apply, as they do not for root."""
    if os.name != "posix":
        pytest.skip("needs POSIX")
    if os.geteuid():
        return []
    if not _works("setpriv", *_WITHOUT_OVERRIDE, "true"):
        pytest.skip("needs setpriv")
    return ["setpriv", *_WITHOUT_OVERRIDE]


def with_own_mounts():
    """Return a command prefix that lets the command mount disks which no other process sees."""
    if not _works("unshare", "-rm", "mount", "-t", "tmpfs", "none", tempfile.gettempdir()):
        pytest.skip("needs unshare and user namespaces")
    return ["unshare", "-rm"]


def start_python(code, *arguments, prefix=()):
    return subprocess.Popen(
        [*prefix, sys.executable, "-c", f"import os, sys\nfrom secondbrain import Brain\n{code}", *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT / "scripts"), str(ROOT / "tests")])},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def run_python(code, *arguments, prefix=(), status=0):
    child = start_python(code, *arguments, prefix=prefix)
    output = child.communicate(timeout=120)[0]
    assert child.returncode == status, output
    return output


def before_first(monkeypatch, owner, name, action):
    """Run `action` just before the next call of a function, to force one order of events."""
    real = getattr(owner, name)

    def once(*arguments, **options):
        monkeypatch.setattr(owner, name, real)
        action()
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, once)
