"""Few threads, little address space, and files that another program holds open."""

import errno
import os
import subprocess
import sys
import threading

import pytest

from secondbrain.core import files
from secondbrain.core.errors import StorageError
from secondbrain.storage.commits import renames
from support import CLI, tree, write


@pytest.fixture
def source(tmp_path):
    for number in range(files.MANY):
        write(tmp_path / "source", f"Note {number}.md", "fruit")
    return tmp_path / "source"


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_an_import_works_in_256_mb_of_address_space(source, vault):
    command = ["sh", "-c", 'ulimit -v 262144 && exec "$@"', "-", sys.executable, CLI, "--bundle", vault]
    done = subprocess.run([*command, "import", source], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr, tree(vault)) == (0, "", tree(source))


def test_every_file_is_flushed_when_no_thread_can_start(brain, source, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    flushed = []
    monkeypatch.setattr(threading.Thread, "start", refuse)
    monkeypatch.setattr(files, "flush_file", flushed.append)
    assert brain.import_(source).added == len(set(flushed)) == files.MANY


def hold_open(monkeypatch, note, times):
    """Refuse to move `note` as Windows does, the first `times` that it is tried."""
    real, refusals = os.replace, iter(range(times))

    def replace(source, target):
        if str(note) in (source, target) and next(refusals, None) is not None:
            error = PermissionError(errno.EACCES, "Permission denied", source, None, target)
            error.winerror = 32
            raise error
        real(source, target)

    monkeypatch.setattr(renames, "_system_rename", lambda: None)
    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr("time.sleep", lambda seconds: None)


WRITES = {
    "append": lambda brain: brain.append("Kiwi", "more"),
    "rename": lambda brain: brain.rename("Kiwi", "Lime"),
    "delete": lambda brain: brain.delete("Kiwi"),
}


@pytest.mark.parametrize("name", WRITES)
def test_a_note_that_is_held_open_for_a_moment_is_written(brain, vault, monkeypatch, name):
    hold_open(monkeypatch, write(vault, "Kiwi.md", "fruit\n"), times=2)
    assert WRITES[name](brain).commit
    assert tree(vault).get("Kiwi.md") != b"fruit\n"


@pytest.mark.parametrize("name", WRITES)
def test_a_note_that_stays_open_is_named_with_the_real_cause(brain, vault, monkeypatch, name):
    hold_open(monkeypatch, write(vault, "Kiwi.md", "fruit\n"), times=100)
    with pytest.raises(StorageError, match=r"Kiwi\.md: another program has it open"):
        WRITES[name](brain)
    assert tree(vault) == {"Kiwi.md": b"fruit\n"}
