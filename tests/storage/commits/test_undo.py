import os

import pytest

from secondbrain.core.errors import ChangedError, NotFoundError, RefusedError
from secondbrain.storage.commits import retention
from support import paths, tree, write
from system.faults.checks import posix_only

WRITES = {
    "add": lambda brain: brain.add("Fig", "sweet", collection="New/Deep"),
    "append": lambda brain: brain.append("Kiwi", "more"),
    "content": lambda brain: brain.update("Kiwi", content="other"),
    "retag": lambda brain: brain.update("Kiwi", tags=["green"]),
    "rename": lambda brain: brain.rename("Kiwi", "Lime"),
    "rename by case": lambda brain: brain.rename("Kiwi", "KIWI"),
    "move": lambda brain: brain.update("Kiwi", collection="New/Deep"),
    "delete": lambda brain: brain.delete("Kiwi"),
    "restore": lambda brain: brain.restore("Plum"),
    "relate": lambda brain: brain.relate("Salad", "Kiwi"),
    "unrelate": lambda brain: brain.unrelate("Ours", "Salad"),
    "supersede": lambda brain: brain.add("Newer", "fact", supersedes="Ours"),
}


@pytest.fixture(autouse=True)
def notes(vault):
    write(vault, "Kiwi.md", "\ufeff---\r\n# a comment\r\ntags: [ fruit ]\r\n---\r\nGreen [inside](Shop/Salad.md)")
    write(vault, "Shop/Salad.md", "Add [[Kiwi#Skin|one]] and [two](../Kiwi.md).\n".encode("utf-16"))
    write(vault, ".trash/Old/Plum.md", "stone")


def folders(vault):
    return {path for path in vault.rglob("*") if path.is_dir()}


@pytest.mark.parametrize("name", WRITES)
def test_every_write_is_undone_and_redone_to_the_byte(brain, vault, name):
    brain.add("Ours", "fact")
    brain.relate("Ours", "Salad")
    before, folders_before = tree(vault), folders(vault)
    WRITES[name](brain)
    after = tree(vault)
    assert after != before
    brain.undo()
    assert (tree(vault), folders(vault)) == (before, folders_before)
    brain.undo(brain.log().results[0].id)
    assert tree(vault) == after


def dates(brain):
    return {hit.path: hit.updated_at for hit in brain.list(private=True, archived=True).results}


def backdate(vault):
    for file in vault.rglob("*.md"):
        os.utime(file, (1e9, 1e9))


@pytest.mark.parametrize("name", ["append", "rename", "delete", "relate"])
def test_undo_gives_back_the_date_that_a_note_had_from_its_file(brain, vault, name):
    backdate(vault)
    before = dates(brain)
    WRITES[name](brain)
    brain.undo()
    assert dates(brain) == before == dict.fromkeys(["Kiwi.md", "Shop/Salad.md"], "2001-09-09T01:46:40Z")


def test_undo_does_not_age_the_file_of_a_note_that_states_its_time(brain, vault):
    brain.add("Ours", "fact")
    backdate(vault)
    brain.append("Ours", "more")
    brain.undo()
    assert (vault / "Ours.md").stat().st_mtime > 1e9


def test_a_mere_mark_leaves_the_date_of_a_note_even_in_an_envelope(brain, vault):
    write(vault, "Diary.md", "#private")
    backdate(vault)
    brain.crypto_init()
    brain.crypto_seal()
    brain.archive("Diary")
    brain.relate("Salad", "Kiwi")
    assert dates(brain)["Diary.md"] == dates(brain)["Kiwi.md"] == "2001-09-09T01:46:40Z"


def test_repeated_undo_walks_back_to_the_start(brain, vault):
    states = []
    for name in ("add", "append", "relate", "move", "delete", "restore"):
        states.append(tree(vault))
        WRITES[name](brain)
    for state in reversed(states):
        brain.undo()
        assert tree(vault) == state
    with pytest.raises(NotFoundError, match="nothing to undo"):
        brain.undo()


def test_the_log_says_what_is_undone_and_an_undone_undo_stands_again(brain):
    brain.append("Kiwi", "more")
    commit = brain.undo()
    assert [(c.action, c.paths, c.undone) for c in brain.log().results] == [
        ("undo", ["Kiwi.md"], False),
        ("append", ["Kiwi.md"], True),
    ]
    with pytest.raises(RefusedError, match="already undone"):
        brain.undo(commit.id)
    brain.undo(brain.log().results[0].id)
    assert [c.undone for c in brain.log().results] == [False, True, False]
    assert brain.undo().id == commit.id


@pytest.mark.parametrize("path", ["Lime.md", "Shop/Salad.md", "Kiwi.md"])
def test_undo_is_refused_whole_when_any_of_its_files_has_changed(brain, vault, path):
    brain.rename("Kiwi", "Lime")
    write(vault, path, "by hand")
    before = tree(vault, state=True)
    with pytest.raises(ChangedError, match=path):
        brain.undo()
    assert tree(vault, state=True) == before


def test_an_earlier_commit_is_undone_only_if_no_later_one_touched_its_files(brain):
    brain.add("Fig")
    brain.append("Kiwi", "one")
    brain.append("Kiwi", "two")
    _, first_append, add = brain.log().results
    with pytest.raises(ChangedError):
        brain.undo(first_append.id)
    brain.undo(add.id[:7])
    assert "Fig.md" not in paths(brain.list())


def test_a_write_that_changes_nothing_is_no_commit(brain):
    brain.add("Fig", "sweet")
    brain.add("Fig", "sweet")
    assert len(brain.log().results) == 1


@pytest.mark.parametrize(("limit", "value", "kept"), [("KEPT_COMMITS", 3, 3), ("KEPT_BYTES", 1, 1)])
def test_old_records_are_pruned_but_never_the_latest(brain, monkeypatch, limit, value, kept):
    monkeypatch.setattr(retention, limit, value)
    for number in range(5):
        brain.add(f"Note {number}")
    assert [commit.paths for commit in brain.log().results] == [[f"Note {4 - age}.md"] for age in range(kept)]
    assert brain.undo().paths == ["Note 4.md"]


def test_a_damaged_record_hides_no_other(brain, vault):
    brain.add("Fig")
    brain.add("Date")
    min((vault / ".secondbrain/undo").iterdir()).write_bytes(b"\xff{")
    assert [commit.paths for commit in brain.log().results] == [["Date.md"]]
    assert brain.undo().paths == ["Date.md"]


def test_the_log_names_no_private_note_under_any_of_its_names(brain):
    brain.rename("Kiwi", "Lime")
    brain.update("Lime", tags=["private"])
    assert {path for commit in brain.log().results for path in commit.paths} == {"Shop/Salad.md"}
    assert brain.log(private=True).results[0].paths == ["Lime.md"]


@posix_only
@pytest.mark.parametrize("name", ["append", "rename", "rename by case", "move", "delete"])
def test_a_files_mode_outlasts_a_write_and_its_undo(brain, vault, name):
    (vault / "Kiwi.md").chmod(0o640)
    assert (vault / WRITES[name](brain).path).stat().st_mode & 0o777 == 0o640
    brain.undo()
    assert (vault / "Kiwi.md").stat().st_mode & 0o777 == 0o640
