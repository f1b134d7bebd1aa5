"""A note that turns private on one device does so on all, and no pull makes one public."""

import shutil

import pytest

from devices import every_object, files_at, git, settle
from exchange.ingest.documents import PICTURE
from exchange.sync.cases import first_by_default
from support import holds, write

TEXT = "one\n\ntwo\n\nthree"


def is_private(device, ref):
    return "private" in device.show(ref).flags


def has_leaked(remote):
    return b"zebra" in every_object(remote).lower()


@pytest.fixture(params=first_by_default("ours", "foreign"))
def plan(request, a, b):
    if request.param == "ours":
        a.add("Plan", TEXT)
    else:
        a.write("Plan.md", f"{TEXT}\n")
    settle(a, b)


@pytest.mark.parametrize("title", first_by_default(None, "Zebra"))
def test_with_no_key_a_note_leaves_the_remote_and_each_device_keeps_it_private(a, b, remote, plan, title):
    a.update("Plan", content=f"{TEXT}\n\nzebra", add_tags="private", title=title)
    assert "synced while public" in a.sync().warnings[-1]
    assert "made 1 file private" in b.sync().warnings[0]
    b.append("Plan", "zebra too")
    settle(a, b)
    assert files_at(remote) == {".gitignore"}
    assert b.search("two").results == []
    assert b.show("Plan").content == f"{TEXT}\n\nzebra too"
    assert a.show(title or "Plan").content == f"{TEXT}\n\nzebra"
    assert not has_leaked(remote)


@pytest.mark.parametrize("is_sent_first", first_by_default(True, False))
def test_an_edit_made_meanwhile_is_kept_and_is_private(a, b, remote, plan, is_sent_first):
    a.update("Plan", add_tags="private")
    b.append("Plan", "four")
    settle(*((b, a) if is_sent_first else (a, b)))
    assert b.show("Plan").content == f"{TEXT}\n\nfour"
    assert is_private(b, "Plan")
    assert ("four" in a.show("Plan").content) == (b"four" in every_object(remote)) == is_sent_first
    assert files_at(remote) == {".gitignore"}


@pytest.mark.slow
def test_a_device_that_was_away_keeps_the_last_public_version(a, b, plan):
    a.append("Plan", "four")
    a.sync()
    a.update("Plan", add_tags="private")
    settle(a, b)
    assert b.show("Plan").content == f"{TEXT}\n\nfour"


@pytest.mark.slow
def test_a_device_that_lost_its_repository_and_state_does_not_publish_the_note_again(a, b, remote, plan):
    a.update("Plan", add_tags="private")
    a.sync()
    shutil.rmtree(b.vault / ".git")
    shutil.rmtree(b.vault / ".secondbrain")
    b.sync()
    assert is_private(b, "Plan")
    assert files_at(remote) == {".gitignore"}


@pytest.mark.slow
def test_a_folder_that_is_moved_into_the_private_one_stays_on_the_other_device(a, b, remote):
    for number in range(25):
        a.write(f"Health/{number}.md", f"visit {number}\n")
    a.write("Health/scan.pdf", b"\0scan")
    settle(a, b)
    (a.vault / "Health").rename(a.vault / "private")
    settle(a, b, a)
    assert files_at(remote) == {".gitignore"}
    assert (b.list().results, len(b.list(private=True, limit=50).results)) == ([], 25)
    assert b.files()["Health/scan.pdf"] == b"\0scan"


def test_the_pictures_and_parked_versions_of_a_note_go_with_it(a, b, remote):
    a.write("Plan.md", "![[own.png]] ![[shared.png]]\n")
    a.write("Plan.0123abcd.conflict.md", "an older plan\n")
    a.write("Other.md", "![[shared.png]]\n")
    a.write("own.png", PICTURE + b"own")
    a.write("shared.png", PICTURE)
    settle(a, b)
    before = set(b.files())
    a.replace("Plan.md", "\n", " #private\n")
    settle(a, b, a)
    assert files_at(remote) == {".gitignore", "Other.md", "shared.png"}
    assert set(a.files()) == set(b.files()) == before


@pytest.mark.slow
def test_once_there_is_a_key_the_copies_become_one_note_again(a, b, plan):
    a.update("Plan", content="zebra\n\ntwo\n\nthree", add_tags="private")
    settle(a, b)
    a.crypto_init()
    b.take_key_of(a)
    a.crypto_seal()
    settle(a, b)
    assert a.files() == b.files()
    assert b.show("Plan").content == "zebra\n\ntwo\n\nthree"


def test_with_a_key_a_synced_note_that_is_marked_by_hand_is_encrypted(a, b, remote, plan):
    a.crypto_init()
    b.take_key_of(a)
    a.replace("Plan.md", "three", "three\n\nzebra #private")
    report = a.sync()
    assert (report.held_back, "now encrypted" in report.warnings[0]) == (0, True)
    b.sync()
    assert b.show("Plan").content.endswith("zebra #private")
    assert "Plan.md" not in files_at(remote)
    assert not has_leaked(remote)


