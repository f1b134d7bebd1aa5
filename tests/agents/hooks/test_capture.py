"""The capture hook, as a host runs it."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from agents.history.samples import ATLAS, HOSTS, ClaudeCode, notes, repository, said
from agents.in_process import cli
from secondbrain import Brain
from support import ROOT


def run(event, env=None):
    done = subprocess.run(
        [sys.executable, ROOT / "hooks" / "capture_conversation.py"],
        input=json.dumps(event),
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        timeout=90,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    return repository(tmp_path / "clone")


@pytest.fixture
def talk(clone):
    return ClaudeCode(clone).turn("The staging ferry reboots on Thursdays.", "Noted.")


def test_a_stop_that_fires_twice_captures_once_and_forces_no_turn(talk):
    for active in (False, True):
        assert run(talk.event(stop_hook_active=active, last_assistant_message="Noted.")) == ""
    assert said() == ["The staging ferry reboots on Thursdays.", "Noted."]


@pytest.mark.parametrize("host", HOSTS)
def test_what_is_said_in_one_host_is_recalled_in_the_next_conversation(host, clone):
    talk = host(clone).turn("The staging ferry reboots on Thursdays.", "Noted.")
    cli("hook", "capture", "--host", host.host, stdin=json.dumps(talk.event()).encode())
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "When does the staging ferry reboot?"}
    event = prompt | {"session_id": "next", "cwd": str(clone)}
    assert "on Thursdays" in cli("hook", "recall", stdin=json.dumps(event).encode()).stdout


def test_hooks_that_run_at_once_capture_once(talk):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, [talk.event(), talk.event("SessionEnd")] * 2))
    assert len(said()) == 2


def test_capture_can_be_turned_off_by_a_variable_or_for_a_project(talk):
    run(talk.event(), env={"SECONDBRAIN_CAPTURE": "0"})
    Brain().config("capture", "off", project=ATLAS)
    run(talk.event())
    assert notes() == {}


@pytest.mark.parametrize("path", ["missing.jsonl", ".", None, 7, "a\0b"], ids=repr)
def test_without_a_transcript_nothing_is_saved_not_even_the_answer(path, talk):
    event = talk.event(transcript_path=path, last_assistant_message="You take tamoxifen.")
    done = cli("hook", "capture", stdin=json.dumps(event).encode())
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert notes() == {}
