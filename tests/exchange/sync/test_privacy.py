"""Nothing of a private note reaches git. `zebra` marks each part of one."""

import pytest

from devices import every_object, files_at, git, settle
from exchange.sync.cases import first_by_default
from secondbrain import RefusedError, RemoteError
from support import holds, write

SECRET = {"collection": "Zebra folder", "tags": ["private", "zebra-tag"]}


def in_git(*devices):
    places = [devices[0].remote, *(device.vault for device in devices)]
    return any(b"zebra" in every_object(place).lower() for place in places)


def is_nowhere(*devices):
    return not in_git(*devices) and not any(holds(device.vault, "zebra") for device in devices)


@pytest.fixture
def keyed(a, b):
    a.crypto_init()
    b.take_key_of(a)


@pytest.mark.slow
def test_with_a_key_no_marker_is_anywhere_through_a_notes_whole_life(a, b, keyed):
    a.add("Public", "text")
    a.add("Zebra title", "zebra one\n\nzebra two", **SECRET)
    a.relate("Public", "Zebra title")

    def sync_and_check():
        settle(a, b)
        assert is_nowhere(a, b)

    sync_and_check()
    a.update("Zebra title", content="zebra a")
    b.update("Zebra title", content="zebra b")
    sync_and_check()
    a.rename("Zebra title", "Zebra renamed")
    sync_and_check()
    b.resolve("Zebra renamed", keep="both")
    sync_and_check()
    a.delete("Zebra renamed")
    sync_and_check()
    b.restore("Zebra renamed")
    sync_and_check()
    a.crypto_rotate()
    b.take_key_of(a)
    sync_and_check()
    assert sorted(b.show("Zebra renamed").content.split("\n")) == ["zebra a", "zebra b"]
    assert [hit.title for hit in b.related("Public", private=True).results] == ["Zebra renamed"]


def test_with_no_key_a_private_note_stays_behind_and_the_rest_syncs(a, b):
    a.add("Public", "text")
    a.add("Zebra title", "zebra", **SECRET)
    a.relate("Public", "Zebra title")
    a.write("Zebra inline.md", "zebra #psych")
    a.write("Zebra inline.md.bak", "zebra #psych")
    a.write("Zebra broken.md", "---\ntags: [private\nzebra")
    a.write(".hidden/Zebra.md", "#private")
    a.write("Zebra.0123abcd.conflict.md", "---\ntype: Episode\n---\nzebra")
    done = a.run_command("sync", a.remote)
    assert (done.returncode, "6 private notes" in done.stderr, "zebra" in done.stderr.lower()) == (3, True, False)
    a.delete("Zebra title")
    assert a.sync().held_back == 6
    b.sync()
    assert b.found("text") == ["Public.md"]
    assert not in_git(a, b)


def test_notes_that_were_held_back_go_once_they_are_sealed(a, b):
    a.add("Zebra title", "zebra", **SECRET)
    a.write("Zebra hand.md", "zebra #private")
    a.sync()
    a.crypto_init()
    b.take_key_of(a)
    assert "brain crypto seal" in a.sync().warnings[0]
    a.crypto_seal()
    assert a.sync()[:5] == (0, 2, 0, 0, 0)
    b.sync()
    assert len(b.found("zebra")) == 2
    assert is_nowhere(a, b)


@pytest.mark.slow
def test_a_parked_version_is_encrypted_with_its_note(a, b, keyed, remote):
    a.add("Plan", "text")
    settle(a, b)
    a.update("Plan", content="one")
    b.update("Plan", content="two")
    settle(a, b)
    a.update("Plan", title="Zebra", add_tags="private")
    settle(a, b)
    assert {path.split("/")[0] for path in files_at(remote)} == {".gitignore", "private"}
    assert (b.conflicts().results, b.conflicts(private=True).results[0].path) == ([], "Zebra.md")
    assert is_nowhere(a, b)


def test_a_private_note_does_not_merge_into_another_devices_note_of_that_name(a, b):
    a.add("Diary", "zebra", tags="private")
    b.add("Diary", "public")
    settle(b, a)
    assert (a.found("zebra"), a.found("public"), b.found("public")) == (
        ["Diary.md"],
        ["Diary (2).md"],
        ["Diary (2).md"],
    )
    assert not in_git(a, b)


