"""A repeated write does not pass on to a namesake of the note that the first one changed."""

import time

import pytest

from secondbrain import NotFoundError
from support import tree, write

WRITES = {
    "rename": lambda brain: brain.rename("Todo", "Done"),
    "retitle": lambda brain: brain.update("Todo", title="Done"),
    "hard delete": lambda brain: brain.delete("Todo", hard=True),
}
NAMESAKES = {
    "by alias": ("---\nsb_id: one\n---\n", "Tasks.md", "---\naliases: [Todo]\n---\n"),
    "in a folder": ("By hand.", "Work/Todo.md", "At work."),
}


@pytest.mark.parametrize("change", WRITES.values(), ids=WRITES)
@pytest.mark.parametrize(("first", "path", "second"), NAMESAKES.values(), ids=NAMESAKES)
def test_a_retry_is_refused_and_names_the_path_that_works(brain, vault, change, first, path, second):
    write(vault, "Todo.md", first)
    write(vault, path, second)
    change(brain)
    before = tree(vault)
    with pytest.raises(NotFoundError, match=f"may be done already(.|\n)*{path}"):
        change(brain)
    assert tree(vault) == before
    assert brain.append(path, "More.").path == path


@pytest.fixture
def in_a_project(brain, tmp_path, monkeypatch):
    """Add a note `Todo` to the project that one is in, and another to no project."""
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    return brain.add("Todo", "Ours.", project="."), brain.add("Todo", "In general.")


def test_a_move_to_another_project_is_not_repeated(brain, in_a_project):
    assert brain.update("Todo", project="other").id == in_a_project[0].id
    with pytest.raises(NotFoundError, match="earlier write"):
        brain.update("Todo", project="other")


def test_a_restore_is_not_repeated(brain, in_a_project):
    for note in in_a_project:
        brain.delete(note.id)
    assert brain.restore("Todo").id == in_a_project[0].id
    with pytest.raises(NotFoundError, match="earlier write"):
        brain.restore("Todo")


def test_a_rename_does_not_go_on_to_an_earlier_version(brain):
    brain.add("Editor", "Vim.")
    brain.supersede("Editor", "Helix.")
    brain.rename("Editor", "Tools")
    with pytest.raises(NotFoundError, match="earlier write"):
        brain.rename("Editor", "Old tools")


def test_the_name_works_after_an_undo_in_another_project_and_a_day_later(brain, in_a_project, tmp_path, monkeypatch):
    ours, general = in_a_project
    brain.rename("Todo", "Done")
    brain.undo()
    assert brain.rename("Todo", "Done").id == ours.id
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(tmp_path)
        assert brain.append("Todo", "More.").id == general.id
    later = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert brain.append("Todo", "Again.").id == general.id
