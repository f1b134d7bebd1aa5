"""Kill real processes at random moments, and check that nothing is lost. See docs/development/testing.md."""

import argparse
import itertools
import multiprocessing
import os
import random
import shutil
import sys
import tempfile
import traceback
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from campaign import aiming
from campaign.kill_model import SECRET, SHARED, WRITES, Model, assert_one_of, lines_on
from devices import Device, bare, every_object, git
from secondbrain.storage.bundle.key_file import Keys
from support import holds
from system.faults.checks import assert_index_equals_a_rebuilt_one

KINDS = (*WRITES, "import", "sync", "rotate")
ROUND = (*WRITES, *WRITES, *["import"] * 2, *["sync"] * 7, *["rotate"] * 2)  # the kills that one world suffers
COLUMNS = ("kills", "too late", "absent", "whole", "staged files", "journal", "git killed", "git lock", "half rotated")
_TRIES = 50
_STEPS = dict.fromkeys(KINDS, 20)  # how many each command takes, as learned from those that end
_LOCKS = ("index", "config", "HEAD", "packed-refs", "refs/remotes/origin/main", "objects/maintenance")


class World:
    """Two devices and a remote, and the model of each."""

    def __init__(self, folder, rng):
        self.folder, self.rng, self.tally = folder, rng, defaultdict(Counter)
        folder.mkdir()
        self.remote, self.remote_lines = bare(folder / "remote.git"), Counter()
        self.a, self.b = Device(folder / "a", self.remote), Device(folder / "b", self.remote)
        self.models = {self.a: Model("a", rng), self.b: Model("b", rng)}
        self.story = []
        self.run(self.a, "init", ["crypto", "init"])
        self.b.take_key_of(self.a)
        for title in SHARED:
            self.complete(self.a, "add", self.models[self.a].add(title, linked=False))
        for device in (self.a, self.b) * 3:
            self.write(device, "add")

    def other(self, device):
        return self.b if device is self.a else self.a

    def run(self, device, kind, arguments, *, aimed=False):
        """Returns whether it was killed. If not, it must have succeeded."""
        step = 1 + int(self.rng.random() * _STEPS[kind]) if aimed else None
        delay = 10 ** self.rng.uniform(-4.5, -2 if kind == "sync" else -2.7) if aimed else 0
        # Git holds a lock so briefly that few kills would meet one by chance.
        locks = [f"{device.vault}/.git/{name}.lock" for name in _LOCKS if aimed and kind == "sync"]
        awaited = locks if self.rng.random() < 0.3 else []
        ended = aiming.run(["--json", *arguments], device.env, self.folder / "output", step, delay, awaited)
        self.story.append(f"{device.home.parent.name}: {arguments}, aimed at step {step}: {ended}")
        if not ended.was_killed:
            assert ended.status == 0, (self.folder / "output").read_text()
            if kind in _STEPS:
                _STEPS[kind] = max(ended.steps, (ended.steps + _STEPS[kind]) // 2)
            self.tally[kind]["too late"] += step is not None
            return False
        state = [path.name for path in device.vault.glob(".secondbrain/*")]
        self.tally[kind] += {
            "kills": 1,
            "journal": "journal" in state,
            "staged files": "journal" not in state and any(name.startswith("staged-") for name in state),
            "git killed": bool(ended.gits),
            "git lock": kind == "sync" and any(device.vault.glob(".git/**/*.lock")),
        }
        assert not holds(device.vault, SECRET), "private text lies in the clear"
        return True

    def recover(self, device, kind, before, after):
        """Run the next command, a read or a write. Returns whether the one that was killed has taken effect."""
        model, extra = self.models[device], None
        if self.rng.random() < 0.5:
            self.run(device, "list", ["list"])
        else:
            extra = model.add(linked=False)
            self.run(device, "add", extra.arguments)
        added = extra.after - model.lines if extra else Counter()
        found = lines_on(device)
        assert_one_of(found, before + added, after + added)
        is_whole = found == after + added
        if before != after:
            self.tally[kind]["whole" if is_whole else "absent"] += 1
        assert not list(device.vault.glob(".secondbrain/journal*")), "the journal is still there"
        return is_whole, added

    def complete(self, device, kind, planned):
        self.run(device, kind, planned.arguments)
        self.models[device].did(kind, planned)
        assert_one_of(lines_on(device), planned.after)

    def write(self, device, kind, *, aimed=False):
        model = self.models[device]
        if not model.can(kind):
            self.write(device, "add")
        planned = getattr(model, kind)()
        if not self.run(device, kind, planned.arguments, aimed=aimed):
            model.did(kind, planned)
            assert_one_of(lines_on(device), model.lines)
            return False
        is_whole, added = self.recover(device, kind, model.lines, planned.after)
        if is_whole:
            model.did(kind, planned)
        model.gained(added)
        return True

    def importing(self, device):
        model = self.models[device]
        planned = model.importing(self.folder)
        added = Counter()
        if killed := self.run(device, "import", planned.arguments, aimed=True):
            _, added = self.recover(device, "import", model.lines, planned.after)
            self.run(device, "import again", planned.arguments)
        model.lines, model.undoable = planned.after + added, []
        assert_one_of(lines_on(device), model.lines)
        return killed

    def rotate(self, device):
        model, keys = self.models[device], Keys(str(device.key))
        old = list(keys.by_id())
        if killed := self.run(device, "rotate", ["crypto", "rotate"], aimed=True):
            model.gained(self.recover(device, "rotate", model.lines, model.lines)[1])
            with device.brain:
                is_half = bool(device.crypto_status().on_retired_keys)
            self.tally["rotate"]["half rotated" if is_half else "absent" if list(keys.by_id()) == old else "whole"] += 1
            self.run(device, "seal", ["crypto", "seal"])
        with device.brain:
            assert not device.crypto_status().on_retired_keys
        assert list(keys.by_id())[-len(old) :] == old, "a key is lost"
        assert_one_of(lines_on(device), model.lines)
        model.undoable = []
        self.other(device).take_key_of(device)
        return killed

    def sync(self, device, *, aimed=False):
        model = self.models[device]
        merged = model.merged_with(self.remote_lines)
        if not (killed := self.run(device, "sync", ["sync", self.remote], aimed=aimed)):
            model.lines = model.synced = self.remote_lines = merged
            assert_one_of(lines_on(device), merged)
        else:
            has_pulled, added = self.recover(device, "sync", model.lines, merged)
            if has_pulled:
                model.lines, model.synced = merged, self.remote_lines
            model.gained(added)
        model.undoable = []
        return killed

    def kill_syncs(self, device, most):
        """One after another, with work in between. The last sync ends, as the model must know what the remote has."""
        for writer in (self.other(device), device) * 2:
            self.write(writer, self.rng.choice(("append", self.rng.choice(WRITES))))
        if self.remote_lines or self.rng.random() < 0.5:  # or else the kill meets an empty remote
            self.sync(self.other(device))
        for kills in range(most):
            if not self.sync(device, aimed=True):
                return kills
            self.write(device, self.rng.choice(("append", self.rng.choice(WRITES))))
        self.sync(device)
        return most

    def kill(self, kind, most):
        """Returns how many kills hit, from one to `most`."""
        for _ in range(_TRIES):
            device = self.rng.choice((self.a, self.b))
            if kind == "sync":
                hits = self.kill_syncs(device, min(most, self.rng.randint(1, 3)))
            elif kind in WRITES:
                hits = self.write(device, kind, aimed=True)
            else:
                hits = self.rotate(device) if kind == "rotate" else self.importing(device)
            if hits:
                self.check_index(device)
                return hits
        raise AssertionError(f"{_TRIES} times, {kind} had ended before its kill")

    def check_index(self, device):
        with device.brain:
            assert sorted(hit.title for hit in device.list(private=True, limit=1000).results) == (
                self.models[device].titles()
            )

    def settle(self):
        for device in (self.a, self.b, self.a):
            self.sync(device)
        assert self.a.files() == self.b.files()
        for device in (self.a, self.b):
            self.check_index(device)
            with device.brain, mock.patch.dict(os.environ, device.env):
                assert_index_equals_a_rebuilt_one(device.brain)
            assert device.git("status", "--porcelain") == b""
            assert not holds(device.vault, SECRET), "private text lies in the clear"
            litter = [*device.vault.glob(".secondbrain/staged-*"), *device.vault.glob(".git/**/*.lock")]
            assert not litter, litter
        for repository in (self.a.vault, self.b.vault, self.remote):
            assert SECRET.encode() not in every_object(repository), "git holds private text"
            git(repository, "fsck", "--no-dangling")

    def suffer(self, count):
        wanted = self.rng.sample(ROUND, len(ROUND))[:count]
        while wanted:
            kind = wanted[0]
            for _ in range(self.kill(kind, wanted.count(kind))):
                wanted.remove(kind)
        self.settle()


def report(tally):
    rows = {kind: tally[kind] for kind in KINDS} | {"all": sum((tally[kind] for kind in KINDS), Counter())}
    print(f"| command | {' | '.join(COLUMNS)} |\n{'|---' * (len(COLUMNS) + 1)}|")
    for kind, row in rows.items():
        print(f"| {kind} | {' | '.join(str(row[column] or '') for column in COLUMNS)} |")


def play(folder, seed, count):
    """One world's kills. Returns their tally, and what went wrong, if anything."""
    world = World(folder / str(seed), random.Random(seed))
    try:
        world.suffer(count)
    except Exception:
        return world.tally, "\n".join([*world.story[-8:], traceback.format_exc(), f"See {world.folder}"])
    shutil.rmtree(world.folder)
    return world.tally, None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="kills that must hit a live process")
    parser.add_argument("--seed", type=int, default=1, help="of the first world; each later one takes the next")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="worlds at a time")
    options = parser.parse_args()
    folder, path = Path(tempfile.mkdtemp(prefix="kills-")).resolve(), os.environ["PATH"]
    os.environ.clear()
    os.environ.update(PATH=path, HOME=str(folder))
    aiming.preload()
    counts = range(options.count, 0, -len(ROUND))
    total, failures = defaultdict(Counter), 0
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork")) as pool:
        for tally, failure in pool.map(partial(play, folder), itertools.count(options.seed), counts):
            for kind, row in tally.items():
                total[kind] += row
            if failure:
                failures += 1
                print(failure, flush=True)
    report(total)
    print(f"{failures} of {len(counts)} worlds failed, in {sum(os.times()[:4]):.0f} s of CPU")
    if not failures:
        shutil.rmtree(folder)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
