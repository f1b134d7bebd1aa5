"""A hard delete takes the note's title and vectors, however the command that made it ends."""

import os

import pytest

from devices import Device, bare
from secondbrain import Brain
from secondbrain.core.errors import RemoteError
from secondbrain.storage.commits.coordinator import Coordinator
from system.faults.checks import before_first, files_holding


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
@pytest.mark.slow
def test_a_pulled_hard_delete_is_purged_though_the_push_fails(server, started, tmp_path):
    remote = bare(tmp_path / "remote.git")
    here, there = Device(tmp_path / "here", remote), Device(tmp_path / "there", remote)
    there.add("Zanzibar", "A secret trip.")
    there.sync()
    here.sync()
    here.embed()
    there.delete("Zanzibar", hard=True)
    there.sync()
    here.add("Garden", "The tomatoes need water.")
    hook = remote / "hooks" / "pre-receive"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    assert any(".vectors.db" in name for name in files_holding("Zanzibar", here.home))
    with pytest.raises(RemoteError):
        here.sync()
    assert files_holding("Zanzibar", here.home) == []


def test_the_next_call_purges_the_vectors_that_a_crash_left(embedded, vault, home, monkeypatch):
    def crash():
        raise KeyboardInterrupt

    before_first(monkeypatch, Coordinator, "_finish_purge", crash)
    with pytest.raises(KeyboardInterrupt):
        embedded.delete("Retainer", hard=True)
    assert files_holding("Retainer", home)
    with Brain(vault) as later:
        later.list()
    assert files_holding("Retainer", home) == []
