"""What is said while capture is off stays out once it is on again."""

import json
import os
import shutil
import time

import pytest

from agents.history.samples import ATLAS, HOSTS, ClaudeCode, Codex, repository, said
from secondbrain import StorageError
from secondbrain.agents.hooks.capture import record_skipped_turn
from secondbrain.agents.hooks.event import read_event
from secondbrain.core.config import Config
from support import write


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("hooks_ran", [False, True])
def test_only_what_was_said_meanwhile_is_left_out(host, hooks_ran, clone, home, memory):
    talk = host(clone).turn("before", "fine")
    memory.config("capture", "off")
    talk.turn("secret", "hush")
    host(clone, "other", talk.seconds).turn("all secret", "hush")
    if hooks_ran:
        talk.capture()
    memory.config("capture", "on")
    talk.capture().turn("after", "good").capture()
    memory.history_index()
    assert said() == ["before", "fine", "after", "good"]
    shutil.rmtree(home / ".secondbrain/history")
    memory.history_index()
    assert said() == ["before", "fine", "after", "good"]


@pytest.mark.parametrize("rule", ["one is off", "all but one are off"])
def test_a_project_s_own_setting_holds_for_it_alone(rule, clone, memory, tmp_path):
    other = repository(tmp_path / "other", "https://example.com/other")
    if rule == "one is off":
        memory.config("capture", "off", project=ATLAS)
    else:
        memory.config("capture", "on", project="example.com/other")
        memory.config("capture", "off")
    Codex(clone).turn("secret", "hush")
    Codex(other, "talk-2").turn("kept", "too")
    memory.config("capture", unset=True, project=ATLAS if rule == "one is off" else None)
    memory.history_index()
    assert said() == ["kept", "too"]


def test_a_turn_in_which_capture_is_turned_on_is_left_out_whole(clone, memory):
    memory.config("capture", "off")
    talk = ClaudeCode(clone)
    talk.user("secret, and turn it on")
    memory.config("capture", "on")
    talk.agent("hush")
    talk.capture()
    assert said() == []


def test_a_transcript_from_elsewhere_is_judged_by_its_times(clone, home, memory, tmp_path):
    now = int(time.time())
    for value, at in (("off", now - 2000), ("on", now - 1000)):
        os.utime(write(home, ".secondbrain/config.json", json.dumps({"capture": value})), (at, at))
        ClaudeCode(clone, value).capture("SessionEnd")
    talk = Codex(clone)
    for talk.seconds, prompt in ((now - 2500, "before"), (now - 1500, "secret"), (now - 500, "after")):
        talk.turn(prompt, "yes")
    memory.history_index(shutil.move(talk.path, tmp_path))
    assert [text for text in said() if text != "yes"] == ["before", "after"]


@pytest.mark.parametrize("host", HOSTS)
def test_a_variable_keeps_its_run_out(host, clone, memory, monkeypatch):
    talk = host(clone).turn("before", "fine").capture()
    monkeypatch.setenv("SECONDBRAIN_CAPTURE", "0")
    talk.turn("secret", "hush").capture()
    monkeypatch.delenv("SECONDBRAIN_CAPTURE")
    talk.turn("after", "good")
    memory.history_index()
    assert said() == ["before", "fine", "after", "good"]


def test_a_turn_that_ends_with_no_hook_is_known_by_its_prompt(clone, memory):
    talk = ClaudeCode(clone).turn("before", "fine")
    record_skipped_turn(Config(), read_event(json.dumps(talk.event("UserPromptSubmit")).encode(), talk.host))
    talk.user("secret")
    talk.record("user", "[Request interrupted by user]")
    talk.turn("after", "good")
    memory.history_index()
    assert said() == ["before", "fine", "after", "good"]


def test_a_variable_that_turns_it_on_saves_only_its_own_turns(clone, memory, monkeypatch):
    memory.config("capture", "off")
    talk = Codex(clone).turn("secret", "hush")
    monkeypatch.setenv("SECONDBRAIN_CAPTURE", "1")
    talk.turn("wanted", "yes").capture()
    assert said() == ["wanted", "yes"]


def test_taking_a_host_s_hooks_away_turns_it_off_until_they_are_back(clone, memory):
    memory.install(host="claude-code", hooks=True)
    talk = ClaudeCode(clone).turn("before", "fine")
    memory.uninstall(host="claude-code", hooks_only=True)
    talk.turn("secret", "hush")
    Codex(clone, "talk-2").turn("kept", "too")
    memory.history_index()
    memory.install(host="claude-code", hooks=True)
    talk.turn("after", "good")
    memory.history_index()
    assert said() == ["before", "fine", "after", "good", "kept", "too"]


def test_a_damaged_ledger_stops_the_saving_but_not_the_switch(clone, home, memory):
    state = write(home, ".secondbrain/ledger/ledger.db", b"no database" * 100)
    Codex(clone).turn("one", "two")
    assert memory.config("capture", "off")["capture"] is False
    with pytest.raises(StorageError, match=state.name):
        memory.history_index()
