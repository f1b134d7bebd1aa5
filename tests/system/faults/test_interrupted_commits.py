"""A crash, or a disk that fills, at each step of a commit in turn."""

import json
import os
import tempfile
from itertools import count
from pathlib import Path

import pytest

from secondbrain import Brain
from support import paths, tree, write
from system.faults.checks import Snapshot, assert_index_equals_a_rebuilt_one, files_holding, temporary_files
from system.faults.saboteur import CRASHED, DONE, REFUSED, UNTOUCHED

WRITES = {
    "rename": ("update", ["Kiwi"], {"title": "Lime", "collection": "New/Fruit"}),
    "rename by case": ("rename", ["Kiwi", "KIWI"], {}),
    "delete": ("delete", ["Kiwi"], {}),
    "hard delete": ("delete", ["Kiwi"], {"hard": True}),
    "undo": ("undo", [], {}),
}
HAND_EDIT = b"\nwritten by hand\n"


def slow(*values):
    """Leave a case to --full. Each case repeats its write once for every step, so one of each kind runs by default."""
    return pytest.param(*values, marks=pytest.mark.slow)


class Scene:
    """A note with two referrers and a history, and one write to make on it again and again."""

    def __init__(self, saboteur, tmp_path, vault, home, name):
        self.vault = vault
        self.home = home
        self._saboteur = saboteur
        self._write = WRITES[name]
        self._answers = {}
        write(vault, "Gooseberry.md", "---\ntitle: Gooseberry\n---\nzq7marker\n")
        write(vault, "Salad.md", "Add [[Gooseberry]].\n")
        write(vault, "Shop/List.md", "Buy [some](../Gooseberry.md).\n")
        with Brain(vault) as brain:
            brain.append("Salad", "acknowledged")
            brain.rename("Gooseberry", "Kiwi")
        self.before = tree(vault)
        self._start = Snapshot(tmp_path / "start", vault, home)
        assert self.attempt("crash", 10**6) == UNTOUCHED
        self.after = tree(vault)
        assert self.after != self.before

    def attempt(self, fault, step):
        self._start.restore()
        method, arguments, options = self._write
        return self._saboteur.run(fault, step, self.vault, method, *arguments, **options)

    def each_step(self, fault):
        for step in count(1):
            if (status := self.attempt(fault, step)) == UNTOUCHED:
                assert step > 10
                return
            yield status

    def crash_once_committed(self):
        self.attempt("crash once committed", 1)
        assert (self.vault / ".secondbrain/journal").exists()

    def recover(self):
        """Run the next command, check what must hold after it, and return its warnings."""
        with Brain(self.vault) as brain:
            page = brain.list()
            assert temporary_files(self.vault, self.home) == []
            self._check_index(brain)
        return page.warnings

    def _check_index(self, brain):
        """Most steps end in the same few trees, so the index of each is built from nothing only once."""
        files = frozenset(tree(self.vault).items())
        if files not in self._answers:
            assert_index_equals_a_rebuilt_one(brain)
        answers = paths(brain.search("zq7marker")), sorted(paths(brain.list())), brain.stats()[:3]
        assert self._answers.setdefault(files, answers) == answers


@pytest.fixture
def tmp_path():
    """Use a folder in memory if there is one: these tests flush thousands of files, and only a power cut could tell."""
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as folder:
        yield Path(folder).resolve()


@pytest.fixture
def scene(saboteur, tmp_path, vault, home, name):
    return Scene(saboteur, tmp_path, vault, home, name)


@pytest.mark.parametrize("name", [name if name == "rename" else slow(name) for name in WRITES])
def test_a_crash_at_any_step_leaves_the_write_whole_or_absent(scene, name):
    landed = []
    for status in scene.each_step("crash"):
        assert status == CRASHED
        assert scene.recover() == []
        assert tree(scene.vault) in (scene.before, scene.after)
        landed.append(tree(scene.vault) == scene.after)
        with Brain(scene.vault) as brain:
            if name != "hard delete":
                assert len(brain.log().results) == 2 + landed[-1]
            elif landed[-1]:
                assert files_holding("zq7marker", scene.vault, scene.home) == []
    assert landed == sorted(landed)
    assert set(landed) == {False, True}


