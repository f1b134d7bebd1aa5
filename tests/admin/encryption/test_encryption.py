"""With a key. `zebra` marks each part of a private note."""

import os
import subprocess
import sys
from unittest import mock

import pytest
import yaml
from cryptography.fernet import Fernet

from admin.in_process import cli_json
from secondbrain import Brain, ExistsError, InvalidError, NotFoundError, RefusedError
from secondbrain.core.advice import pip_install
from secondbrain.notes import sealing
from secondbrain.storage.commits.journal import Journal
from support import ROOT, cli, holds, paths, tree, write
from system.faults.checks import run_python

PATH = "Zebra folder/Zebra title.md"


@pytest.fixture
def key(brain, home):
    brain.crypto_init()
    return home / ".secondbrain" / "secret.key"


def add_secret(brain):
    return brain.add("Zebra title", "zebra body", collection="Zebra folder", tags=["private", "zebra"])


def found(brain, text="zebra"):
    return paths(brain.search(text, private=True))


def test_init_makes_a_key_for_the_user_alone_and_never_a_second(home):
    done = subprocess.run([sys.executable, ROOT / "scripts/crypto.py", "init"], capture_output=True, check=True)
    file = home / ".secondbrain" / "secret.key"
    made = file.read_bytes()
    assert (b"Back up" in done.stderr, made.strip() in done.stdout + done.stderr) == (True, False)
    assert os.name != "posix" or file.stat().st_mode & 0o777 == 0o600
    assert cli_json("crypto", "init")["error"]["code"] == "exists"
    assert file.read_bytes() == made


def test_a_key_is_not_made_inside_the_bundle(vault):
    done = cli("--bundle", vault, "crypto", "init", env={"SECONDBRAIN_KEY_FILE": str(vault / "k")})
    assert ("would lie in the Bundle" in done.stderr, tree(vault)) == (True, {})


def test_an_envelope_shows_only_ids_and_opens_with_plain_fernet(brain, vault, key):
    note = add_secret(brain)
    assert (note.path, note.warnings, list(tree(vault))) == (PATH, [], [f"private/{note.id}.md"])
    _, head, token = (vault / f"private/{note.id}.md").read_bytes().split(b"---\n")
    scheme = {"scheme": "fernet", "key": brain.crypto_status().key}
    assert yaml.safe_load(head) == {"type": "EncryptedNote", "sb_id": note.id, "sb_encryption": scheme}
    inside = Fernet(key.read_bytes().strip()).decrypt(token.strip())
    assert (PATH.encode() in inside, b"\nzebra body\n" in inside, len(inside) % 256) == (True, True, 0)


def test_an_encrypted_note_works_like_any_other_and_keeps_its_file(brain, vault, key):
    brain.add("Atlas", "text")
    add_secret(brain)
    files = set(tree(vault))
    assert (paths(brain.search("zebra")), found(brain), add_secret(brain).path) == ([], [PATH], PATH)
    with pytest.raises(ExistsError):
        brain.add("Zebra title", "other", collection="Zebra folder")
    brain.append("Zebra title", "See [[Atlas]].")
    brain.rename("Atlas", "Globe")
    brain.rename("Zebra title", "Zebra two")
    assert brain.show("Zebra two").content == "zebra body\n\nSee [[Globe]]."
    assert paths(brain.related("Globe", private=True)) == ["Zebra folder/Zebra two.md"]
    brain.delete("Zebra two")
    assert (found(brain), len(brain.list(deleted=True, private=True).results)) == ([], 1)
    brain.restore("Zebra two")
    assert "zebra" not in str(brain.log()).lower()
    assert brain.log(private=True).results[0].paths == ["Zebra folder/Zebra two.md"]
    for _ in range(5):
        assert not holds(vault, "zebra")
        brain.undo()
    assert (brain.show(PATH).content, set(tree(vault))) == ("zebra body", files)
    brain.delete(PATH, hard=True)
    assert set(tree(vault)) == {"Atlas.md"}
    assert not holds(key.parent, "zebra")


def test_two_deleted_notes_of_one_name_are_both_kept(brain, key):
    for _ in range(2):
        add_secret(brain)
        brain.delete("Zebra title")
    assert len(set(paths(brain.list(deleted=True, private=True)))) == 2


def test_turning_private_hides_every_earlier_version_and_can_be_undone(brain, vault, key):
    brain.add("Zebra old", "zebra one", collection="Zebra folder")
    brain.add("Public", "text")
    brain.rename("Zebra old", "Zebra title")
    brain.relate("Public", "Zebra title")
    before = tree(vault)
    assert "now encrypted" in brain.update("Zebra title", content="zebra two", add_tags="private").warnings[0]
    assert not holds(vault, "zebra")
    assert paths(brain.related("Public", private=True)) == [PATH]
    brain.undo()
    assert tree(vault) == before
    brain.undo(brain.log().results[0].id)
    assert not holds(vault, "zebra")


