"""Real full disks, read-only folders and files that cannot be read."""

import json
import os
import subprocess
import sys

import pytest

from secondbrain import Brain
from support import CLI, tree, write
from system.faults.checks import bound_by_permissions, run_python, with_own_mounts

# These run in a process of their own, as only that one sees its mounts.
SMALL_DISK = """
import subprocess
from pathlib import Path
from secondbrain.core.errors import StorageError
from support import paths, tree, write
vault, disk = map(Path, sys.argv[1:])
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "none", disk], check=True)

def leave_free(pages):
    (disk / "filler").write_bytes(b"")
    status = os.statvfs(disk)
    (disk / "filler").write_bytes(bytes(max(status.f_bavail - pages, 0) * status.f_frsize))
"""
FULL_BUNDLE = """
write(vault, "Name0.md", "fruit " * 1000)
write(vault, "Salad.md", "[[Name0]] " * 500)
brain, renames = Brain(vault), 0
for pages in range(20):
    leave_free(pages)
    before = tree(vault)
    try:
        brain.rename(f"Name{renames}", f"Name{renames + 1}")
        renames += 1
    except StorageError as error:
        assert "Free some space" in str(error), error
        assert tree(vault) == before
    assert not list(vault.glob(".secondbrain/*.tmp"))
    assert paths(brain.search("fruit")) == [f"Name{renames}.md"]
    assert (vault / "Salad.md").read_text() == f"[[Name{renames}]] " * 500
assert 0 < renames < 20
"""
FULL_INDEX = """
for number in range(20):
    write(vault, f"Old{number}.md", "fruit " + " ".join(f"w{number}x{word}" for word in range(200)))
added, warned = [], 0
for keep_index in (False, True):
    for pages in (*range(0, 40, 4), *range(40, 200, 20)):
        leave_free(10**6)
        for file in disk.glob("index.db*"):
            file.unlink()
        with Brain(vault, disk / "index.db") as brain:
            if keep_index:
                brain.reindex()
                brain.close()
            leave_free(pages)
            page = brain.search("fruit", limit=50)
            assert len(page.results) == 20
            warned += bool(page.warnings)
            try:
                added.append(brain.add(f"New {keep_index} {pages}", "vegetable").path)
            except StorageError as error:
                assert "Free some space" in str(error), error
            leave_free(10**6)
            assert sorted(paths(brain.search("vegetable", limit=50))) == sorted(added)
assert added and warned
"""


def bound_cli(*arguments):
    command = [*bound_by_permissions(), sys.executable, CLI, "--json", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.stderr == ""
    return json.loads(done.stdout)


def found(page):
    return sorted(hit["path"] for hit in page["results"])


@pytest.fixture
def chmod():
    """Like os.chmod, until the test ends."""
    modes = {}

    def change(path, mode):
        modes.setdefault(path, path.stat().st_mode)
        path.chmod(mode)

    yield change
    for path, mode in reversed(modes.items()):
        path.chmod(mode)


@pytest.mark.slow
def test_a_full_bundle_refuses_a_rename_whole_and_is_still_searched(vault):
    run_python(SMALL_DISK + FULL_BUNDLE, vault, vault, prefix=with_own_mounts())


@pytest.mark.slow
def test_a_full_disk_under_the_index_stops_no_search_and_loses_no_write(vault, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    run_python(SMALL_DISK + FULL_INDEX, vault, disk, prefix=with_own_mounts())


@pytest.mark.parametrize("written_before", [False, True])
def test_a_read_only_bundle_is_searched_and_refuses_writes(vault, chmod, written_before):
    write(vault, "Kiwi.md", "fruit")
    if written_before:
        with Brain(vault) as brain:
            brain.append("Kiwi", "green")
    before = tree(vault, state=True)
    for path in [*vault.rglob("*"), vault]:
        chmod(path, 0o555 if path.is_dir() else 0o444)
    page = bound_cli("--bundle", vault, "search", "fruit")
    assert (found(page), page["warnings"]) == (["Kiwi.md"], [])
    for command in (["add", "Lime", "sour"], ["delete", "Kiwi"]):
        error = bound_cli("--bundle", vault, *command)["error"]
        assert error["code"] == "storage"
        assert "permissions" in error["message"]
    assert tree(vault, state=True) == before


def test_a_read_only_referrer_stops_the_whole_rename(vault, chmod):
    write(vault, "Kiwi.md", "fruit")
    chmod(write(vault, "Salad.md", "[[Kiwi]]"), 0o444)
    before = tree(vault, state=True)
    assert "Salad.md" in bound_cli("--bundle", vault, "rename", "Kiwi", "Lime")["error"]["message"]
    assert tree(vault, state=True) == before


@pytest.mark.parametrize("indexed_before", [False, True])
def test_an_unwritable_home_costs_a_warning(vault, home, chmod, indexed_before):
    if indexed_before:
        with Brain(vault) as brain:
            brain.reindex()
    write(vault, "Kiwi.md", "fruit")
    for path in [*home.rglob("*"), home]:
        chmod(path, 0o500 if path.is_dir() else 0o400)
    assert bound_cli("--bundle", vault, "add", "Lime", "fruit")["path"] == "Lime.md"
    page = bound_cli("--bundle", vault, "search", "fruit")
    assert found(page) == ["Kiwi.md", "Lime.md"]
    assert ["cannot be written" in warning for warning in page["warnings"]] == [True]


@pytest.mark.parametrize("mode", [0o000, 0o400])
def test_an_unreadable_folder_is_unknown_and_not_empty(vault, chmod, mode):
    write(vault, "Locked/Kiwi.md", "fruit")
    write(vault, "Locked/Deep/Lime.md", "fruit")
    with Brain(vault) as brain:
        brain.reindex()
    chmod(vault / "Locked", mode)
    page = bound_cli("--bundle", vault, "search", "fruit")
    assert found(page) == ["Locked/Deep/Lime.md", "Locked/Kiwi.md"]
    assert ["Locked/" in warning for warning in page["warnings"]] == [True]


def test_an_unreadable_file_costs_one_warning_until_it_can_be_read(vault, chmod):
    write(vault, "Kiwi.md", "fruit")
    chmod(write(vault, "Lime.md", "fruit"), 0)
    page = bound_cli("--bundle", vault, "search", "fruit")
    assert found(page) == ["Kiwi.md"]
    assert ["Lime.md" in warning for warning in page["warnings"]] == [True]
    os.chmod(vault / "Lime.md", 0o644)
    page = bound_cli("--bundle", vault, "search", "fruit")
    assert (found(page), page["warnings"]) == (["Kiwi.md", "Lime.md"], [])
