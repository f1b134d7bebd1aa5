"""With no commit named, each writer undoes only its own last write."""

import json
import os
from unittest.mock import patch

import pytest

from devices import Device, bare
from secondbrain import Brain
from secondbrain.cli.main import run
from secondbrain.core.errors import NotFoundError, RefusedError
from support import cli_json, tree, write


@pytest.mark.parametrize("other", [{"actor": "process:other"}, {}])
def test_two_programs_each_walk_back_through_their_own_writes(brain, vault, other):
    with Brain(vault, **other) as second:
        for number in (1, 2):
            brain.add(f"First {number}")
            second.add(f"Second {number}")
        assert [brain.undo().paths, brain.undo().paths] == [["First 2.md"], ["First 1.md"]]
        with pytest.raises(NotFoundError, match="nothing to undo"):
            brain.undo()
        assert second.undo().paths == ["Second 2.md"]


def test_a_program_that_starts_again_undoes_what_it_wrote_unless_it_names_a_new_session(brain, vault):
    brain.add("Fig")
    brain.add("Date")
    with Brain(vault, session="new") as stranger, pytest.raises(NotFoundError):
        stranger.undo()
    with Brain(vault) as again:
        assert [again.undo().paths, again.undo().paths] == [["Date.md"], ["Fig.md"]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {"CLAUDECODE": "1"}),
        ({"SECONDBRAIN_ACTOR": "human:sam"}, {}),
        ({"CODEX_THREAD_ID": "a"}, {"CODEX_THREAD_ID": "b"}),
        ({"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "a"}, {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "b"}),
    ],
)
def test_two_shells_each_undo_their_own_write(vault, capfd, first, second):
    def run_in_shell(environment, *arguments):
        with patch.dict(os.environ, environment):
            run(["--json", "--bundle", str(vault), *arguments])
        return json.loads(capfd.readouterr().out)

    run_in_shell(first, "add", "First", "text")
    run_in_shell(second, "add", "Second", "text")
    assert run_in_shell(first, "undo")["paths"] == ["First.md"]
    assert run_in_shell(first, "undo")["error"]["code"] == "not_found"
    assert list(tree(vault)) == ["Second.md"]


def test_a_later_process_undoes_the_write_of_an_earlier_one(vault):
    cli_json("--bundle", vault, "add", "First", "text")
    assert cli_json("--bundle", vault, "undo")["paths"] == ["First.md"]


def test_every_result_names_its_commit_and_anyone_may_undo_that(brain, vault, tmp_path):
    write(tmp_path / "source", "Lime.md", "sour")
    results = [brain.add("Fig"), brain.append("Fig", "sweet"), brain.archive("Fig"), brain.import_(tmp_path / "source")]
    results.append(brain.undo())
    assert [result.commit for result in reversed(results)] == [commit.id for commit in brain.log().results]
    with Brain(vault, actor="human:sam") as person:
        assert person.undo(results[2].commit).action == "archive"
    assert brain.show("Fig").commit is None


def test_a_sync_is_undone_only_when_named(tmp_path):
    remote = bare(tmp_path / "remote.git")
    here, there = Device(tmp_path / "here", remote), Device(tmp_path / "there", remote)
    there.add("Theirs")
    there.sync()
    here.add("Mistake")
    here.sync()
    assert here.undo().paths == ["Mistake.md"]
    with pytest.raises(NotFoundError, match="A sync"):
        here.undo()
    pull = next(commit for commit in here.log().results if "Theirs.md" in commit.paths)
    assert "other devices" in here.undo(pull.id).warnings[0]


def test_undo_after_an_add_that_wrote_nothing_takes_nothing_and_says_so(brain, vault):
    brain.add("Fig", "sweet")
    earlier = brain.add("Date", "dry")
    assert brain.add("Fig", "sweet").commit is None
    with pytest.raises(RefusedError, match=f"changed nothing.*{earlier.commit}"):
        brain.undo()
    assert brain.undo(earlier.commit).paths == ["Date.md"]
    assert brain.undo().paths == ["Fig.md"]


def test_an_add_that_was_sent_twice_is_undone_as_one(brain):
    brain.add("Fig", "sweet")
    brain.add("Fig", "sweet")
    assert brain.undo().paths == ["Fig.md"]


def test_a_note_is_not_made_public_by_an_undo_that_may_have_meant_anothers_write(brain, vault):
    brain.add("Health", "Well.")
    marking = brain.update("Health", add_tags=["private"])
    with Brain(vault, actor="codex/1") as agent:
        agent.add("Junk")
    with pytest.raises(RefusedError, match=marking.commit):
        brain.undo()
    assert "no longer private" in " ".join(brain.undo(marking.commit).warnings)


def test_an_undo_meant_for_a_note_that_was_deleted_for_good_takes_no_earlier_write(brain, vault):
    brain.add("Fig")
    brain.add("Secret")
    with Brain(vault, actor="human:sam") as person:
        person.delete("Secret", hard=True)
    with pytest.raises(RefusedError, match="deleted for good"):
        brain.undo()
    assert list(tree(vault)) == ["Fig.md"]
