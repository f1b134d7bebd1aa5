"""The result that a write returns, and the lines that the coordinator writes to the debug log."""

import pytest

from secondbrain.core.config import Config
from secondbrain.core.lock import Lock
from secondbrain.storage.commits.applying import Applier
from secondbrain.storage.commits.plan import Change, Plan
from secondbrain.storage.mounts import Mounts
from support import write
from system.faults.checks import before_first


@pytest.mark.parametrize("changes", [[], [Change("Kiwi.md", None, b"fruit\n")]], ids=["idle", "committed"])
def test_a_write_returns_the_result_of_its_plan(vault, changes):
    store = Mounts(Config(bundle=str(vault))).open("notes")
    assert store.write("add", "human:sam", lambda: Plan(changes, result="report")).result == "report"


def test_the_debug_log_explains_slow_and_stale_reads_and_names_no_note(brain, vault, monkeypatch, capsys):
    def interrupt():
        raise KeyboardInterrupt

    monkeypatch.setenv("SECONDBRAIN_DEBUG", "1")
    write(vault, "Kiwi.md", "fruit\n")
    brain.list()
    before_first(monkeypatch, Applier, "settle", interrupt)
    with pytest.raises(KeyboardInterrupt):
        brain.append("Kiwi", "fruit")
    with Lock(str(vault / ".secondbrain/lock"), 0):
        brain.list()
    brain.list()
    log = capsys.readouterr().err
    assert "index rebuilt" in log
    assert "files indexed checked=1 updated=1 removed=0" in log
    assert "lock busy" in log
    assert "interrupted commit recovered files=1" in log
    assert not any(word in log for word in ("Kiwi", "fruit", str(vault)))
