"""After a hard delete, the note's text is in no file of the Bundle or the home."""

import pytest

from secondbrain import Brain
from secondbrain.core.errors import RefusedError
from secondbrain.storage.commits import retention
from support import tree, write
from system.faults.checks import files_holding, posix_only, run_python

MARKER = "zq7marker"


@pytest.fixture(params=["ours", "foreign"])
def secret(request, brain, vault):
    for number in range(30):
        write(vault, f"Other {number}.md", f"filler{number} " * 200)
    if request.param == "ours":
        brain.add("Secret", f"{MARKER} " * 2000)
    else:
        write(vault, "Secret.md", "---\ntitle: Secret\n---\n" + f"{MARKER} " * 2000)
    brain.append("Secret", "more")


def test_no_version_stays_under_any_earlier_name(secret, brain, vault, home):
    brain.rename("Secret", "Second")
    brain.update("Second", collection="Deep")
    brain.delete("Second")
    brain.restore("Second")
    brain.update("Second", content="harmless now")
    brain.add("Kept")
    brain.delete("Second")
    assert files_holding(MARKER, vault)
    brain.delete("Second", hard=True)
    assert files_holding(MARKER, vault, home) == []
    with pytest.raises(RefusedError, match="cannot be undone"):
        brain.undo()
    assert brain.undo(brain.log().results[1].id).paths == ["Kept.md"]


def test_no_version_stays_after_a_rename_by_hand(secret, brain, vault, home):
    (vault / "Secret.md").rename(vault / "Moved.md")
    brain.delete("Moved.md", hard=True)
    assert files_holding(MARKER, vault, home) == []


def test_no_version_stays_when_the_record_of_a_rename_held_an_earlier_hard_delete(secret, brain, vault, home):
    write(vault, "Referrer.md", "[[Secret]] yk3other")
    brain.rename("Secret", "Second")
    brain.delete("Referrer", hard=True)
    assert files_holding("yk3other", vault, home) == []
    brain.delete("Second", hard=True)
    assert files_holding(MARKER, vault, home) == []


def test_no_version_stays_in_the_record_of_another_notes_rename(secret, brain, vault, home):
    brain.append("Secret", "[[Other 1]]")
    brain.rename("Other 1", "Renamed")
    brain.delete("Secret", hard=True)
    assert files_holding(MARKER, vault, home) == []
    brain.undo(brain.log().results[1].id)
    assert (vault / "Other 1.md").exists()
    assert files_holding(MARKER, vault, home) == []


def test_a_second_index_is_scrubbed_at_its_next_use_however_late(secret, brain, vault, home, monkeypatch):
    monkeypatch.setattr(retention, "KEPT_COMMITS", 2)
    with Brain(vault, home / "second.db") as second:
        second.reindex()
        brain.delete("Secret", hard=True)
        for number in range(3):
            brain.add(f"Later {number}")
        assert second.search(MARKER).results == []
        assert files_holding(MARKER, vault, home) == []


@posix_only
def test_an_index_left_half_built_is_scrubbed_too(brain, vault, home):
    for name in "ABC":
        write(vault, f"{name}.md", MARKER if name == "A" else "other")
    indexer = """
from secondbrain.storage.index import refresh
refresh._BATCH_FILES = 1
Brain(*sys.argv[1:], progress=lambda done, total: done == 3 and os._exit(9)).reindex()
"""
    run_python(indexer, vault, home / "second.db", status=9)
    brain.delete("A", hard=True)
    with Brain(vault, home / "second.db") as second:
        second.list()
        assert files_holding(MARKER, vault, home) == []


def test_another_index_in_the_home_is_scrubbed_at_once(secret, brain, vault, home):
    with Brain(vault, home / "named.db") as named:
        named.delete("Secret", hard=True)
    assert files_holding(MARKER, vault, home) == []


def test_parked_versions_and_copies_in_the_trash_go_too(brain, vault, home):
    data = (vault / brain.add("Secret", MARKER).path).read_bytes()
    for path in ("Old name.0123abcd.conflict.md", ".trash/Secret.md", ".secondbrain/journal.0123abcd.unusable"):
        write(vault, path, data)
    write(vault, "Secret.4567abcd.conflict.md", MARKER)
    write(vault, ".trash/.2/Secret.md", "another note that once had this name")
    brain.delete("Secret.md", hard=True)
    assert files_holding(MARKER, vault, home) == []
    assert list(tree(vault)) == [".trash/.2/Secret.md"]
