"""With a key, the files that a private note uses are encrypted with it, and come back with it."""

import pytest

from devices import Device, bare, every_object, files_at, settle
from secondbrain import Brain, RefusedError, UsageError
from secondbrain.storage.bundle import attachments
from support import holds, tree, without_ciphertext, write

pytest.importorskip("cryptography", reason="needs cryptography")
SCAN, PIXELS = "assets/mole.png", b"\x89PNG\r\n\x1a\nfreckles"


def sealed(vault):
    return sorted(path for path in tree(vault) if path.endswith(".sealed"))


@pytest.fixture
def diary(brain, vault):
    brain.crypto_init()
    write(vault, SCAN, PIXELS)
    return brain.add("Diary", "![[mole.png]]", tags=["private"])


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def test_a_picture_is_encrypted_with_its_note_and_comes_back_with_it(brain, vault, diary):
    assert not holds(vault, "freckles")
    assert not holds(vault, "mole")
    brain.update("Diary", remove_tags=["private"])
    assert (tree(vault)[SCAN], sealed(vault)) == (PIXELS, [])
    brain.undo()
    assert (SCAN in tree(vault), len(sealed(vault))) == (False, 1)


def test_a_picture_is_found_in_the_folder_as_a_mac_spells_it(brain, vault, diary):
    (vault / "attachments").rename(vault / "Attachments")
    brain.update("Diary", remove_tags=["private"])
    assert (tree(vault)[SCAN], sealed(vault)) == (PIXELS, [])


def test_a_public_note_neither_loses_a_picture_nor_brings_one_out(brain, vault, diary):
    write(vault, "logo.png", b"logo")
    brain.add("Trip", "![[logo.png]] ![[mole.png]]")
    brain.append("Diary", "![[logo.png]]")
    assert "logo.png" in tree(vault)
    assert not holds(vault, "freckles")


def test_a_picture_waits_for_a_private_note_that_an_editor_still_shows(brain, vault):
    brain.crypto_init()
    write(vault, SCAN, PIXELS)
    write(vault, "By hand.md", "![[mole.png]] #private")
    brain.add("Diary", "![[mole.png]]", tags=["private"])
    assert SCAN in tree(vault)
    assert any(SCAN in warning for warning in brain.crypto_status(private=True).warnings)
    brain.crypto_seal()
    assert not holds(vault, "freckles")


def test_a_second_picture_of_the_same_name_does_not_replace_the_first(brain, vault, diary, out):
    write(vault, SCAN, b"second")
    brain.crypto_seal()
    with pytest.raises(UsageError, match="folder"):
        brain.attachment("Diary", out / "one.png")
    brain.attachment("Diary", out)
    assert set(tree(out).values()) == {PIXELS, b"second"}
    brain.update("Diary", remove_tags=["private"])
    assert set(tree(vault / "assets").values()) == {PIXELS, b"second"}


def test_a_file_in_the_private_folder_is_got_back_by_its_path(brain, vault, out):
    brain.crypto_init()
    write(vault, "private/tax/return.pdf", b"%PDF income")
    brain.crypto_seal()
    assert not holds(vault, "income")
    assert any("private/tax/return.pdf" in warning for warning in brain.crypto_status(private=True).warnings)
    with pytest.raises(RefusedError):
        brain.attachment("return.pdf", vault)
    brain.attachment("private/tax/return.pdf", out)
    assert tree(out) == {"return.pdf": b"%PDF income"}


def test_after_a_rotation_the_new_key_alone_finds_a_picture(brain, diary, home, out):
    brain.crypto_rotate()
    key = home / ".secondbrain" / "secret.key"
    key.write_text(key.read_text().split()[0])
    brain.attachment("Diary", out)
    assert tree(out) == {"mole.png": PIXELS}


def test_a_hard_delete_takes_a_picture_with_its_last_note(brain, vault, diary):
    brain.add("Other", "![](assets/mole.png)", tags=["private"])
    brain.delete("Diary", hard=True)
    assert len(sealed(vault)) == 1
    brain.delete("Other", hard=True)
    assert sealed(vault) == []


def test_a_file_too_large_to_encrypt_is_left_and_told_of(brain, vault, monkeypatch):
    monkeypatch.setattr(attachments, "MAX_SEALED_BYTES", 4)
    brain.crypto_init()
    write(vault, SCAN, PIXELS)
    brain.add("Diary", "![[mole.png]]", tags=["private"])
    [warning] = brain.crypto_seal().warnings
    assert "too large to encrypt" in warning
    assert f"{SCAN} is private, and too large to encrypt." in brain.crypto_status(private=True).warnings
    assert tree(vault)[SCAN] == PIXELS


def test_synced_files_that_do_not_fit_in_their_notes_commit_leave_the_remote_too(tmp_path, monkeypatch):
    monkeypatch.setattr(attachments, "MAX_SEALED_BYTES", len(PIXELS) + 1)
    remote = bare(tmp_path / "remote.git")
    one, two = Device(tmp_path / "one", remote), Device(tmp_path / "two", remote)
    one.crypto_init()
    two.take_key_of(one)
    files = {"first.png": PIXELS + b"1", "second.png": PIXELS + b"2", "film.mp4": PIXELS * 2}
    for path, data in files.items():
        one.write(path, data)
    one.add("Diary", " ".join(f"![[{path}]]" for path in files))
    settle(one, two)
    one.update("Diary", add_tags=["private"])
    warnings = " ".join(one.sync().warnings)
    assert "too large to encrypt" in warnings
    assert "crypto seal" not in warnings
    settle(two, one)
    assert files_at(remote).isdisjoint(files)
    for device in (one, two):
        assert (device.files()["film.mp4"], len(sealed(device.vault))) == (files["film.mp4"], 2)


def test_an_export_decrypts_it_and_a_distill_does_not(brain, diary, tmp_path, out):
    brain.export(tmp_path / "plain", private=True)
    assert tree(tmp_path / "plain")[SCAN] == PIXELS
    brain.export(tmp_path / "plain")
    assert SCAN not in tree(tmp_path / "plain")
    brain.distill(tmp_path / "copy", private=True)
    assert not holds(tmp_path / "copy", "freckles")
    with Brain(tmp_path / "copy") as copy:
        copy.attachment("Diary", out)
    assert tree(out) == {"mole.png": PIXELS}


def test_a_picture_travels_encrypted_and_is_read_on_the_other_device(tmp_path, out):
    remote = bare(tmp_path / "remote.git")
    one, two = Device(tmp_path / "one", remote), Device(tmp_path / "two", remote)
    one.crypto_init()
    two.take_key_of(one)
    one.add("Diary", "![[mole.png]]", tags=["private"])
    one.write(SCAN, PIXELS)
    settle(one, two)
    assert not any(word in without_ciphertext(every_object(remote)) for word in (b"freckles", b"mole"))
    two.attachment("Diary", out)
    assert tree(out) == {"mole.png": PIXELS}
    two.update("Diary", remove_tags=["private"])
    settle(two, one)
    assert (one.files()[SCAN], sealed(one.vault)) == (PIXELS, [])


def test_encrypting_a_picture_for_sync_is_not_the_users_last_write(tmp_path):
    one = Device(tmp_path / "one", bare(tmp_path / "remote.git"))
    one.crypto_init()
    one.add("Diary", "![[mole.png]]", tags=["private"])
    one.write(SCAN, PIXELS)
    one.add("Lunch", "Soup.")
    one.sync()
    one.undo()
    assert ("Lunch.md" in one.files(), len(sealed(one.vault))) == (False, 1)
