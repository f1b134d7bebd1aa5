"""Reads leave a Bundle as it was, and writes stay inside it."""

import os
import sys

import pytest

from secondbrain.core.errors import BrainError, ExistsError, NotFoundError, RefusedError
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.bundle.key_file import Keys
from support import paths, tree, write
from system.faults.checks import posix_only


@pytest.fixture
def outside(tmp_path):
    return write(tmp_path, "outside/Theirs.md", "fruit").parent


@pytest.fixture(autouse=True)
def notes(vault):
    write(vault, "Kiwi.md", "fruit")
    write(vault, "Shop/Salad.md", "[[Kiwi]]")
    write(vault, "Shop/Broken.md", "---\ntags: [open\n---\n")


def identities(vault):
    statuses = {path.relative_to(vault).as_posix(): path.stat() for path in [vault, *vault.rglob("*")]}
    return {name: (status.st_ino, status.st_mtime_ns, status.st_size) for name, status in statuses.items()}


@pytest.mark.parametrize("written_before", [False, True])
def test_reading_leaves_the_bundle_as_it_was(brain, vault, written_before):
    if written_before:
        brain.add("Fig")
    before = tree(vault, state=True), identities(vault)
    for read in (brain.search, brain.show, brain.related, brain.traverse):
        read("Kiwi")
    for read in (brain.list, brain.tags, brain.collections, brain.stats, brain.summary, brain.log, brain.reindex):
        read()
    brain.reindex(full=True)
    assert (tree(vault, state=True), identities(vault)) == before


def test_a_refused_or_idle_write_leaves_no_trace_in_a_vault(brain, vault):
    before = identities(vault)
    with pytest.raises(ExistsError):
        brain.add("Kiwi", "other")
    with pytest.raises(NotFoundError):
        brain.undo()
    brain.update("Kiwi", content="fruit")
    assert identities(vault) == before


def test_a_write_touches_only_its_files(brain, vault):
    before = identities(vault)
    brain.rename("Kiwi", "Lime")
    touched = {name for name, _ in before.items() ^ identities(vault).items() if not (vault / name).is_dir()}
    assert {name for name in touched if not name.startswith(".secondbrain/")} == {"Kiwi.md", "Lime.md", "Shop/Salad.md"}
    assert (vault / ".secondbrain/.gitignore").read_text() == "*\n"


def test_a_rename_by_case_alone_leaves_one_file(brain, vault):
    brain.rename("Kiwi", "KIWI")
    assert [name for name in os.listdir(vault) if name.lower() == "kiwi.md"] == ["KIWI.md"]
    assert paths(brain.search("fruit")) == ["KIWI.md"]


@pytest.mark.parametrize("collection", ["..", "../outside", "Shop/../../outside", "..\\outside", ".git", "{outside}"])
def test_no_collection_leads_out_of_the_bundle(brain, vault, outside, collection):
    before = tree(vault)
    collection = collection.format(outside=outside)
    for call in (lambda: brain.add("Fig", collection=collection), lambda: brain.update("Kiwi", collection=collection)):
        with pytest.raises(BrainError):
            call()
    assert (tree(vault), list(tree(outside))) == (before, ["Theirs.md"])


@pytest.mark.parametrize(
    "path", ["../x.md", "/x.md", "a//x.md", ".git/x.md", "a/.GIT/x.md", ".git./x", "git~1/x", ".secondbrain/x", "a\0"]
)
def test_the_last_check_refuses_a_path_that_is_no_place_for_a_note(vault, path):
    with pytest.raises(RefusedError):
        Bundle(str(vault), Keys(str(vault.parent / "none.key"))).check_writable(path, replaces=False)


@posix_only
@pytest.mark.parametrize(
    ("link", "target", "call"),
    [
        ("Link", "", lambda brain: brain.add("Fig", collection="Link")),
        ("Link", "", lambda brain: brain.update("Kiwi", collection="Link/Deep")),
        ("Link", "", lambda brain: brain.append("Link/Theirs.md", "more")),
        ("Link.md", "Theirs.md", lambda brain: brain.append("Link.md", "more")),
        (".trash", "", lambda brain: brain.delete("Kiwi")),
        (".secondbrain", "", lambda brain: brain.add("Fig")),
        (".secondbrain/undo", "", lambda brain: brain.add("Fig")),
        (".secondbrain/lock", "New", lambda brain: brain.add("Fig")),
    ],
)
def test_no_write_follows_a_symbolic_link(brain, vault, outside, link, target, call):
    (vault / link).parent.mkdir(exist_ok=True)
    (vault / link).symlink_to(outside / target)
    with pytest.raises(BrainError):
        call(brain)
    assert os.listdir(outside) == ["Theirs.md"]
    assert tree(outside) == {"Theirs.md": b"fruit"}


@posix_only
def test_a_note_with_a_backslash_in_its_name_can_be_edited(brain, vault):
    file = write(vault, "Shop/\\alpha.md", "first")
    brain.append("Shop/\\alpha.md", "second")
    assert "second" in file.read_text()


@posix_only
def test_an_undo_does_not_follow_a_folder_that_has_become_a_link(brain, vault, outside):
    brain.append("Salad", "more")
    (vault / "Shop").rename(outside / "Shop")
    (vault / "Shop").symlink_to(outside / "Shop")
    before = tree(outside)
    with pytest.raises(RefusedError, match="symbolic link"):
        brain.undo()
    assert tree(outside) == before


@posix_only
@pytest.mark.parametrize("kind", ["link to a file", "link to a folder", "link to itself", "pipe"])
def test_an_odd_file_is_not_read_and_costs_one_warning(brain, vault, outside, kind):
    targets = {"link to a file": outside / "Theirs.md", "link to a folder": outside, "link to itself": "Odd.md"}
    if kind == "pipe":
        os.mkfifo(vault / "Odd.md")
    else:
        (vault / "Odd.md").symlink_to(targets[kind])
    assert paths(brain.search("fruit")) == ["Kiwi.md"]
    assert sum("Odd.md" in warning for warning in brain.stats().warnings) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_a_name_that_is_not_utf8_costs_one_warning(brain, vault):
    write(vault, os.fsdecode(b"caf\xe9.md"), "fruit")
    page = brain.search("fruit")
    assert paths(page) == ["Kiwi.md"]
    assert sum("not UTF-8" in warning for warning in page.warnings) == 1
