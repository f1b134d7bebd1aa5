"""Several Bundles in one store."""

import pytest

from secondbrain import AmbiguousError, Brain, NotFoundError
from support import tree, write

CHAT = "2026-05/2026-05-28 codex c1a58626339b-1.md"


def push(folder, path, store):
    write(folder, path, "text")
    with Brain(folder) as brain:
        return brain.snapshot_push(**store.place)


def pull(store, **options):
    with Brain() as brain:
        return set(tree(brain.snapshot_pull(**store.place, **options).dest))


def remove_labels(folder):
    """Leave the pointers as release 0.1.0 wrote them."""
    for pointer in (folder / "pointers").iterdir():
        pointer.rename(pointer.with_name(pointer.name.rpartition("-")[0]))


@pytest.fixture
def move_to_new_machine(tmp_path, monkeypatch):
    def move():
        for name in ("HOME", "USERPROFILE"):
            monkeypatch.setenv(name, str(tmp_path / "new"))
        return tmp_path / "new"

    return move


@pytest.mark.parametrize("is_labelled", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_notes_and_history_each_come_back_on_a_new_machine(
    home, vault, local, tmp_path, move_to_new_machine, is_labelled, order
):
    for folder, path in [(vault, "A.md"), (home / ".secondbrain/history", CHAT)][::order]:
        push(folder, path, local)
    if not is_labelled:
        remove_labels(tmp_path / "store")
    new_home = move_to_new_machine()
    assert pull(local) == {"A.md"}
    assert pull(local, dest=new_home / ".secondbrain/history") == {CHAT}


def test_the_history_is_never_restored_as_the_notes(home, local):
    push(home / ".secondbrain/history", CHAT, local)
    with pytest.raises(NotFoundError, match="only of the work history"):
        pull(local)


def test_two_bundles_of_one_name_each_have_their_latest(tmp_path, local):
    folders = [tmp_path / "work/notes", tmp_path / "play/notes"]
    pushed = [push(folder, f"{folder.parent.name}.md", local) for folder in folders]
    for folder, snapshot in zip(folders, pushed, strict=True):
        with Brain(folder) as brain:
            assert brain.snapshot_verify().id == snapshot.id
            assert [one.bundle for one in brain.snapshot_list().results] == ["notes", "notes"]


def test_a_new_machine_goes_by_the_folders_name_or_asks(tmp_path, local, move_to_new_machine):
    team = push(tmp_path / "Team", "Plan.md", local)
    push(tmp_path / "Mine", "Diary.md", local)
    new_home = move_to_new_machine()
    with pytest.raises(AmbiguousError, match=team.id[:12]):
        pull(local)
    assert pull(local, dest=new_home / "Team") == {"Plan.md"}


def test_a_bundle_last_pushed_without_a_label_keeps_its_snapshot(tmp_path, local):
    old = push(tmp_path / "Mine", "Diary.md", local)
    remove_labels(tmp_path / "store")
    push(tmp_path / "Team", "Plan.md", local)
    with Brain(tmp_path / "Mine") as brain:
        assert brain.snapshot_verify().id == old.id
