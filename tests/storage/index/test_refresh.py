"""After any mix of commands and outside edits, the index equals one built from nothing.

To try more mixes, set REBUILD_SEEDS=500 and pass --full.
"""

import os
import random
import shutil
from contextlib import suppress

import pytest

from secondbrain.core.errors import AmbiguousError, ChangedError, ExistsError, InvalidError, NotFoundError, RefusedError
from secondbrain.storage.index import freshness, refresh
from support import write
from system.faults.checks import assert_index_equals_a_rebuilt_one, temporary_files

NAMES = ["Kiwi", "kiwi", "Lime", "Fig", "Café", "预算", "index", "Fig.0123abcd.conflict"]
FOLDERS = ["", "", "A", "B", "A/Deep", ".trash"]
BROKEN = [b"", b"---\ntags: [open\n---\nbody", b"---\nnever closed", b"\xff\xfe\x00", b"\0\1\2", b"caf\xe9 [[Kiwi]]"]


class Walk:
    """Makes random commands and outside edits in one Bundle."""

    def __init__(self, seed, brain, vault):
        self.random = random.Random(seed)
        self.brain = brain
        self.vault = vault
        self.pick = self.random.choice

    def text(self):
        name, folder = self.pick(NAMES), self.pick(FOLDERS[2:5])
        parts = [
            f"[[{name}]]",
            f"[[{folder}/{name}]]",
            f"[x](../{name}.md)",
            f"[x]({name}.md)",
            f"[[{self.pick(NAMES)}]]",
        ]
        return " ".join(self.random.sample([*parts, "#tag", "#private", "aaaa", "\n# Head\n"], 3)) + " aaaa"

    def frontmatter(self):
        lines = [
            f"title: {self.pick(NAMES)}",
            f"aliases: [{self.pick(NAMES)}]",
            f"sb_id: id{self.pick('123')}",
            f"sb_relations: [{{to: {self.pick(NAMES)}, id: id{self.pick('123')}, type: cites}}]",
            f"sb_supersedes: id{self.pick('123')}",
        ]
        return self.pick(["", "---\n" + "\n".join(self.random.sample(lines, 2)) + "\n---\n"])

    def new_path(self):
        path = self.vault / self.pick(FOLDERS) / f"{self.pick(NAMES)}{self.pick(['.md', '.md', '.markdown'])}"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def file(self):
        found = sorted(path for path in self.vault.rglob("*.m*") if path.is_file())
        return self.pick(found) if found else write(self.vault, "Kiwi.md", "aaaa")

    def ref(self):
        return self.file().relative_to(self.vault).as_posix()

    def command(self):
        brain, name, folder = self.brain, self.pick(NAMES), self.pick(FOLDERS[:5])
        commands = [
            lambda: brain.add(name, self.text(), collection=folder),
            lambda: brain.append(self.ref(), self.text()),
            lambda: brain.update(self.ref(), tags=[self.pick(["one", "private"])]),
            lambda: brain.update(self.ref(), collection=folder),
            lambda: brain.rename(self.ref(), name),
            lambda: brain.delete(self.ref(), hard=self.random.random() < 0.3),
            lambda: brain.restore(name),
            lambda: brain.relate(self.ref(), self.ref()),
            brain.undo,
            lambda: brain.search(name),
        ]
        with suppress(AmbiguousError, ChangedError, ExistsError, InvalidError, NotFoundError, RefusedError):
            self.pick(commands)()

    def edit_unseen(self):
        path = self.file()
        status = path.stat()
        path.write_bytes(path.read_bytes().replace(b"aaaa", b"bbbb").replace(b"Kiwi", b"Lime"))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def move_folder(self):
        source, target = (self.vault / name for name in self.random.sample(["A", "B", "C", ".hidden"], 2))
        if source.exists():
            shutil.rmtree(target, ignore_errors=True)
            source.rename(target)

    def outside_edit(self):
        edits = [
            *[lambda: write(self.new_path(), "", self.frontmatter() + self.text())] * 3,
            lambda: write(self.new_path(), "", self.pick(BROKEN)),
            lambda: write(self.new_path(), "", self.file().read_bytes()),
            lambda: self.file().replace(self.new_path()),
            lambda: self.file().unlink(),
            self.edit_unseen,
            self.move_folder,
        ]
        self.pick(edits)()


SEEDS = range(int(os.environ.get("REBUILD_SEEDS", "12")))


@pytest.mark.parametrize("seed", [seed if seed < 3 else pytest.param(seed, marks=pytest.mark.slow) for seed in SEEDS])
def test_the_index_equals_a_rebuilt_one(brain, vault, monkeypatch, seed):
    monkeypatch.setattr(freshness, "SWEEP_UP_TO", [1000, 0, 6][seed % 3])
    monkeypatch.setattr(refresh, "_BATCH_FILES", [1000, 2][seed % 2])
    walk = Walk(seed, brain, vault)
    for _ in range(4):
        for _ in range(20):
            walk.pick([walk.command, walk.outside_edit])()
        brain.stats()
        assert_index_equals_a_rebuilt_one(brain)
    assert temporary_files(vault) == []
