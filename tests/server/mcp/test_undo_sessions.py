"""Two conversations in one host, each with a session of its own."""

import pytest

from support import tree


@pytest.mark.parametrize("revision", ["2025-11-25", "2026-07-28"])
def test_a_client_undoes_its_own_write_and_anothers_only_by_its_commit(connect, vault, revision):
    first, second = connect(revision), connect(revision)
    first.call("add", title="First", content="one")
    theirs = second.call("add", title="Second", content="two")
    assert first.call("undo")["paths"] == ["First.md"]
    assert first.refusal("undo")["code"] == "not_found"
    assert list(tree(vault)) == ["Second.md"]
    assert first.call("undo", commit=theirs["commit"])["paths"] == ["Second.md"]
