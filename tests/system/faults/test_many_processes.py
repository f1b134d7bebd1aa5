"""Writers and readers at the same moment."""

import sqlite3

import pytest

from secondbrain import Brain
from secondbrain.core.errors import BusyError
from secondbrain.core.lock import Lock
from secondbrain.storage.commits import journal
from secondbrain.storage.commits.state import State
from secondbrain.storage.index import freshness
from support import paths, write
from system.faults.checks import assert_index_equals_a_rebuilt_one, before_first, start_python, temporary_files

READY = """
import secondbrain.notes.create, secondbrain.notes.update, secondbrain.search.engine, secondbrain.storage.commits.writer
me = sys.argv[1]
print(flush=True)
sys.stdin.readline()
brain = Brain(*sys.argv[2:])
"""
ADD = "brain.add(f'Note {me}', 'fruit')"
APPEND = "brain.append('Diary', f'line {me}')"
READ = """
for _ in range(10):
    page = brain.search("fruit")
    assert all("Another process is writing" in warning for warning in page.warnings), page.warnings
"""


def run_together(programs, *location):
    """Start a process for each program, let them all go at once, and check that none prints an error."""
    children = [start_python(READY + code, number, *location) for number, code in enumerate(programs)]
    for child in children:
        child.stdout.readline()
    for child in children:
        print(file=child.stdin, flush=True)
    assert [child.communicate(timeout=120)[0] for child in children] == [""] * len(children)


@pytest.mark.parametrize(("writers", "readers"), [(3, 1), pytest.param(16, 3, marks=pytest.mark.slow)])
def test_writers_race_to_start_a_brain_while_others_read(home, writers, readers):
    run_together([ADD] * writers + [READ] * readers)
    with Brain() as brain:
        assert set(paths(brain.list(limit=50))) == {f"Note {number}.md" for number in range(writers)}
        assert len(brain.log().results) == writers
        assert_index_equals_a_rebuilt_one(brain)
    assert (home / ".secondbrain/okf/index.md").exists()
    assert temporary_files(home) == []


@pytest.mark.parametrize("writers", [2, pytest.param(8, marks=pytest.mark.slow)])
def test_processes_each_append_a_line_to_one_note(vault, writers):
    write(vault, "Diary.md", "")
    run_together([APPEND] * writers, vault)
    lines = [line for line in (vault / "Diary.md").read_text().splitlines() if line]
    assert sorted(lines) == [f"line {number}" for number in range(writers)]


@pytest.mark.parametrize(("writers", "readers"), [(1, 1), pytest.param(3, 2, marks=pytest.mark.slow)])
def test_writers_go_on_while_the_index_is_rebuilt_under_them(brain, vault, writers, readers):
    brain.add("Diary")
    append = "for turn in range(5): brain.append('Diary', f'line {me} {turn}')"
    rebuild = "for _ in range(10): brain.reindex(full=True)"
    run_together([append] * writers + [rebuild] + [READ] * readers, vault)
    lines = [line for line in brain.show("Diary").content.splitlines() if line]
    assert sorted(lines) == [f"line {number} {turn}" for number in range(writers) for turn in range(5)]
    assert_index_equals_a_rebuilt_one(brain)


def test_a_reader_does_not_wait_for_a_writer_and_says_so(brain, vault, monkeypatch):
    monkeypatch.setenv("SECONDBRAIN_LOCK_TIMEOUT", "100000")
    monkeypatch.setattr("time.sleep", lambda seconds: pytest.fail("the reader waited"))
    brain.add("Kiwi", "fruit")
    write(vault, "Lime.md", "fruit")
    with Lock(str(vault / ".secondbrain/lock"), 0):
        page = brain.search("fruit")
    assert paths(page) == ["Kiwi.md"]
    assert "Another process is writing" in page.warnings[0]
    page = brain.search("fruit")
    assert (sorted(paths(page)), page.warnings) == (["Kiwi.md", "Lime.md"], [])


def test_a_writer_waits_only_to_its_limit_and_a_dead_one_holds_no_lock(brain, vault, monkeypatch):
    monkeypatch.setenv("SECONDBRAIN_LOCK_TIMEOUT", "0.05")
    brain.add("Kiwi")
    hold = "from secondbrain.core.lock import Lock\nwith Lock(sys.argv[1], 0):\n print(flush=True)\n input()"
    holder = start_python(hold, vault / ".secondbrain/lock")
    holder.stdout.readline()
    try:
        with pytest.raises(BusyError, match="lock_timeout"):
            brain.add("Lime")
    finally:
        holder.kill()
        holder.communicate()
    monkeypatch.delenv("SECONDBRAIN_LOCK_TIMEOUT")
    assert brain.add("Lime").path == "Lime.md"


def test_a_first_write_that_another_overtakes_is_planned_again(brain, vault, monkeypatch):
    write(vault, "Diary.md", "")
    with Brain(vault) as other:
        before_first(monkeypatch, journal, "check", lambda: other.append("Diary", "theirs"))
        assert brain.append("Diary", "ours").content.split() == ["theirs", "ours"]


@pytest.mark.parametrize("written_before", [False, True])
def test_a_save_between_the_plan_and_its_check_is_built_upon(brain, vault, monkeypatch, written_before):
    if written_before:
        brain.add("Other")
    write(vault, "Diary.md", "")
    before_first(monkeypatch, journal, "check", lambda: write(vault, "Diary.md", "by hand\n"))
    assert brain.append("Diary", "ours").content.split() == ["by", "hand", "ours"]


@pytest.mark.parametrize("name", ["Diary", "d" * 245])
def test_a_save_after_the_check_is_kept_and_the_write_is_parked(brain, vault, monkeypatch, name):
    write(vault, f"{name}.md", "")
    before_first(monkeypatch, journal.Journal, "commit", lambda: write(vault, f"{name}.md", "by hand"))
    note = brain.append(name, "ours")
    (parked,) = vault.glob("*.conflict.md")
    assert parked.name in note.warnings[0]
    assert (parked.read_text().strip(), (vault / f"{name}.md").read_text()) == ("ours", "by hand")


def test_a_reader_that_found_no_lock_leaves_the_files_of_a_first_write_alone(brain, vault, monkeypatch):
    write(vault, "Kiwi.md", "fruit")
    writer = Lock(str(vault / ".secondbrain/lock"), 0)

    def begin_write():
        write(vault, ".secondbrain/staged-0.tmp", "being written")
        writer.__enter__()

    def found_none(state, wait):
        begin_write()
        return Lock(None, wait)

    monkeypatch.setattr(State, "lock_if_there", found_none)
    brain.list()
    writer.__exit__()
    assert (vault / ".secondbrain/staged-0.tmp").exists()


def test_index_damage_met_during_a_write_does_not_repeat_the_write(brain, monkeypatch):
    def fail():
        raise sqlite3.DatabaseError("database disk image is malformed")

    brain.add("Diary")
    before_first(monkeypatch, freshness, "find_large_folders", fail)
    assert brain.append("Diary", "once").content.split() == ["once"]