def test_a_device_with_no_key_does_not_publish_its_edit_of_a_note_that_was_encrypted(a, b, remote, plan):
    a.crypto_init()
    a.update("Plan", add_tags="private")
    b.append("Plan", "zebra")
    settle(a, b)
    assert not has_leaked(remote)
    assert any(b"zebra" in data for data in b.files().values())


def test_in_strict_mode_with_no_key_no_private_copy_is_made(a, b, plan):
    a.update("Plan", add_tags="private")
    a.sync()
    assert b.run_command("sync", env={"SECONDBRAIN_REQUIRE_ENCRYPTION": "1"}).returncode == 0
    assert set(b.files()) == {".gitignore"}


def test_a_private_note_that_another_program_pushed_leaves_the_latest_commit(a, remote, plan):
    a.replace("Plan.md", "three", "#private")
    a.git("commit", "-qam", "vault backup")
    a.git("push", "-q")
    a.sync()
    assert files_at(remote) == {".gitignore"}
    assert is_private(a, "Plan")


@pytest.mark.slow
def test_an_edit_by_a_program_that_knows_nothing_of_the_mark_is_merged_and_withdrawn(a, b, remote, plan):
    a.update("Plan", content="zebra\n\ntwo\n\nthree", add_tags="private")
    a.sync()
    edited = b.read("Plan.md").replace("three", "3")
    b.git("pull", "-q")
    b.write("Plan.md", edited)
    b.git("add", ".")
    b.git("commit", "-qm", "Edit")
    b.git("push", "-q")
    assert a.sync().conflicts == 0
    assert a.show("Plan").content == "zebra\n\ntwo\n\n3"
    assert files_at(remote) == {".gitignore"}


def test_a_private_note_that_an_earlier_release_sent_stays_until_it_is_edited(a, remote):
    a.git("clone", "-q", remote, ".")
    a.write("private/Diary.md", "text")
    a.git("add", ".")
    a.git("commit", "-qm", "Sync 1 file")
    a.git("push", "-q", "origin", "HEAD")
    assert "on the remote already" in a.sync().warnings[0]
    assert "private/Diary.md" in files_at(remote)
    a.write("private/Diary.md", "zebra")
    a.sync()
    assert files_at(remote) == {".gitignore"}


@pytest.mark.parametrize("is_edited", first_by_default(True, False))
def test_a_hard_delete_takes_the_private_copies_that_no_one_edited(a, b, plan, is_edited):
    a.update("Plan", add_tags="private")
    settle(a, b)
    a.delete("Plan", hard=True)
    if is_edited:
        b.append("Plan", "four")
    settle(a, b)
    assert holds(b.vault / ".secondbrain", "three") == ("Plan.md" in b.files()) == is_edited


@pytest.mark.parametrize("has_key", [True, False])
@pytest.mark.slow
def test_a_note_is_public_again_only_where_the_user_takes_the_mark_off(a, b, remote, plan, has_key):
    if has_key:
        a.crypto_init()
        b.take_key_of(a)
    a.update("Plan", add_tags="private")
    settle(a, b)
    a.update("Plan", remove_tags="private")
    settle(a, b)
    a.append("Plan", "four")
    settle(a, b)
    assert (is_private(a, "Plan"), is_private(b, "Plan")) == (False, True)
    assert "public on the remote, and private here" in b.sync().warnings[-1]
    b.update("Plan", remove_tags="private")
    settle(b, a)
    assert a.files() == b.files()
    assert b.show("Plan").content == f"{TEXT}\n\nfour"
    assert (files_at(remote), b.sync().warnings) == ({".gitignore", "Plan.md"}, [])


@pytest.mark.parametrize("head", first_by_default("", "---\nsb_id: {id}\n---\n", "---\nsb_id: another\n---\n"))
@pytest.mark.parametrize("way", first_by_default("in two steps", "beside it", "at once", "as a hard delete"))
def test_what_is_written_where_a_remote_put_a_public_note_is_not_sent_in_the_clear(a, remote, tmp_path, head, way):
    def push(message="Change"):
        git(clone, "add", "-A")
        git(clone, "commit", "-qm", message)
        git(clone, "push", "-q")

    a.crypto_init()
    note = a.add("Diary", "text", tags="private")
    a.sync()
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", remote, clone)
    blob = git(clone, "rev-parse", f"HEAD:private/{note.id}.md").decode()
    if way != "beside it":
        shutil.rmtree(clone / "private")
    if way == "in two steps":
        push()
        a.sync()
    write(clone, "Diary.md", head.format(id=note.id) + "planted\n")
    push(f"Change\n\nPurged: {blob}" if way == "as a hard delete" else "Change")
    a.sync()
    a.append("Diary", "zebra")
    a.sync()
    assert is_private(a, "Diary")
    assert not has_leaked(remote)
