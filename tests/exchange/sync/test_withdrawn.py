"""A note that turned private with no key comes back on a device where another program pulled it as a deletion."""

import pytest

from devices import files_at, git, settle
from exchange.ingest.documents import PICTURE
from exchange.sync.cases import first_by_default


@pytest.fixture
def withdrawn(a, b):
    a.write("Plan.md", "zebra ![[scan.png]]\n")
    a.write("scan.png", PICTURE)
    settle(a, b)
    a.update("Plan", add_tags="private")
    a.sync()


@pytest.mark.parametrize("has_sync_state", first_by_default(True, False))  # release 0.1.0 keeps none
def test_the_next_sync_brings_back_a_private_copy(withdrawn, b, remote, has_sync_state):
    b.git("pull", "-q")
    if not has_sync_state:
        (b.vault / ".secondbrain/synced").unlink()
    assert "a private copy again" in b.sync().warnings[0]
    assert (b.found("zebra"), b.search("zebra").results, b.files()["scan.png"]) == (["Plan.md"], [], PICTURE)
    (b.vault / "Plan.md").unlink()
    b.sync()
    assert (b.found("zebra"), files_at(remote)) == ([], {".gitignore"})


@pytest.mark.slow
def test_one_that_was_then_deleted_for_good_stays_away(withdrawn, a, b):
    a.delete("Plan", hard=True)
    a.sync()
    b.git("pull", "-q")
    b.sync()
    assert b.found("zebra") == []


@pytest.mark.slow
def test_a_new_clone_does_not_get_it(withdrawn, device, remote):
    c = device("c")
    git(c.vault, "clone", "-q", remote, ".")
    c.sync()
    assert c.found("zebra") == []
