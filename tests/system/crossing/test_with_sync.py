"""Sync, crossed with undo, superseding, the archive, conflicts, keys and snapshots."""

import pytest

from devices import every_object, settle
from secondbrain.core.errors import ChangedError
from support import holds, paths


def test_undo_after_the_first_sync_takes_back_the_last_edit_and_not_the_rules_for_git(devices):
    a, b = devices
    a.add("Kept", "Text.")
    a.add("Mistake", "Text.")
    a.sync()
    undone = a.undo()
    assert (undone.paths, undone.warnings) == (["Mistake.md"], [])
    settle(a, b)
    assert set(b.files()) == {".gitignore", "Kept.md"}


@pytest.mark.parametrize(
    ("undoers", "tags"),
    [
        ("b", ["private"]),
        pytest.param("a", [], marks=pytest.mark.slow),
        pytest.param("ab", ["private"], marks=pytest.mark.slow),
    ],
)
def test_an_edit_that_is_undone_after_a_sync_goes_everywhere_and_can_come_back(keyed, undoers, tags):
    a, b = keyed
    a.add("Plan", "Old.", tags=tags)
    settle(a, b)
    a.update("Plan", title="Scheme", content="New.")
    a.sync()
    b.sync()
    for name in undoers:
        last = a if name == "a" else b
        assert ("other devices" in " ".join(last.undo(last.log().results[0].id).warnings)) == (name == "b")
    undo = last.log().results[0]
    settle(a, b)
    assert (a.files(), paths(b.list(private=True)), b.show("Plan").content) == (b.files(), ["Plan.md"], "Old.")
    last.undo(undo.id)
    settle(a, b)
    assert (a.files(), a.show("Scheme").content, a.show("Scheme").flags) == (b.files(), "New.", tags)


@pytest.mark.slow
def test_an_undo_warns_just_when_it_makes_a_note_public(keyed, brain):
    def warns(device):
        return "no longer private" in " ".join(device.undo().warnings)

    a, b = keyed
    for device in (brain, a):  # with no key, and with one
        device.add("Health", "Well.")
        device.update("Health", add_tags=["private"])
        device.append("Health", "Unwell.")
        device.rename("Health", "Body")
        device.delete("Body")
        assert [warns(device) for _ in range(4)] == [False, False, False, True]
    settle(a, b)
    a.update("Health", add_tags=["private"])
    a.sync()
    b.sync()
    assert "no longer private" in " ".join(b.undo(b.log().results[0].id).warnings)


@pytest.mark.slow
def test_a_conflict_is_settled_and_a_note_verified_only_as_it_was_read(keyed):
    a, b = keyed
    a.add("Plan", "Old.\n", tags=["private"])
    settle(a, b)
    a.update("Plan", content="Mine.\n")
    b.update("Plan", content="Theirs.\n")
    settle(a, b)
    read = a.show("Plan").hash
    latest = a.append("Plan", "Unseen.").hash
    with pytest.raises(ChangedError):
        a.resolve("Plan", keep="parked", if_match=read)
    with pytest.raises(ChangedError):
        a.verify("Plan", if_match=read)
    assert "Unseen" in a.show("Plan").content
    settled = a.resolve("Plan", keep="current", if_match=latest)
    assert a.verify("Plan", if_match=settled.hash).flags == ["private", "machine-confirmed"]


@pytest.mark.parametrize("tags", [pytest.param([], marks=pytest.mark.slow), ["private"]], ids=["public", "private"])
def test_an_edit_follows_the_fact_that_another_device_superseded_or_archived(keyed, tags):
    a, b = keyed
    a.add("Job", "Acme.\n", tags=tags, valid_from="2020-01-01")
    a.add("Shed", "Red.\n", tags=tags)
    settle(a, b)
    a.supersede("Job", "Initech.\n", valid_from="2022-01-01")
    a.archive("Shed")
    b.append("Job", "Part time.")
    b.append("Shed", "Leaks.")
    settle(a, b)
    assert a.files() == b.files()
    assert [b.show(fact.path).content for fact in b.show("Job").chain] == ["Acme.\n\nPart time.\n", "Initech.\n"]
    assert paths(b.list(private=True)) == ["Job.md"]
    assert paths(a.search("leaks", private=True, archived=True)) == ["Shed.md"]


@pytest.mark.slow
def test_a_snapshot_from_before_a_note_turned_private_and_a_new_key_undoes_neither(keyed, tmp_path):
    a, b = keyed
    a.add("Health", "Well.\n")
    a.add("Diary", "zzsecret\n", tags=["private"])
    a.snapshot_push(store=tmp_path / "store")
    a.update("Health", content="Well.\nzzsecret\n", add_tags=["private"])
    a.crypto_rotate()
    b.take_key_of(a)
    settle(a, b)
    a.snapshot_pull(store=tmp_path / "store", force=True)
    assert a.found("zzsecret") == ["Diary.md"]
    settle(a, b)
    assert a.files() == b.files()
    assert a.found("zzsecret") == b.found("zzsecret") == ["Diary.md", "Health.md"]
    assert (a.list().results, a.conflicts(private=True).results) == ([], [])
    assert b"zzsecret" not in every_object(a.remote)
    assert not holds(a.vault, "zzsecret")
