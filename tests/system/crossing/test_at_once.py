"""Hooks, an MCP server, sync and snapshots on one Bundle at the same moment, each as real processes."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from agents.history.samples import ClaudeCode, repository
from devices import every_object, settle
from secondbrain import Brain
from support import ROOT, holds
from system.faults.checks import assert_index_equals_a_rebuilt_one, temporary_files

pytestmark = pytest.mark.slow
ROUNDS = 2 * int(os.environ.get("TEST_SEEDS", "1"))


def start(launcher, device, **streams):
    context = {"SECONDBRAIN_RECALL_TIMEOUT": "60", "SECONDBRAIN_LOCK_TIMEOUT": "120"}
    command = [sys.executable, ROOT / launcher]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=os.environ | device.env | context, **pipes, **streams)


def agent(device, others):
    """Write through one MCP server until the others have finished. Returns how many rounds were acknowledged."""
    with start("scripts/brain_mcp.py", device) as server:

        def call(name, **arguments):
            request = {"id": 1, "method": "tools/call", "params": {"name": f"brain_{name}", "arguments": arguments}}
            print(json.dumps({"jsonrpc": "2.0", **request}), file=server.stdin, flush=True)
            result = json.loads(server.stdout.readline())["result"]
            assert not result["isError"], result

        number = 0
        while wait(others, timeout=0.2).not_done:
            number += 1
            call("add", title=f"Fact {number}", content="zzsecret", tags=["private"])
            call("update", ref="Diary", append=f"agent {number}")
            call("update", ref=f"Name {number - 1}", title=f"Name {number}")  # which changes three files
    return number


def hooks(device, folder):
    talk = ClaudeCode(repository(folder))
    for number in range(ROUNDS):
        asked = {"hook_event_name": "UserPromptSubmit", "session_id": str(number), "prompt": "zzsecret lighthouse"}
        for launcher, event in (
            ("recall_memories.py", asked),
            ("capture_conversation.py", talk.turn(f"The ferry leaves at {number}.", "Noted.").event()),
        ):
            with start(f"hooks/{launcher}", device, stderr=subprocess.STDOUT) as hook:
                said = hook.communicate(json.dumps(event))[0]
            assert (hook.returncode, "zzsecret" in said, "Traceback" in said) == (0, False, False), said


def commands(device, *lines):
    for number in range(ROUNDS):
        for line in lines:
            done = device.cli(*(str(word).format(number) for word in line), env={"SECONDBRAIN_LOCK_TIMEOUT": "120"})
            assert done.returncode == 0, done.stderr


def assert_no_commit_is_half_there(brain):
    """Check that no commit is partly applied, and return the number of the agent's last rename."""
    titles = [hit.title for hit in brain.list(private=True, limit=10_000).results]
    [name] = [title for title in titles if title.startswith("Name")]
    assert [brain.show(ref).content for ref in ("Open link", "Sealed link")] == [f"[[{name}]]"] * 2
    renames = int(name.split()[1])
    lines, facts = brain.show("Diary").content.count("agent"), sum(title.startswith("Fact") for title in titles)
    assert renames <= lines <= facts <= renames + 1
    assert brain.stats().warnings == []
    return renames


def test_nothing_is_lost_every_snapshot_is_one_state_and_the_index_is_right(keyed, tmp_path, monkeypatch):
    a, b = keyed
    for title, content in {"Diary": "lighthouse\n", "Name 0": "Text.", "Open link": "[[Name 0]]"}.items():
        a.add(title, content)
    a.add("Sealed link", "[[Name 0]]", tags=["private"])
    settle(a, b)
    store = tmp_path / "snapshots"
    with ThreadPoolExecutor(4) as pool:
        others = [
            pool.submit(hooks, a, tmp_path / "clone"),
            pool.submit(commands, a, ["sync"]),
            pool.submit(commands, a, ["snapshot", "push", "--store", store]),
            pool.submit(commands, b, ["append", "Diary", "device {}"], ["sync"]),
        ]
        rounds = agent(a, others)
    for other in others:
        other.result()

    settle(a, b)
    assert a.files() == b.files()
    assert assert_no_commit_is_half_there(a) == rounds
    written = [f"agent {number + 1}" for number in range(rounds)] + [f"device {number}" for number in range(ROUNDS)]
    assert sorted(re.findall(r"\w+ \d+", a.show("Diary").content)) == sorted(written)
    assert len(a.history_search("ferry").results) == 1
    assert a.history_show(a.history_search("ferry").results[0].path).content.count("The ferry leaves") == ROUNDS
    assert temporary_files(a.vault, b.vault, store) == []
    assert b"zzsecret" not in every_object(a.remote)
    assert not holds(a.vault, "zzsecret")

    monkeypatch.setenv("SECONDBRAIN_HOME", str(a.home))
    assert_index_equals_a_rebuilt_one(a)
    snapshots = a.snapshot_list(store=store, limit=1000).results
    assert snapshots
    for number, snapshot in enumerate(snapshots):
        a.snapshot_pull(store=store, snapshot=snapshot.id, dest=tmp_path / f"restored{number}")
        with Brain(tmp_path / f"restored{number}") as restored:
            assert_no_commit_is_half_there(restored)
