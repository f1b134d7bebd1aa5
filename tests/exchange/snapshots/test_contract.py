"""The contract of every backend. Each test runs on a folder, and with --full on rclone (S3) and PostgreSQL."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from exchange.snapshots.stores import flipped
from secondbrain import Brain, InvalidError, NotFoundError
from secondbrain.exchange.snapshots import push
from support import ROOT, cli, tree, write

LARGE = 9 * 2**20  # three of PostgreSQL's chunks

# Dies, with any rclone that it has started, once part of the archive is sent or just before the manifest is.
DOOMED = """
import json, os, signal, sys
from secondbrain import Brain
from secondbrain.exchange.snapshots import push

def die(*_):
    os.killpg(0, signal.SIGKILL)

def doomed(target, real=push.create_backend):
    backend = real(target)
    def put(name, file, advance, put=backend.put):
        if sys.argv[3] == "in the archive":
            os.environ["RCLONE_BWLIMIT"] = "1M"
            put(name, file, lambda size: size and die())
        if name.startswith("manifests/"):
            die()
        put(name, file, advance)
    backend.put = put
    return backend

push.create_backend = doomed
Brain(sys.argv[1]).snapshot_push(**json.loads(sys.argv[2]))
"""


def noise(size):
    return random.Random(size).randbytes(size)


def ids(brain, store):
    return [snapshot.id for snapshot in brain.snapshot_list(**store.place).results]


def test_a_lost_brain_comes_back_byte_for_byte_and_answers_the_same(store, brain, vault, home, tmp_path):
    pytest.importorskip("cryptography", reason="needs cryptography")
    key = brain.crypto_init().key_file
    brain.add("Atlas storage", "The quince harvest is in Markdown.", collection="Work")
    brain.add("Diary of Zebedee", "I hate quince.", tags="private")
    brain.delete(brain.add("Old", "quince").path)
    os.utime(write(vault, f"Привет/{'long ' * 30}.md", b"\xef\xbb\xbfquince\r\n"), (10**9, 10**9))
    write(vault, "files/scan.pdf", noise(LARGE))
    write(vault, "files/empty", b"")
    (vault / "Inbox").mkdir()
    before, answers = tree(vault), brain.search("quince", private=True)
    assert len(answers.results) == 3
    pushed = brain.snapshot_push(**store.place)
    assert not [name for name in store.blobs() if b"Zebedee" in store.read(name)]

    brain.close()
    saved_key = shutil.move(key, tmp_path)
    for folder in (vault, home / ".secondbrain"):
        shutil.rmtree(folder)
    done = cli("snapshot", "pull", "--bundle", vault, "--json", *store.flags)
    pulled = json.loads(done.stdout)
    assert (done.returncode, pulled["id"], pulled["files"]) == (0, pushed.id, len(before))
    assert "cannot read 1 of the encrypted notes" in pulled["warnings"][0]
    assert tree(vault, state=True) == before
    assert (vault / "Inbox").is_dir()
    (home / ".secondbrain").mkdir()
    shutil.move(saved_key, key)
    assert brain.search("quince", private=True) == answers


def test_a_state_that_the_store_has_costs_one_pointer_and_becomes_the_latest(store, brain, vault, dest):
    assert ids(brain, store) == []
    with pytest.raises(NotFoundError, match="There is no snapshot in"):
        brain.snapshot_pull(dest=dest, **store.place)
    write(vault, "A.md", "first")
    first = brain.snapshot_push(**store.place)
    added = write(vault, "B.md", "second")
    second = brain.snapshot_push()
    added.unlink()
    blobs = store.blobs()
    again = brain.snapshot_push()
    assert (again.id, again.uploaded, second.uploaded) == (first.id, False, True)
    assert [name.partition("/")[0] for name in store.blobs().keys() - blobs] == ["pointers"]
    assert ids(brain, store) == [first.id, second.id]
    assert brain.snapshot_verify().id == first.id
    brain.snapshot_pull(dest=dest, snapshot=second.id[:8])
    assert tree(dest) == {"A.md": b"first", "B.md": b"second"}


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.slow
def test_a_push_that_is_killed_is_invisible_and_the_next_clears_up(store, brain, vault, home):
    write(vault, "A.md", "first")
    first = brain.snapshot_push(**store.place)
    write(vault, "scan.pdf", noise(LARGE))
    for moment in ("in the archive", "before the manifest"):
        command = [sys.executable, "-c", DOOMED, vault, json.dumps(store.place), moment]
        status = subprocess.call(
            command, env=os.environ | {"PYTHONPATH": str(ROOT / "scripts")}, start_new_session=True
        )
        assert status == -signal.SIGKILL
        assert ids(brain, store) == [first.id]
        assert len(list(home.glob(".secondbrain/*scratch*"))) == 1
    assert brain.snapshot_verify().id == first.id
    assert brain.snapshot_push().id == brain.snapshot_verify().id != first.id
    assert list(home.glob(".secondbrain/*scratch*")) == []


@pytest.mark.parametrize("texts", [("same", "same"), ("one", "another")], ids=["alike", "different"])
def test_two_pushes_at_once_to_a_new_store_both_stand(store, brain, tmp_path, monkeypatch, texts):
    together, real = Barrier(2, timeout=60), push.create_backend

    def in_step(target):
        backend = real(target)
        put = backend.put

        def put_together(*arguments):
            together.wait()
            put(*arguments)

        backend.put = put_together
        return backend

    def push_from(device):
        write(tmp_path / f"device{device}", "A.md", texts[device] * 100_000)
        return Brain(tmp_path / f"device{device}").snapshot_push(**store.place).id

    monkeypatch.setattr(push, "create_backend", in_step)
    with ThreadPoolExecutor(2) as pool:
        pushed = set(pool.map(push_from, range(2)))
    assert len(pushed) == len(set(texts))
    assert set(ids(brain, store)) == pushed
    assert {brain.snapshot_verify(snapshot=one, **store.place).id for one in pushed} == pushed


def test_damage_is_named_restores_nothing_spares_earlier_snapshots_and_can_be_mended(store, brain, vault, dest):
    write(vault, "A.md", "first")
    first = brain.snapshot_push(**store.place)
    write(vault, "Z.md", "second" * 1000)
    second = brain.snapshot_push()
    archive, manifest = f"archives/{second.id}.tar", f"manifests/{second.id}.jsonl"
    sound = {name: store.read(name) for name in (archive, manifest)}
    write(dest, "Mine.md", "mine")
    for name, data, cause in (
        (archive, flipped(sound[archive], 3000), "Z.md does not match its hash"),
        (archive, sound[archive][:3000], "its archive has 3,000 bytes"),
        (archive, None, "tar is missing"),
        (manifest, None, "jsonl is missing"),
        (manifest, flipped(sound[manifest], 70), "tar is missing"),
        (archive, sound[archive], "its manifest does not match its id"),
    ):
        if data is None:
            store.remove(name)
        else:
            store.write(name, data)
        with pytest.raises(InvalidError, match=f"{second.id[:12]} .* is damaged: .*{cause}"):
            brain.snapshot_pull(dest=dest, force=True)
        assert (os.listdir(dest.parent), tree(dest)) == ([dest.name], {"Mine.md": b"mine"})
    assert brain.snapshot_verify(snapshot=first.id).files == 1
    brain.snapshot_push(force=True)
    assert brain.snapshot_verify().files == 2
