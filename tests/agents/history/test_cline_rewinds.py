"""Cline rewinds by starting a new session, and leaves the old one on the disk."""

import json

import pytest

from agents.history.samples import Cline, said
from support import write


class Session(Cline):
    def begin(self):
        self.messages = []
        self.started_at = self.tick()[1]
        self.describe(checkpoint={"history": [{"ref": "fbcb5a4", "createdAt": self.seconds * 1000, "runCount": 1}]})

    def describe(self, **metadata):
        self.metadata = metadata
        manifest = {"cwd": str(self.folder), "started_at": self.started_at, "metadata": metadata}
        write(self.path.parent, f"{self.conversation}.json", json.dumps(manifest))

    def copy(self, name, turns, **metadata):
        """Start a session with the first turns of this one."""
        new = Session(self.folder, name, self.seconds + 100)
        new.messages = self.messages[: 3 * turns]
        new.describe(**{"checkpoint": self.metadata["checkpoint"]} | metadata)
        return new


@pytest.fixture
def old(clone):
    return Session(clone).turn("one", "1").turn("Use Redis.", "2").turn("And?", "3")


def prompts():
    return sorted(said()[::2])


@pytest.mark.parametrize("has_hooks", [False, True])
@pytest.mark.parametrize(
    ("turns", "metadata"),
    [(0, {}), (1, {}), (1, {"checkpoint": {}}), (1, {"fork": {"forkedFromSessionId": "talk-1", "beforeRunCount": 2}})],
    ids=["to the start", "restore", "edit outside git", "edit as a fork"],
)
def test_the_abandoned_turns_go_and_stay_gone(turns, metadata, has_hooks, old, memory):
    kept = ["Use SQLite.", "one"][: turns + 1]
    if has_hooks:
        old.capture()
    new = old.copy("new", turns, **metadata).turn("Use SQLite.", "4")
    if has_hooks:
        new.capture()
        assert prompts() == kept
        old.capture("SessionShutdown")
    for _ in range(2):
        memory.history_index()
        assert prompts() == kept


def test_a_rewind_reaches_through_the_sessions_that_only_carried_on(old):
    second = old.capture().copy("second", 3).turn("More Redis.", "4").capture()
    third = second.copy("third", 1).turn("Use MySQL.", "5").capture()
    third.copy("fourth", 1).turn("Use SQLite.", "6").capture()
    assert prompts() == ["Use SQLite.", "one"]


def test_going_back_to_the_old_session_brings_its_turns_back(old, memory):
    new = old.capture().copy("new", 1).turn("Use SQLite.", "4").capture()
    memory.history_index()
    old.seconds = new.seconds
    old.turn("Redis after all.", "5").capture()
    assert prompts() == ["And?", "Redis after all.", "Use Redis.", "Use SQLite.", "one"]


def test_a_fork_takes_nothing_back_and_keeps_what_it_copied(old, memory):
    fork = {"forkedFromSessionId": "talk-1"}
    first = old.capture().copy("first", 3, fork=fork).turn("first", "4").capture()
    old.seconds = first.seconds
    second = old.copy("second", 3, fork=fork).turn("second", "5").capture()
    old.seconds = second.seconds
    old.copy("rewound", 1).turn("third", "6").capture()
    memory.history_index()
    assert prompts() == ["And?", "Use Redis.", "first", "one", "second", "third"]


def test_a_new_session_at_the_same_commit_takes_nothing_back(old, clone, memory):
    Session(clone, "other", old.seconds + 100).turn("other", "4")
    memory.history_index()
    assert prompts() == ["And?", "Use Redis.", "one", "other"]
