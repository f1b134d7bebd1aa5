"""A note that is moved out of the private folder by hand stays on its device until the user allows it."""

import pytest

from devices import every_object, files_at
from exchange.ingest.documents import PICTURE
from exchange.sync.cases import first_by_default
from secondbrain.storage.bundle.note_traits import identify_inode
from support import paths

TEXT = "The zebra results came back on Monday, and the doctor wants another test.\n"


def move(device, old, new):
    (device.vault / new).parent.mkdir(exist_ok=True)
    (device.vault / old).rename(device.vault / new)


def save_through_a_new_file(device, path, text):
    device.write("new.tmp", text).replace(device.vault / path)


@pytest.mark.parametrize("seen_by", first_by_default("search", "sync"))
def test_it_is_held_back_with_its_picture_until_it_is_allowed(a, remote, seen_by):
    a.write("private/Diary.md", f"{TEXT}\n![[scan.png]]\n")
    a.write("scan.png", PICTURE)
    if seen_by == "sync":
        a.sync()
    else:
        a.search("anything")
    move(a, "private/Diary.md", "Journal/Diary.md")
    report = a.sync()
    assert (report.held_back, files_at(remote)) == (2, {".gitignore"})
    assert any("came from the private folder" in line and "allow Journal/Diary.md" in line for line in report.warnings)
    a.allow("Journal/Diary.md")
    a.append("Diary", "More.")
    assert (a.sync().held_back, files_at(remote)) == (0, {".gitignore", "Journal/Diary.md", "scan.png"})


def test_it_is_private_to_every_reader_until_it_is_allowed(a):
    a.write("private/Diary.md", TEXT)
    a.search("anything")
    move(a, "private/Diary.md", "Diary.md")
    assert (paths(a.search("zebra")), paths(a.search("zebra", private=True))) == ([], ["Diary.md"])
    assert "private" in a.append("Diary", "More.").flags
    assert "allow Diary.md" in a.update("Diary", remove_tags="private").warnings[0]
    a.allow("Diary.md")
    assert paths(a.search("zebra")) == ["Diary.md"]
    a.allow("Diary.md", revoke=True)
    assert paths(a.search("zebra")) == []


def test_it_is_followed_through_renames_and_edits(a, remote):
    a.write("private/Diary.md", TEXT)
    a.search("anything")
    move(a, "private/Diary.md", "Health.md")
    a.write("Health.md", TEXT.replace("Monday", "Tuesday") + "A long addition. " * 50)
    assert a.sync().held_back == 1
    save_through_a_new_file(a, "Health.md", a.read("Health.md") + "More.\n")
    assert a.sync().held_back == 1
    assert b"zebra" not in every_object(remote)


def test_a_new_note_that_is_given_a_deleted_ones_inode_is_public(a):
    if identify_inode(str(a.write("private/Monday.md", f"{TEXT}Secret.\n"))).isdecimal():
        pytest.skip("this file system gives no generation")
    a.search("anything")
    (a.vault / "private/Monday.md").unlink()
    a.write("Tuesday.md", f"{TEXT}Public.\n")
    assert paths(a.search("zebra")) == ["Tuesday.md"]


def test_another_note_of_the_same_name_or_from_the_same_template_leaves(a, remote):
    a.write("private/Diary.md", TEXT)
    a.write("Second.md", f"{TEXT}Public.\n")
    a.search("anything")
    (a.vault / "private/Diary.md").unlink()
    a.write("Diary.md", "Something else entirely.\n")
    assert a.sync().held_back == 0
    assert files_at(remote) == {".gitignore", "Diary.md", "Second.md"}


@pytest.mark.slow
def test_taking_off_the_mark_that_our_own_move_added_makes_it_public(a, remote):
    a.write("private/Diary.md", TEXT)
    a.update("Diary", collection="Journal")
    assert a.sync().held_back == 1
    a.update("Diary", set={"sb_private": None})
    assert (a.sync().held_back, "Journal/Diary.md" in files_at(remote)) == (0, True)


@pytest.mark.slow
def test_a_permission_ends_when_the_note_goes_back(a):
    a.write("private/Diary.md", TEXT)
    a.sync()
    move(a, "private/Diary.md", "Diary.md")
    a.allow("Diary.md")
    move(a, "Diary.md", "private/Diary.md")
    a.sync()
    move(a, "private/Diary.md", "Diary.md")
    assert a.sync().held_back == 1
