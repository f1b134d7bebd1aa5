"""A sync that is killed loses nothing, and the next one needs no help. Set TEST_SEEDS=10 for 100 kills."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest

from devices import kill_with_descendants, settle
from exchange.sync.cases import first_by_default
from secondbrain.exchange.sync.repository import Repository
from storage.okf.generated import seeds
from support import CLI


def start_sync(device):
    command = [sys.executable, CLI, "sync", device.remote]
    return subprocess.Popen(command, env=os.environ | device.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def each_line_is_there_once(device, lines):
    words = device.show("Log").content.split() + device.show("Diary").content.split()
    return sorted(words) == sorted(lines * 2) and device.conflicts(private=True).results == []


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.slow
def test_kills_at_random_moments(a, device):
    a.crypto_init()
    a.add("Log", "start")
    a.add("Diary", "start", tags="private")
    a.sync()
    lines, rng, span, kills = ["start"], random.Random(1), 0.3, 0
    for round_number in range(1000):
        if is_new := round_number % 5 == 0:  # a first sync sets things up, which must be safe to stop too
            b = device(f"b{round_number}")
            b.take_key_of(a)
        writers = {"a": a} if is_new else {"a": a, "b": b}
        for name, writer in writers.items():
            lines.append(f"{name}{round_number}")
            writer.append("Log", lines[-1])
            writer.append("Diary", lines[-1])
        b.add(f"Own {round_number}", "text")
        a.sync()
        with start_sync(b) as child:
            while child.poll() is None and not (b.vault / ".secondbrain/sync.running").exists():
                time.sleep(0.001)
            began = time.monotonic()
            try:
                child.wait(rng.uniform(0, span))
                span = time.monotonic() - began  # so that the kills spread over a whole sync, on any machine
            except subprocess.TimeoutExpired:
                if kills % 2:
                    kill_with_descendants(child.pid)
                child.kill()
                span *= 1.05
        kills += child.returncode == -signal.SIGKILL
        if not is_new:  # work goes on before the next sync
            lines.append(f"after{round_number}")
            b.append("Log", lines[-1])
            b.append("Diary", lines[-1])
        settle(b, a)
        assert a.files() == b.files()
        assert each_line_is_there_once(a, lines), round_number
        assert a.show(f"Own {round_number}").content == "text"
        assert b.git("status", "--porcelain") == b""
        if kills == len(seeds(10)):
            return
    pytest.fail("too few syncs were still running when their time came")


@pytest.mark.parametrize("calls_allowed", first_by_default(0, 1))
def test_edits_after_a_pull_or_push_that_git_never_recorded_win(a, b, monkeypatch, calls_allowed):
    a.write("Note.md", "one\n\ntwo\n")
    settle(a, b)
    a.replace("Note.md", "one", "pulled")
    a.sync()
    b.replace("Note.md", "two", "pushed")
    allowed, real = iter(range(calls_allowed)), Repository.move_head

    def failing(*arguments):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Repository, "move_head", failing)
        with pytest.raises(KeyboardInterrupt):
            b.sync()
    assert b.read("Note.md") == "pulled\n\npushed\n"
    b.write("Note.md", "newer\n\nnewest\n")
    assert b.sync().conflicts == 0
    a.sync()
    assert a.read("Note.md") == "newer\n\nnewest\n"


def test_lock_files_that_a_power_cut_left_are_cleared_but_not_another_programs(a):
    a.sync()
    a.write("Note.md", "text")
    for path, age in ((".secondbrain/sync.running", 60), (".git/index.lock", 50), (".git/refs/heads/main.lock", 50)):
        os.utime(a.write(path, ""), (time.time() - age,) * 2)
    assert a.sync().pushed == 1
    a.write(".git/index.lock", "")
    a.write("Note.md", "more")
    assert "index.lock" in a.run_command("sync").stderr
    (a.vault / ".git/index.lock").unlink()
    a.sync()
    assert a.git("status", "--porcelain") == b""


@pytest.mark.parametrize("left", ["objects/maintenance.lock", "packed-refs.new"])
@pytest.mark.slow
def test_git_can_still_pack_the_repository_after_a_kill(a, left):
    a.sync()
    a.write("Note.md", "text")
    for path, age in ((".secondbrain/sync.running", 60), (f".git/{left}", 50)):
        os.utime(a.write(path, ""), (time.time() - age,) * 2)
    a.sync()
    a.git("maintenance", "run", "--task=gc")
    assert b"refs/heads/main" in (a.vault / ".git/packed-refs").read_bytes()


@pytest.mark.slow
def test_devices_and_processes_may_sync_at_once(a, b):
    a.add("Log", "start")
    settle(a, b)
    a.append("Log", "alpha")
    b.append("Log", "beta")
    children = [start_sync(device) for device in (a, b, a, b)]
    a.append("Log", "gamma")
    assert [child.wait() for child in children] == [0] * 4
    settle(a, b)
    assert sorted(b.show("Log").content.split()) == ["alpha", "beta", "gamma", "start"]
