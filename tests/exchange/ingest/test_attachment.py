"""An attachment shares its note's privacy. `zebra` marks its name, its bytes and its words."""

import shutil

import pytest

from devices import Device, bare, every_object, files_at, settle
from exchange.ingest.documents import PICTURE
from secondbrain import Brain, RefusedError
from support import holds, tree, write


@pytest.fixture
def devices(tmp_path):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    remote = bare(tmp_path / "remote.git")
    made = [Device(tmp_path / name, remote) for name in "ab"]
    made[0].add("Public", "text")
    yield made
    for device in made:
        device.close()


@pytest.fixture
def ingest(save):
    return lambda brain, **options: brain.ingest(save("zebra.png", PICTURE), description="A zebra", **options)


def in_git(device):
    return any(b"zebra" in every_object(place) for place in (device.remote, device.vault))


def picture_from(brain, folder):
    output = brain.attachment("zebra", folder / "out.png").output
    data = (folder / "out.png").read_bytes()
    (folder / output).unlink()
    return data


def mark_by_hand(device):
    device.replace("Sources/zebra.md", "type: Reference", "type: Reference\ntags: [private]")


TURNS = {
    "from the start": lambda a, ingest: ingest(a, private=True),
    "by update": lambda a, ingest: (ingest(a), a.update("zebra", add_tags="private")),
    "by append": lambda a, ingest: (ingest(a), a.append("zebra", "#psych")),
    "by ingesting again": lambda a, ingest: (ingest(a), ingest(a, private=True)),
}


@pytest.mark.parametrize(
    "turn",
    [
        "by update",
        pytest.param("from the start", marks=pytest.mark.slow),
        pytest.param("by append", marks=pytest.mark.slow),
        pytest.param("by ingesting again", marks=pytest.mark.slow),
    ],
)
def test_with_a_key_it_is_nowhere_in_the_clear_and_another_device_can_open_it(devices, ingest, tmp_path, turn):
    a, b = devices
    a.crypto_init()
    b.take_key_of(a)
    TURNS[turn](a, ingest)
    settle(a, b)
    assert [in_git(a), holds(a.vault, "zebra"), holds(b.vault, "zebra")] == [False] * 3
    assert picture_from(b, tmp_path) == PICTURE


def test_with_no_key_it_stays_behind_until_its_note_is_public(devices, ingest):
    a, b = devices
    ingest(a)
    mark_by_hand(a)
    assert "no public note claims" in " ".join(a.sync().warnings)
    assert not in_git(a)
    assert not any("attachments" in path for path in files_at(a.remote))
    a.update("zebra", remove_tags="private")
    settle(a, b)
    assert list(tree(b.vault / "attachments").values()) == [PICTURE]


@pytest.mark.slow
def test_a_public_copy_of_the_claim_does_not_send_it_nor_decrypt_it(devices, ingest):
    a, _ = devices
    ingest(a, private=True)
    a.add("Copy", set={"sb_attachment": a.show("zebra").metadata["sb_attachment"]})
    a.sync()
    a.crypto_init()
    a.crypto_seal()
    a.update("Copy", add_tags="private")
    a.sync()
    assert [in_git(a), holds(a.vault, "zebra")] == [False] * 2


def test_a_commit_by_hand_that_holds_it_is_not_pushed(devices, ingest):
    a, _ = devices
    a.sync()
    ingest(a, private=True)
    a.git("add", "attachments")
    a.git("commit", "-m", "Pictures")
    with pytest.raises(RefusedError, match="private file"):
        a.sync()
    assert b"zebra" not in every_object(a.remote)


@pytest.mark.slow
def test_one_that_was_synced_while_public_is_encrypted_on_every_device(devices, ingest, tmp_path):
    a, b = devices
    a.crypto_init()
    b.take_key_of(a)
    ingest(a)
    settle(a, b)
    mark_by_hand(a)
    a.crypto_seal()
    settle(a, b)
    assert [name.rpartition(".")[2] for name in tree(b.vault / "attachments")] == ["sealed"]
    assert picture_from(b, tmp_path) == PICTURE


def test_a_remote_cannot_have_it_decrypted_by_forging_a_public_note(devices, ingest):
    a, b = devices
    a.crypto_init()
    ingest(a, private=True)
    settle(a, b)
    [envelope], [sealed] = (b.vault / "private").iterdir(), (b.vault / "attachments").iterdir()
    envelope.unlink()
    b.write("Forged.md", f"---\nsb_id: {envelope.stem}\nsb_attachment: attachments/{sealed.stem}.png\n---\n")
    settle(b, a)
    assert "private" in a.show("Forged").flags
    assert not in_git(a)


@pytest.mark.slow
def test_a_new_version_that_meets_a_turn_to_private_in_a_merge_is_encrypted(devices, ingest, save, tmp_path):
    a, b = devices
    a.crypto_init()
    b.take_key_of(a)
    ingest(a)
    settle(a, b)
    a.update("zebra", add_tags="private")
    b.ingest(save("zebra.png", b"okapi"))
    settle(a, b)
    assert b"okapi" not in every_object(a.remote)
    assert not holds(b.vault / "attachments", "okapi")
    assert picture_from(a, tmp_path) == b"okapi"