def test_encrypting_a_synced_note_warns_of_its_history_once(a, b, keyed, remote):
    a.write("Plan.md", "one\n\ntwo\n")
    settle(a, b)
    a.update("Plan", add_tags="private")
    assert "synced while public" in a.sync().warnings[0]
    assert a.sync().warnings == []
    b.replace("Plan.md", "two", "zebra")
    settle(b, a)
    assert a.show("Plan").content == "one\n\nzebra"
    assert "Plan.md" not in files_at(remote)
    assert is_nowhere(a, b)


def test_a_device_with_no_key_holds_back_its_edit_of_a_note_that_was_encrypted_meanwhile(a, b):
    a.add("Plan", "text")
    settle(a, b)
    a.crypto_init()
    a.update("Plan", add_tags="private")
    a.sync()
    b.append("Plan", "zebra")
    assert b.sync()[3:5] == (1, 1)
    assert not in_git(a, b)
    b.take_key_of(a)
    assert b.resolve("Plan", keep="both").content == "text\n\nzebra"


def test_text_that_could_not_be_pushed_while_public_does_not_go_later(a, remote):
    a.sync()
    hook = write(remote, "hooks/pre-receive", "#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    a.add("Zebra", "zebra")
    with pytest.raises(RemoteError):
        a.sync()
    hook.unlink()
    a.update("Zebra", add_tags="private")
    a.add("Other", "text")
    assert a.sync().pushed == 1
    assert b"zebra" not in every_object(remote).lower()


@pytest.mark.parametrize(
    ("path", "then", "now"),
    first_by_default(
        ("Old.md", "zebra #private", None), ("Plan.md", "zebra", "zebra #private"), (".env", "KEY=zebra", None)
    ),
)
@pytest.mark.parametrize("is_first", first_by_default(True, False))
def test_the_users_own_commits_are_checked_too(a, remote, path, then, now, is_first):
    if is_first:
        a.git("init", "-q", "-b", "main")
    else:
        a.sync()
    file = a.write(path, then)
    a.git("add", "-f", path)
    a.git("commit", "-qm", "One")
    if now:
        a.write(path, now)
    else:
        file.unlink()
        a.git("commit", "-qam", "Two")
    a.write("Public.md", "text")
    with pytest.raises(RefusedError, match=r"nothing was sent.*brain sync --squash"):
        a.sync()
    assert "kept on this device" in a.sync(squash=True).warnings[0]
    assert files_at(remote) == {".gitignore", "Public.md"}
    assert b"zebra" not in every_object(remote)
    assert b"One" in a.git("log", "--all")


def test_a_private_note_that_the_user_has_staged_is_not_sent(a, remote):
    a.sync()
    a.write("Diary.md", "zebra #private")
    a.write("Public.md", "text")
    a.git("add", ".")
    assert a.sync().held_back == 1
    assert b"zebra" not in every_object(remote)


def test_text_typed_into_an_envelope_is_not_sent(a, keyed):
    a.add("Diary", "text", tags="private")
    a.sync()
    (file,) = (a.vault / "private").iterdir()
    file.write_bytes(file.read_bytes() + b"\nzebra crossing\n")
    assert a.sync().held_back == 1
    assert not in_git(a)


def test_a_device_whose_key_is_lost_for_good_makes_another_only_by_force(a, b):
    a.crypto_init()
    a.add("Zebra title", "zebra", **SECRET)
    settle(a, b)
    assert "crypto init --force" in b.run_command("crypto", "init").stderr
    assert "1 private note cannot be read: it is encrypted" in b.run_command("crypto", "init", "--force").stderr
    assert b.key.read_bytes() != a.key.read_bytes()


@pytest.mark.parametrize("has_another_key", first_by_default(False, True))
def test_a_device_that_cannot_read_syncs_the_rest_and_damages_nothing(a, b, has_another_key):
    a.crypto_init()
    a.add("Zebra title", "zebra", **SECRET)
    a.add("Public", "text")
    a.sync()
    if has_another_key:
        b.crypto_init()
    b.sync()
    b.append("Public", "more")
    a.append("Zebra title", "zebra again")
    settle(a, b)
    assert a.files() == b.files()
    page = b.search("text")
    assert (len(page.results), len(page.warnings), "lacks its key" in page.warnings[0]) == (1, 1, True)
    assert a.show("Zebra title").content == "zebra\n\nzebra again"
    b.take_key_of(a)
    assert b.found("zebra") == ["Zebra folder/Zebra title.md"]


def test_an_edit_under_the_old_key_survives_a_rotation_elsewhere(a, b, keyed):
    a.add("Diary", "first", tags="private")
    settle(a, b)
    a.crypto_rotate()
    a.append("Diary", "zebra a")
    a.sync()
    b.append("Diary", "zebra b")
    assert b.sync().conflicts == 1
    a.sync()
    assert {"zebra a", "zebra b"} < set(a.resolve("Diary", keep="both").content.split("\n"))
    assert is_nowhere(a, b)


@pytest.mark.slow
def test_a_sync_does_not_encrypt_unchanged_text_again(a, b, keyed):
    a.add("Diary", "text", tags="private")
    sealed = {path: data for path, data in a.files().items() if path.startswith("private/")}
    settle(a, b)
    b.update("Diary", content="text")
    b.crypto_seal()
    settle(b, a)
    assert sealed.items() < a.files().items()


def test_a_private_note_that_came_in_the_clear_is_encrypted_or_in_strict_mode_refused(a, b, remote, tmp_path):
    a.sync()
    git(tmp_path, "clone", "-q", remote, "clone")
    clone = tmp_path / "clone"
    write(clone, "Diary.md", "#private")
    git(clone, "add", ".")
    git(clone, "commit", "-qm", "By hand")
    git(clone, "push", "-q")
    assert "Strict mode" in b.run_command("sync", remote, env={"SECONDBRAIN_REQUIRE_ENCRYPTION": "1"}).stderr
    a.crypto_init()
    a.sync()
    assert "Diary.md" not in files_at(remote)
    assert a.show("Diary").content == "#private"


def test_a_rule_that_keeps_envelopes_out_of_git_is_pointed_out(a, keyed):
    a.write(".gitignore", "private/\n")
    a.add("Diary", "text", tags="private")
    assert "Encrypted notes are not sent" in a.sync().warnings[0]


@pytest.mark.slow
def test_a_name_given_while_private_stays_private_though_another_device_took_the_mark_away(a, b, keyed):
    a.write("Diary.md", "---\ntags: [private]\n---\ntext\n")
    a.crypto_seal()
    settle(a, b)
    a.update("Diary", collection="Zebra folder")
    b.update("Diary", remove_tags="private")
    settle(b, a)
    assert is_nowhere(a, b)


@pytest.mark.slow
def test_sealing_takes_along_the_parked_versions_of_a_note_that_was_marked_by_hand(a, b, keyed):
    a.write("Zebra.md", "one\n")
    settle(a, b)
    a.write("Zebra.md", "two\n")
    b.write("Zebra.md", "three\n")
    settle(a, b)
    a.write("Zebra.md", "#private\n")
    a.crypto_seal()
    assert [path for path in a.files() if "Zebra" in path] == []
    assert len(a.conflicts(private=True).results) == 1


def test_a_key_is_not_sent_in_any_form(a, keyed, remote):
    key = a.key.read_text()
    a.write("saved.txt", f"# laptop\r\n{'k' * 43}=\r\n".encode("utf-16"))
    a.write("todo.txt", f"back up {key}")
    a.write("Setup.md", f"My key is {key}")
    assert any(warning.startswith("Setup.md stayed on this device: it holds your key") for warning in a.sync().warnings)
    a.update("Setup", add_tags="private")
    a.sync()
    assert [path for path in files_at(remote) if not path.startswith("private/")] == [".gitignore"]


def test_an_envelope_that_a_plugin_wrote_in_does_not_replace_its_note(a, b, keyed):
    file = f"private/{a.add('Zebra title', 'zebra body', **SECRET).id}.md"
    settle(a, b)
    b.replace(file, "type: Encrypted", "updated: today\ntype: Encrypted")
    sealed = b.crypto_seal()
    assert (sealed.changed, f"{file} is an encrypted note that another" in sealed.warnings[-1]) == (0, True)
    a.update("Zebra title", add_tags="more")
    settle(a, b)
    assert a.show("Zebra title").content == b.show("Zebra title").content == "zebra body"
    assert is_nowhere(a, b)


@pytest.mark.parametrize("tag", first_by_default("#health/private", "#private", "#日記/Psych/2026"))
def test_a_file_past_a_limit_is_held_back_by_a_nested_tag_too(a, tag):
    a.write("Large.md", f"---\nnotes: {'x' * 300_000}\n---\nzebra {tag}\n")
    assert a.sync().held_back == 1
    assert not in_git(a)