def test_taking_the_mark_away_makes_a_plain_file_again(brain, vault, key):
    add_secret(brain)
    assert "no longer private" in brain.update("Zebra title", remove_tags="private").warnings[0]
    assert list(tree(vault)) == [PATH]
    brain.undo()
    assert not holds(vault, "zebra")


def test_a_link_that_names_a_note_which_turns_private_is_pointed_out(brain, key):
    brain.add("Diary", "text")
    brain.add("Public", "See [[Diary]].")
    assert "1 other note links" in brain.update("Diary", add_tags="private").warnings[0]
    brain.rename("Diary", "Journal")
    assert brain.show("Public").content == "See [[Diary]]."


def test_sealing_keeps_every_byte_and_date_and_leaves_no_trace(brain, vault):
    add_secret(brain)
    brain.append("Zebra title", "zebra more")
    brain.add("Zebra gone", "zebra", tags="private")
    brain.delete("Zebra gone")
    foreign = write(vault, "Zebra/Deep/Zebra.md", "zebra café #private\r\n".encode("utf-16"))
    os.utime(foreign, (1e9, 1e9))
    write(vault, "Zebra.0123abcd.conflict.md", "zebra #private")
    write(vault, "Public.md", "text")
    before = [brain.show(path) for path in (PATH, "Zebra/Deep/Zebra.md")]
    with pytest.raises(NotFoundError, match="brain crypto init"):
        brain.crypto_seal()
    assert brain.crypto_init().unsealed == 4
    assert "zebra" not in str(brain.crypto_status()).lower()
    assert f"{PATH} is private, and in the clear." in brain.crypto_status(private=True).warnings
    report = brain.crypto_seal()
    assert (report.changed, report.sealed, report.unsealed, report.warnings) == (4, 4, 0, [])
    assert not holds(vault, "zebra")
    assert [brain.show(note.path) for note in before] == before
    sealed = tree(vault)
    assert (brain.crypto_seal().changed, tree(vault)) == (0, sealed)
    with pytest.raises(RefusedError, match="not undone"):
        brain.undo()


def test_a_sealing_that_is_cut_short_is_finished_even_with_no_key(brain, vault, key, monkeypatch):
    brain.add("Zebra", "zebra")
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "_close", mock.Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            brain.append("Zebra", "#private")
    key.rename(away := key.with_name("away"))
    assert found(brain) == []
    assert not holds(vault, "zebra")
    away.rename(key)
    assert found(brain) == ["Zebra.md"]


def test_the_envelope_of_a_foreign_note_has_a_random_id(tmp_path, key):
    names = set()
    for folder in (tmp_path / "one", tmp_path / "two"):
        write(folder, "Diary.md", "text")
        write(folder, "Other.md", "text")
        with Brain(folder) as brain:
            brain.relate("Other", "Diary")
            brain.append("Diary", "#private")
        names |= set(os.listdir(folder / "private"))
    assert len(names) == 2


def test_rotation_can_be_stopped_anywhere_and_old_copies_stay_readable(brain, vault, key, monkeypatch):
    for number in range(3):
        brain.add(f"Zebra {number}", "zebra", tags="private")
    old, first = tree(vault), brain.crypto_status().key
    monkeypatch.setattr(sealing, "_BATCH_BYTES", 1)
    batches, real = iter([1]), sealing._plan_batch
    with monkeypatch.context() as patch:
        patch.setattr(sealing, "_plan_batch", lambda store: next(batches) and real(store))
        with pytest.raises(StopIteration):
            brain.crypto_rotate()
    assert (len(found(brain)), brain.crypto_status().on_retired_keys) == (3, 2)
    report = brain.crypto_seal()
    assert (report.changed, report.on_retired_keys, report.retired_keys) == (2, 0, [first])
    assert old.keys() == tree(vault).keys()
    assert not any(first.encode() in data for data in tree(vault).values())
    for path, data in old.items():
        write(vault, path, data)
    assert len(found(brain)) == 3


def test_without_the_key_the_text_leaves_the_index_and_the_rest_works(brain, vault, key):
    add_secret(brain)
    brain.add("Zebra 2", "zebra", tags="private")
    brain.add("Public", "text")
    saved = key.read_bytes()
    key.unlink()
    page = brain.search("text zebra", private=True)
    assert (paths(page), page.warnings[0][:29]) == (["Public.md"], "2 private notes were skipped:")
    assert not holds(key.parent, "zebra")
    assert brain.crypto_status().unreadable == 2
    key.write_bytes(f"# from my password manager\r\n  {saved.decode().strip()}  \r\n".encode("utf-16"))
    assert len(found(brain)) == 2


@pytest.mark.parametrize("damage", [b"", b"not a key\n"])
def test_a_damaged_key_file_never_lets_a_note_be_written_in_the_clear(brain, vault, key, damage):
    add_secret(brain)
    key.write_bytes(damage)
    with pytest.raises(InvalidError, match=r"key file .* is damaged"):
        brain.add("Zebra 2", "zebra", tags="private")
    assert brain.add("Public", "text").path == "Public.md"
    assert "is damaged" in brain.search("text").warnings[0]
    assert not holds(vault, "zebra")


