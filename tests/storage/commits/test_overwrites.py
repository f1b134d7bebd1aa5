"""A write that an editor saves an older text over is reported once, and can be put back."""

import pytest

from secondbrain import RefusedError
from secondbrain.core.config import Config
from secondbrain.storage.mounts import Mounts
from support import tree, write

OLD = "# Plan\n\nFirst line.\n\nSecond line.\n"


@pytest.fixture
def note(vault):
    return write(vault, "Plan.md", OLD)


def overwrite_warnings(result):
    return [warning for warning in result.warnings if "reapply" in warning]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_it_is_reported_once_and_merged_back_with_the_editors_change(brain, vault, newline):
    note = write(vault, "Plan.md", OLD.replace("\n", newline).encode())
    buffer = note.read_bytes()
    brain.append("Plan", "Call the plumber.")
    commit = brain.append("Plan", "Order tiles.").commit
    note.write_bytes(buffer.replace(b"First", b"Opening"))
    saved = tree(vault)
    (warning,) = overwrite_warnings(brain.search("plumber"))
    assert ("Plan.md" in warning, commit in warning, tree(vault)) == (True, True, saved)
    note.write_bytes(buffer.replace(b"First", b"Top"))
    assert overwrite_warnings(brain.search("plumber")) == []
    assert overwrite_warnings(brain.log()) == [warning]
    assert brain.reapply(commit).paths == ["Plan.md"]
    expected = f"{OLD.replace('First', 'Top')}\nCall the plumber.\n\nOrder tiles.\n"
    assert note.read_bytes() == expected.replace("\n", newline).encode()
    assert overwrite_warnings(brain.log()) == []
    with pytest.raises(RefusedError, match="no other program has overwritten"):
        brain.reapply(commit)


def test_a_hook_that_notices_first_leaves_the_warning_to_the_next_result(brain, vault, note):
    brain.append("Plan", "Call the plumber.")
    note.write_text(OLD)
    store = Mounts(Config(bundle=str(vault))).open("notes")
    store.read_quickly(list, shows=list)
    assert store.index_updater.updated == ["Plan.md"]
    assert len(overwrite_warnings(brain.show("Plan"))) == 1


def test_it_can_be_put_back_after_later_writes_and_without_the_index(brain, note):
    commit = brain.append("Plan", "Call the plumber.").commit
    note.write_text(OLD)
    assert len(overwrite_warnings(brain.append("Plan", "Order tiles."))) == 1
    note.write_text(f"{note.read_text()}Typed.\n")
    assert overwrite_warnings(brain.reindex()) == []
    brain.reindex(full=True)
    brain.reapply(commit)
    assert {"Call the plumber.", "Order tiles."} < set(note.read_text().splitlines())


def test_a_removal_that_was_overwritten_is_made_again(brain, note):
    commit = brain.update("Plan", content="# Plan\n\nSecond line.").commit
    note.write_text(f"{OLD}\nThird line.\n")
    brain.reapply(commit)
    assert note.read_text() == "# Plan\n\nSecond line.\n\nThird line.\n"


def test_a_clash_keeps_the_editors_line_and_parks_the_write(brain, note):
    commit = brain.update("Plan", content=OLD.replace("First line", "Agents wrote this")).commit
    note.write_text(OLD.replace("First", "My"))
    assert "Both versions are kept" in brain.reapply(commit).warnings[-1]
    assert "My line." in note.read_text()
    assert "+Agents wrote this." in brain.conflicts().results[0].diff


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: f"{text}\nMore.\n",
        lambda text: text.replace("the plumber on", "a plumber on"),
        lambda text: text.replace("Order tiles.\n", ""),
    ],
    ids=["added to", "reworded", "removed in part"],
)
def test_an_edit_by_someone_who_saw_the_write_gets_no_warning(brain, note, edit):
    brain.append("Plan", "Call the plumber on Monday.\nOrder tiles.")
    note.write_text(edit(note.read_text()))
    assert overwrite_warnings(brain.search("line")) + overwrite_warnings(brain.log()) == []


def test_in_our_own_note_a_removal_on_purpose_is_told_from_a_stale_save(brain, vault):
    head = "---\nsb_created: 2020-01-01T00:00:00Z\ngenerated: {by: someone, at: 2020-01-01T00:00:00Z}\n---\n"
    note = write(vault, "Plan.md", head + OLD)
    brain.append("Plan", "Call the plumber.")
    note.write_text(note.read_text().replace("\nCall the plumber.\n", ""))
    assert overwrite_warnings(brain.log()) == []
    note.write_text(head + OLD)
    assert len(overwrite_warnings(brain.log())) == 1


def test_a_private_note_is_not_named(brain, vault):
    note = write(vault, "Zebra.md", "#private\n")
    brain.append("Zebra", "Call the plumber.")
    note.write_text("#private\n")
    (warning,) = overwrite_warnings(brain.search("anything"))
    assert "zebra" not in warning.lower()