@pytest.mark.parametrize("name", [slow("rename"), "delete", slow("hard delete"), slow("undo")])
def test_hand_edits_between_a_crash_and_its_recovery_are_kept(scene):
    warned = 0
    for _ in scene.each_step("crash"):
        committed = (scene.vault / ".secondbrain/journal").exists()
        edited = {path: data + HAND_EDIT for path, data in tree(scene.vault).items()}
        for path, data in edited.items():
            write(scene.vault, path, data)
        warned += bool(scene.recover())
        found = tree(scene.vault)
        assert edited.items() <= found.items()
        if committed:
            assert {data for path, data in scene.after.items() if data != scene.before.get(path)} <= {*found.values()}
        else:
            assert found == edited
    assert warned


@pytest.mark.parametrize(("name", "edit"), [slow("rename", False), slow("rename", True), ("hard delete", False)])
def test_a_crash_during_recovery_is_recovered_too(scene, saboteur, tmp_path, name, edit):
    scene.crash_once_committed()
    if edit:
        write(scene.vault, "Salad.md", HAND_EDIT)
    interrupted = Snapshot(tmp_path / "interrupted", scene.vault, scene.home)
    scene.recover()
    wanted = tree(scene.vault)
    if edit:
        assert wanted["Salad.md"] == HAND_EDIT
    else:
        assert wanted == scene.after
    for step in count(1):
        interrupted.restore()
        if saboteur.run("crash", step, scene.vault, "list") == UNTOUCHED:
            break
        scene.recover()
        assert tree(scene.vault) == wanted
        if name == "hard delete":
            assert files_holding("zq7marker", scene.vault, scene.home) == []
    assert step > 5


@pytest.mark.parametrize("name", ["rename", slow("hard delete")])
def test_a_write_that_meets_one_error_is_taken_back_or_acknowledged(scene):
    statuses = set()
    for status in scene.each_step("full once"):
        statuses.add(status)
        if status == REFUSED:
            assert temporary_files(scene.vault) == []
            assert not (scene.vault / "New").exists()
        scene.recover()
        assert tree(scene.vault) == (scene.after if status == DONE else scene.before)
    assert statuses == {DONE, REFUSED}


@pytest.mark.parametrize("name", [slow("rename"), "delete"])
def test_a_disk_that_stays_full_leaves_the_write_whole_or_absent_once_there_is_room(scene):
    for status in scene.each_step("full"):
        scene.recover()
        assert tree(scene.vault) in ([scene.after] if status == DONE else [scene.before, scene.after])


@pytest.mark.parametrize("fault", ["crash", slow("full once")])
def test_the_very_first_add_is_whole_or_absent(saboteur, tmp_path, home, fault):
    empty = Snapshot(tmp_path, home)
    for step in count(1):
        empty.restore()
        if (status := saboteur.run(fault, step, None, "add", "First", "words")) == UNTOUCHED:
            break
        with Brain() as brain:
            assert paths(brain.list()) in {DONE: [["First.md"]], REFUSED: [[]], CRASHED: [[], ["First.md"]]}[status]
            assert temporary_files(home) == []
            assert brain.add("First", "words").content == "words"
            assert paths(brain.list()) == ["First.md"]
            assert len(brain.log().results) == 1
    assert step > 10


@pytest.mark.parametrize("name", ["rename"])
@pytest.mark.parametrize("damage", ["cut", "shape", "outside"])
def test_an_unusable_journal_is_set_aside_and_blocks_nothing(scene, tmp_path, damage):
    journal = scene.vault / ".secondbrain/journal"
    scene.crash_once_committed()
    header, _, contents = journal.read_bytes().partition(b"\n")
    damaged = {
        "cut": header + b"\n" + contents[:9],
        "shape": json.dumps(json.loads(header) | {"made": [5]}).encode() + b"\n" + contents,
        "outside": header.replace(b"New/Fruit/", b"../") + b"\n" + contents,
    }
    journal.write_bytes(damaged[damage])
    with Brain(scene.vault) as brain:
        assert "could not be finished" in brain.list().warnings[0]
        assert tree(scene.vault) == scene.before
        assert not (tmp_path / "Lime.md").exists()
        assert brain.rename("Kiwi", "Lime").path == "Lime.md"