def test_a_damaged_envelope_costs_one_warning_and_other_line_ends_none(brain, vault, key):
    file = vault / f"private/{add_secret(brain).id}.md"
    data = file.read_bytes()
    file.write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") + b"\r\n")
    assert brain.search("zebra", private=True).warnings == []
    assert found(brain) == [PATH]
    file.write_bytes(data[:-30] + data[-26:])
    (warning,) = brain.search("zebra").warnings
    assert warning.startswith(f"private/{file.name} was skipped: it is encrypted, but its token is damaged")


def test_a_missing_package_is_named_and_nothing_is_written_in_the_clear(brain, vault, key, tmp_path):
    add_secret(brain)
    os.remove(brain.db)
    write(tmp_path, "blocked/cryptography.py", "raise ImportError")
    without = {"PYTHONPATH": str(tmp_path / "blocked"), "SECONDBRAIN_BUNDLE": str(vault)}
    for command in (["add", "Zebra 2", "--tags", "private"], ["search", "zebra"], ["crypto", "rotate"]):
        assert pip_install("cryptography") in cli(*command, env=without).stderr
    assert "cannot read: 1. See why" in cli("doctor", env=without).stdout  # and not that the key is missing
    assert not holds(vault, "zebra")
    assert found(brain) == [PATH]


def test_strict_mode_needs_a_key_and_then_refuses_nothing(brain, vault, monkeypatch):
    monkeypatch.setenv("SECONDBRAIN_REQUIRE_ENCRYPTION", "1")
    with pytest.raises(RefusedError, match="brain crypto init"):
        add_secret(brain)
    brain.crypto_init()
    assert add_secret(brain).path == PATH


@pytest.mark.slow
def test_the_largest_note_can_be_encrypted(brain, key):
    brain.add("Large", "x" * (10 * 2**20 - 300), tags="private")
    assert len(brain.show("Large").content) == 10 * 2**20 - 300


def test_two_envelopes_with_one_path_can_each_be_named(brain, vault, key):
    first = vault / f"private/{add_secret(brain).id}.md"
    saved = first.read_bytes()
    brain.delete(PATH, hard=True)
    add_secret(brain)
    write(vault, f"private/{first.name}", saved)
    assert found(brain) == [PATH, PATH]
    brain.rename(first.stem, "Zebra other")
    assert sorted(found(brain)) == ["Zebra folder/Zebra other.md", PATH]


def test_sealing_reaches_the_undo_records_of_a_note_that_is_gone(brain, vault):
    add_secret(brain)
    brain.undo()
    brain.crypto_init()
    brain.crypto_seal()
    assert not holds(vault, "zebra")
    brain.undo(brain.log(private=True).results[0].id)
    assert found(brain) == [PATH]


def test_private_text_that_a_write_replaces_is_not_left_in_its_undo_record(brain, vault, key):
    write(vault, "Note.md", "zebra #private\n")
    brain.update("Note", content="public")
    assert not holds(vault, "zebra")
    brain.undo()
    assert found(brain) == ["Note.md"]


def test_key_files_may_be_joined_with_nothing_between_them(brain, key):
    add_secret(brain)
    key.write_bytes(Fernet.generate_key() + key.read_bytes())
    assert found(brain) == [PATH]


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_rotation_reaches_the_file_that_a_linked_key_leads_to(brain, key, tmp_path):
    key.symlink_to(key.rename(tmp_path / "kept.key"))
    brain.crypto_rotate()
    assert (key.is_symlink(), len((tmp_path / "kept.key").read_text().split())) == (True, 2)


def kill_while_writing_the_key(vault, method):
    run_python(f"os.replace = lambda *_: os._exit(9)\nBrain(sys.argv[1]).{method}()", vault, status=9)


@pytest.mark.parametrize(("killed", "then"), [("init", "init"), ("rotate", "rotate"), ("rotate", "seal")])
def test_the_keys_that_a_killed_command_left_beside_the_key_file_are_removed(brain, vault, home, killed, then):
    if killed == "rotate":
        brain.crypto_init()
    kill_while_writing_the_key(vault, f"crypto_{killed}")
    [draft] = home.glob(".secondbrain/secret.key.*.tmp")
    own = write(draft.parent, "secret.key.mine.tmp", draft.read_bytes())
    getattr(brain, f"crypto_{then}")()
    assert (draft.exists(), own.exists()) == (False, True)


def test_but_not_if_they_are_the_last_copy_of_a_key(brain, vault, key):
    kill_while_writing_the_key(vault, "crypto_rotate")
    lost = key.read_bytes()
    key.unlink()
    brain.crypto_init()
    [draft] = key.parent.glob("secret.key.*.tmp")
    assert lost in draft.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rotation_keeps_the_comments_of_the_key_file(brain, key, encoding):
    text = f"# Zoë's laptop\n{key.read_text().strip()}  # since May\n# a copy is in the safe\n"
    key.write_bytes(text.encode(encoding))
    add_secret(brain)
    brain.crypto_rotate()
    new, _, rest = key.read_bytes().decode().partition("\n")
    assert (len(new), rest, found(brain)) == (44, text, [PATH])
