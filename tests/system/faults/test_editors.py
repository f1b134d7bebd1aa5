"""An editor saves at the worst moment of a write: after our last look, just before the file is moved."""

import errno
import os
import sys

import pytest

from devices import Device, bare
from secondbrain import Brain
from secondbrain.core import files
from secondbrain.core.errors import StorageError
from secondbrain.storage.commits import applying, journal, renames
from support import paths, tree, write
from system.faults.checks import assert_index_equals_a_rebuilt_one, before_first, files_holding, temporary_files

OLD = "first\n\nmiddle\n\nlast\n"
MARKER = "zq7typed"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def append(file, text=f"{MARKER}\n"):
    with open(file, "ab") as opened:
        opened.write(text.encode())


def rewrite(file):
    file.write_bytes(file.read_bytes().replace(b"first", MARKER.encode()))


def save_by_rename(file):
    draft = file.with_suffix(".draft")
    draft.write_bytes(file.read_bytes().replace(b"first", MARKER.encode()))
    draft.replace(file)


EDITORS = [append, rewrite, save_by_rename]


class Crash(BaseException):
    """Nothing catches it, so the files stay as a killed process would leave them."""


def crash():
    raise Crash


@pytest.fixture(params=["exchange", "hard links only", "neither"])
def file_system(request, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    if request.param != "exchange":
        monkeypatch.setattr(renames, "_system_rename", lambda: None)
    if request.param == "neither":
        monkeypatch.setattr(os, "link", refuse)


@pytest.fixture
def diary(vault):
    return write(vault, "Diary.md", OLD)


def at_the_last_moment(monkeypatch, action, *, removal=False):
    before_first(monkeypatch, applying.Applier, "_move_aside" if removal else "_put", action)


def parked(vault):
    return [file.read_text() for file in vault.rglob("*.conflict.md")]


@pytest.mark.parametrize("editor", EDITORS)
def test_a_save_while_the_journal_is_written_is_merged(brain, vault, diary, monkeypatch, editor):
    before_first(monkeypatch, journal.Journal, "commit", lambda: editor(diary))
    assert brain.append("Diary", "ours").warnings == []
    assert {"ours", "last", MARKER} <= set(diary.read_text().split())
    assert list(tree(vault)) == ["Diary.md"]
    assert paths(brain.search(MARKER)) == ["Diary.md"]


def test_a_note_that_grows_before_every_check_is_still_written(brain, diary, monkeypatch):
    brain.add("Other")
    real_check = journal.check

    def append_then_check(*arguments, **options):
        append(diary)
        real_check(*arguments, **options)

    monkeypatch.setattr(journal, "check", append_then_check)
    brain.append("Diary", "ours")
    assert diary.read_text().split()[3:] == [MARKER, MARKER, "ours", MARKER]


def test_a_note_caught_empty_halfway_through_a_save_is_not_taken_for_emptied(brain, vault, diary, monkeypatch):
    before_first(monkeypatch, journal.Journal, "commit", lambda: diary.write_bytes(b""))
    before_first(monkeypatch, applying.time, "sleep", lambda: append(diary, f"{OLD}{MARKER}\n"))
    brain.append("Diary", "ours")
    assert diary.read_text().split() == ["first", "middle", "last", "ours", MARKER]


@pytest.mark.parametrize("editor", EDITORS)
def test_a_save_after_the_last_look_is_merged_or_parked(brain, vault, diary, file_system, monkeypatch, editor):
    at_the_last_moment(monkeypatch, lambda: editor(diary))
    warnings = brain.append("Diary", "ours").warnings
    if editor is append:
        assert (diary.read_text().split()[-2:], parked(vault), warnings) == (["ours", MARKER], [], [])
    else:
        assert (diary.read_text().split()[-1], parked(vault)) == ("ours", [OLD.replace("first", MARKER)])
        assert ".conflict.md" in warnings[0]
    assert temporary_files(vault) == []
    assert_index_equals_a_rebuilt_one(brain)


def test_a_save_through_a_file_that_was_opened_before_the_write_is_kept(brain, diary, file_system, monkeypatch):
    editor = open(diary, "ab")  # noqa: SIM115

    def finish_saving():
        with editor:
            editor.write(b"late\n")

    before_first(monkeypatch, applying.Applier, "settle", finish_saving)
    brain.append("Diary", "ours")
    assert diary.read_text().split()[-2:] == ["ours", "late"]


@linux_only
def test_a_program_that_keeps_the_note_open_goes_on_writing_into_the_bundle(brain, vault, diary, monkeypatch):
    monkeypatch.setattr(applying, "_CLOSE_SECONDS", 0)
    with open(diary, "ab") as logger:
        assert "still has it open" in brain.append("Diary", "ours").warnings[0]
        logger.write(b"much later\n")
    assert parked(vault) == [f"{OLD}much later\n"]


def test_a_note_that_an_editor_creates_first_is_not_replaced(brain, vault, file_system, monkeypatch):
    at_the_last_moment(monkeypatch, lambda: write(vault, "Plan.md", "theirs"))
    assert "The edit was kept" in brain.add("Plan", "ours").warnings[0]
    assert (vault / "Plan.md").read_text() == "theirs"
    assert [text.split()[-1] for text in parked(vault)] == ["ours"]


def test_a_file_made_while_the_name_is_free_is_parked(brain, vault, diary, monkeypatch):
    monkeypatch.setattr(renames, "_system_rename", lambda: None)
    before_first(monkeypatch, renames, "rename_new", lambda: append(diary))
    brain.append("Diary", "ours")
    assert (diary.read_text().split(), parked(vault)) == (["first", "middle", "last", "ours"], [f"{MARKER}\n"])


@pytest.mark.parametrize("editor", EDITORS)
def test_a_save_follows_a_note_that_is_being_renamed(brain, vault, diary, file_system, monkeypatch, editor):
    at_the_last_moment(monkeypatch, lambda: editor(diary), removal=True)
    brain.rename("Diary", "Journal")
    (holder,) = [path for path, data in tree(vault).items() if MARKER.encode() in data]
    assert holder.startswith("Journal.")
    assert (holder == "Journal.md") == (editor is append)
    assert not diary.exists()


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize("editor", EDITORS)
def test_a_save_beats_a_deletion(brain, diary, file_system, monkeypatch, editor, hard):
    at_the_last_moment(monkeypatch, lambda: editor(diary), removal=True)
    assert "so it was kept" in brain.delete("Diary", hard=hard).warnings[0]
    assert MARKER in diary.read_text()
    assert paths(brain.search(MARKER)) == ["Diary.md"]


@pytest.mark.parametrize("editor", EDITORS)
def test_a_save_that_meets_encrypting_is_encrypted_too(brain, vault, diary, monkeypatch, editor):
    pytest.importorskip("cryptography")
    brain.crypto_init()
    at_the_last_moment(monkeypatch, lambda: editor(diary), removal=True)
    brain.update("Diary", tags=["private"])
    assert files_holding(MARKER, vault) == files_holding("middle", vault) == []
    (conflict,) = brain.conflicts(private=True).results
    assert (conflict.path, f"+{MARKER}" in conflict.diff) == ("Diary.md", True)


def test_with_no_key_a_save_that_meets_the_private_mark_is_parked_with_it(brain, vault, diary, monkeypatch):
    at_the_last_moment(monkeypatch, lambda: rewrite(diary))
    brain.update("Diary", tags=["private"])
    (text,) = parked(vault)
    assert MARKER in text
    assert "sb_private: true" in text


def test_lines_typed_into_a_private_note_do_not_follow_it_into_the_open(brain, vault, monkeypatch):
    note = write(vault, "Diary.md", f"---\ntags: [private]\n---\n{OLD}")
    at_the_last_moment(monkeypatch, lambda: append(note))
    brain.update("Diary", remove_tags=["private"])
    assert MARKER not in note.read_text()
    assert (brain.conflicts().results, len(brain.conflicts(private=True).results)) == ([], 1)


def test_a_save_during_a_pull_is_kept_and_sent(tmp_path, monkeypatch):
    remote = bare(tmp_path / "remote.git")
    here, there = Device(tmp_path / "here", remote), Device(tmp_path / "there", remote)
    note = here.write("Diary.md", OLD)
    here.sync()
    there.sync()
    there.replace("Diary.md", "first", "theirs")
    there.sync()
    at_the_last_moment(monkeypatch, lambda: append(note))
    for device in (here, here, there):
        device.sync()
    assert there.read("Diary.md").split() == ["theirs", "middle", "last", MARKER]


@pytest.mark.parametrize("editor", EDITORS)
@pytest.mark.parametrize("write_name", ["append", "rename", "delete"])
def test_a_displaced_save_outlasts_a_crash(brain, vault, diary, file_system, monkeypatch, editor, write_name):
    at_the_last_moment(monkeypatch, lambda: editor(diary), removal=write_name != "append")
    before_first(monkeypatch, applying.Applier, "settle", crash)
    with pytest.raises(Crash):
        getattr(brain, write_name)(*(["Diary"] if write_name == "delete" else ["Diary", "Other"]))
    with Brain(vault) as later:
        assert later.list().warnings
    assert len([path for path, data in tree(vault).items() if MARKER.encode() in data]) == 1
    assert temporary_files(vault) == []


def test_a_crash_while_the_name_is_free_leaves_the_write_whole(brain, vault, diary, monkeypatch):
    monkeypatch.setattr(renames, "_system_rename", lambda: None)
    before_first(monkeypatch, renames, "rename_new", crash)
    with pytest.raises(Crash):
        brain.append("Diary", "ours")
    assert not diary.exists()
    assert brain.list().warnings == []
    assert (list(tree(vault)), diary.read_text().split()[-2:]) == (["Diary.md"], ["last", "ours"])


def test_a_displaced_save_outlasts_a_write_that_fails(brain, vault, diary, file_system, monkeypatch):
    def fail_next_flush():
        rewrite(diary)
        before_first(monkeypatch, files, "flush_folder", fail)

    def fail():
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    at_the_last_moment(monkeypatch, fail_next_flush)
    with pytest.raises(StorageError, match="Input/output"):
        brain.append("Diary", "ours")
    assert (diary.read_text(), parked(vault)) == (OLD, [OLD.replace("first", MARKER)])