def test_it_follows_its_note_through_changes_of_source_key_and_privacy(brain, vault, ingest, save, home, tmp_path):
    ingest(brain, private=True)
    brain.crypto_init()
    assert brain.crypto_seal().changed == 1
    assert not holds(vault, "zebra")
    brain.ingest(save("zebra.png", PICTURE * 2))
    brain.delete("zebra")
    brain.crypto_rotate()
    brain.restore("zebra")
    assert not holds(vault, "zebra")
    key = home / ".secondbrain" / "secret.key"
    key.write_text(key.read_text().split()[0])
    assert picture_from(brain, tmp_path) == PICTURE * 2
    with pytest.raises(RefusedError):
        brain.attachment("zebra", vault)
    brain.update("zebra", set={"sb_private": None})
    assert list(tree(vault / "attachments").values()) == [PICTURE * 2]
    brain.undo()
    assert not holds(vault, "zebra")


def test_seal_encrypts_one_whose_note_is_gone(brain, vault, ingest):
    ingest(brain, private=True)
    (vault / "Sources/zebra.md").unlink()
    assert "1 private file is in the clear" in " ".join(brain.crypto_init().warnings)
    brain.crypto_seal()
    assert not holds(vault, "zebra")


def test_strict_mode_with_no_key_refuses_it(brain, vault, ingest, save, refusal):
    brain.config("require_encryption", "on")
    with pytest.raises(RefusedError, match="Strict"):
        ingest(brain, private=True)
    assert "strict" in refusal(save("a.txt", "zebra #private"))


def test_a_note_cannot_claim_any_other_file(brain, vault, tmp_path):
    (tmp_path / "other.png").write_bytes(PICTURE)
    brain.crypto_init()
    brain.add("A", tags="private", set={"sb_attachment": "../other.png"})
    assert ((tmp_path / "other.png").read_bytes(), (vault / "attachments").exists()) == (PICTURE, False)


@pytest.mark.parametrize(("private", "key"), [(False, False), (True, False), (True, True)])
@pytest.mark.parametrize("trashed", [False, True])
def test_a_hard_delete_takes_every_version_of_it(brain, vault, ingest, save, private, key, trashed):
    brain.add("Other", "text")
    if key:
        brain.crypto_init()
    ingest(brain, private=private)
    for times in (2, 3):
        brain.ingest(save("zebra.png", PICTURE * times))
    if trashed:
        brain.delete("zebra")
    brain.delete("zebra", hard=True)
    assert [holds(vault, "zebra"), holds(vault, "attachments/sb-")] == [False] * 2
    assert [commit.action for commit in brain.log(private=True).results] == ["delete --hard", "add"]


@pytest.mark.slow
def test_a_hard_delete_reaches_other_devices(devices, ingest):
    a, b = devices
    ingest(a)
    settle(a, b)
    a.delete("zebra")
    settle(a, b)
    assert list(tree(b.vault / "attachments").values()) == [PICTURE]
    a.delete("zebra", hard=True)
    settle(a, b)
    assert not any("attachments" in path for path in [*tree(b.vault), *files_at(a.remote)])


def copy_claim(brain, **fields):
    brain.add("Copy", set={"sb_attachment": brain.show("zebra").metadata["sb_attachment"]}, **fields)


def test_it_stays_while_another_note_claims_it(brain, vault, ingest, save):
    ingest(brain)
    copy_claim(brain)
    brain.delete("Copy")
    brain.ingest(save("zebra.png", PICTURE * 2))
    assert sorted(tree(vault / "attachments").values()) == [PICTURE, PICTURE * 2]
    brain.delete("Copy", hard=True)
    copy_claim(brain)
    assert "another note claims it" in " ".join(brain.delete("zebra", hard=True).warnings)
    assert list(tree(vault / "attachments").values()) == [PICTURE * 2]


def test_a_private_one_is_not_left_to_a_public_note(brain, vault, ingest):
    ingest(brain, private=True)
    copy_claim(brain)
    brain.delete("zebra", hard=True)
    assert not holds(vault, "zebra")


def test_a_public_note_cannot_take_away_one_whose_note_is_locked(brain, vault, ingest, home):
    brain.crypto_init()
    ingest(brain, private=True)
    copy_claim(brain)
    (home / ".secondbrain" / "secret.key").unlink()
    brain.delete("Copy", hard=True)
    assert len(tree(vault / "attachments")) == 1


def test_an_encrypted_one_goes_with_its_note_into_an_export_or_another_brain(brain, vault, ingest, tmp_path):
    brain.crypto_init()
    ingest(brain, private=True)
    brain.add("Public", "text")
    brain.export(output=tmp_path / "public")
    brain.export(output=tmp_path / "all", private=True)
    assert not holds(tmp_path / "public", "sb-")
    assert list(tree(tmp_path / "all/attachments").values()) == [PICTURE]
    brain.distill(output=tmp_path / "distilled", private=True)
    with Brain(tmp_path / "merged") as merged:
        merged.merge_brain(vault)
    for name in ("distilled", "merged"):
        assert not holds(tmp_path / name, "zebra")
        with Brain(tmp_path / name) as other:
            assert picture_from(other, tmp_path) == PICTURE


def test_its_bookkeeping_is_neither_searched_nor_shown_in_a_hit(brain, ingest):
    ingest(brain)
    assert brain.search(brain.show("zebra").metadata["sb_ingest"]["hash"]).results == []
    assert "attachment:" not in brain.search("zebra").results[0].snippet


def test_a_source_in_the_bundle_is_as_private_as_its_note(brain, vault, tmp_path):
    brain.ingest(write(vault, "Scans/passport.txt", "zebra"))
    brain.update("passport", add_tags="private")
    brain.export(tmp_path / "out", attachments_from=vault)
    assert not holds(tmp_path / "out", "zebra")
