"""A project through the life of its repository, and folders that must stay apart."""

import json
import os
import shutil

import pytest

from agents.history.samples import ClaudeCode
from devices import Device, bare, every_object, git
from secondbrain import Brain, InvalidError
from support import cli, tree, write

SHOP, STORE = "git@example.test:acme/shop.git", "https://example.test/acme/store"


def clone(source, target, *options, remote=None):
    git(source.parent, "clone", "-q", *options, source.as_uri(), target)
    if remote:
        git(target, "remote", "set-url", "origin", remote)
    return target


def run_capture_hook(talk):
    assert cli("hook", "capture", "--host", talk.host, stdin=json.dumps(talk.event()).encode()).stderr == ""


def test_notes_stay_through_every_change_of_a_repository(repository, save, seen, tmp_path):
    shop = repository("shop")
    steps = [
        ("commit", "--allow-empty", "-m", "Start"),
        ("remote", "add", "origin", SHOP),
        ("remote", "rename", "origin", "upstream"),
        ("remote", "set-url", "upstream", STORE),
        ("remote", "remove", "upstream"),
    ]
    titles = []
    for number, step in enumerate(steps):
        titles.append(save(shop, f"Note {number}").title)
        git(shop, *step)
        assert seen(shop) == titles
        shop = shop.rename(tmp_path / f"moved {number}")
        assert seen(shop) == titles


def test_a_move_to_another_disk_keeps_the_notes(repository, save, seen, tmp_path):
    shop = repository("shop")
    save(shop, "Tests")
    shutil.copytree(shop, tmp_path / "disk")
    shop.rename(tmp_path / "deleted")
    assert seen(tmp_path / "disk") == ["Tests"]


def test_subfolders_worktrees_and_clones_are_one_project(repository, save, seen, tmp_path):
    shop = repository("shop", commit=True)
    save(shop, "Early")
    git(shop, "remote", "add", "origin", SHOP)
    git(shop, "worktree", "add", "../linked")
    (shop / "src").mkdir()
    folders = [shop / "src", tmp_path / "linked", clone(shop, tmp_path / "local")]
    folders.append(clone(shop, tmp_path / "shallow", "--depth=1", remote="https://example.test/Acme/Shop"))
    titles = [save(folder, f"From {folder.name}").title for folder in folders]
    assert [seen(folder) for folder in folders] == [sorted(["Early", *titles])] * 4


def test_the_repository_is_never_written_to_and_a_read_leaves_the_bundle_alone(repository, save, seen, vault):
    shop = repository("shop")
    before = tree(shop)
    save(shop, "Tests")
    assert tree(shop) == before
    git(shop, "remote", "add", "origin", SHOP)
    before = tree(vault, state=True)
    assert seen(shop) == ["Tests"]
    assert tree(vault, state=True) == before


def test_history_follows_a_folder_that_becomes_a_repository_and_moves(repository, tmp_path):
    folder = tmp_path / "shop"
    folder.mkdir()
    ClaudeCode(folder).turn("The staging ferry is called Zephyr.", "Noted.").capture()
    repository("shop", SHOP)
    with Brain() as brain:
        assert brain.history_search("ferry", project=str(folder)).results
        moved = folder.rename(tmp_path / "elsewhere")
        assert brain.history_search("ferry", project=str(moved)).results
        folder.mkdir()
        assert not brain.history_search("ferry", project=str(folder)).results


def test_a_note_of_the_first_release_keeps_its_project(repository, seen, vault):
    shop = repository("shop", SHOP)
    for title, name in (("By path", shop.as_posix()), ("By remote", "example.test/acme/shop"), ("Short", "shop")):
        write(vault, f"{title}.md", f"---\nsb_project: {name}\n---\n")
    assert seen(shop) == ["By path", "By remote", "Short"]
    git(shop, "remote", "set-url", "origin", STORE)
    assert seen(shop) == ["By path", "By remote", "Short"]


def test_a_clone_keeps_what_was_saved_under_its_path_only_if_its_remote_has_changed(repository, seen, vault, tmp_path):
    template = repository("template", commit=True)
    for name in ("plain", "changed"):
        write(vault, f"{name}.md", f"---\nsb_project: {(tmp_path / name).as_posix()}\n---\n")
    assert seen(clone(template, tmp_path / "plain")) == []
    assert seen(clone(template, tmp_path / "changed", remote=SHOP)) == ["changed"]


@pytest.mark.slow
def test_what_ties_the_names_reaches_another_device(repository, save, seen, tmp_path):
    remote = bare(tmp_path / "brain.git")
    desk, laptop = (Device(tmp_path / name, remote) for name in ("desk", "laptop"))
    shop = repository("shop")
    save(shop, "Early", desk)
    save(repository("confidential"), "Diary", desk, tags="private")
    git(shop, "remote", "add", "origin", SHOP)
    desk.sync()
    laptop.sync()
    there = repository("there", SHOP)
    assert seen(there, laptop) == ["Early"]
    git(shop, "remote", "set-url", "origin", STORE)
    save(there, "From the old address", laptop)
    save(shop, "From the new address", desk)
    for device in (desk, laptop, desk):
        device.sync()
    assert seen(shop, desk) == seen(there, laptop) == ["Early", "From the new address", "From the old address"]
    assert b"confidential" not in every_object(remote)


def test_capture_tells_the_bundle_of_a_new_name(repository, save, seen, tmp_path):
    with Brain() as brain:
        shop = repository("shop")
        save(shop, "Early", brain)
    git(shop, "remote", "add", "origin", SHOP)
    run_capture_hook(ClaudeCode(shop).turn("Push it.", "Done."))
    laptop = Device(tmp_path / "laptop", None)
    shutil.copytree(brain.bundle, laptop.vault, dirs_exist_ok=True)
    assert seen(repository("there", SHOP), laptop) == ["Early"]


def test_a_setting_follows_its_project(repository, tmp_path, monkeypatch):
    shop = repository("shop")
    with monkeypatch.context() as patch, Brain() as brain:
        patch.chdir(shop)
        brain.config("capture", "off", project=".")
    git(shop, "remote", "add", "origin", SHOP)
    shop = shop.rename(tmp_path / "moved")
    run_capture_hook(ClaudeCode(shop).turn("The ferry is called Zephyr.", "Noted."))
    with Brain() as brain:
        assert not brain.history_search("ferry").results
        assert brain.config("capture", unset=True, project="acme/shop")["capture"] is True


def test_a_setting_stays_when_a_repository_is_cloned_into_its_folder(repository, brain, tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    brain.config("capture", "off", project=str(folder))
    clone(repository("shop", SHOP, commit=True), folder)
    assert brain.config("capture", project=str(folder))["capture"] is False


def test_folders_of_one_name_stay_apart(repository, save, seen):
    folders = [repository("a/shop"), repository("b/shop"), repository("c/shop", SHOP)]
    for folder in folders:
        save(folder, folder.parent.name)
    assert [seen(folder) for folder in folders] == [["a"], ["b"], ["c"]]


@pytest.mark.parametrize(("first", "second"), [(None, None), (None, STORE), (SHOP, None), (SHOP, STORE)])
def test_a_repository_does_not_inherit_from_one_that_had_its_path(repository, save, seen, tmp_path, first, second):
    shop = repository("shop", first)
    save(shop, "Old")
    old = shop.rename(tmp_path / "old")
    save(repository("shop", second), "New")
    assert (seen(old), seen(shop)) == (["Old"], ["New"])


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX, where git's files can be deleted plainly")
def test_nor_from_one_that_was_deleted(repository, save, seen):
    shop = repository("shop")
    save(shop, "Old")
    shutil.rmtree(shop)
    assert seen(repository("shop")) == []


@pytest.mark.parametrize("copy", [clone, shutil.copytree])
def test_repositories_from_one_template_stay_apart(repository, save, seen, tmp_path, copy):
    template = repository("template", "git@example.test:acme/template", commit=True)
    save(template, "Template")
    made = {name: copy(template, tmp_path / name) for name in ("shop", "store", "unseen")}
    for name, folder in made.items():
        if name != "unseen":
            seen(folder)
        git(folder, "remote", "set-url", "origin", f"git@example.test:acme/{name}")
        save(folder, name)
        assert seen(template) == ["Template"]
    assert [seen(folder) for folder in made.values()] == [["Template", "shop"], ["Template", "store"], ["unseen"]]


def test_a_home_of_dotfiles_holds_only_what_it_tracks(repository, save, seen, home, brain):
    repository("home", "git@example.test:ann/dotfiles")
    editor, taxes, novel = (write(home, f"{name}/file", "").parent for name in (".config/taxes", "taxes", "novel"))
    git(home, "add", ".config")
    for folder, title in ((home, "Dotfiles"), (taxes, "Taxes"), (novel, "Novel")):
        save(folder, title)
    assert [seen(folder) for folder in (editor, taxes, novel)] == [["Dotfiles"], ["Taxes"], ["Novel"]]
    brain.config("capture", "off", project="dotfiles")
    assert brain.config("capture", project=str(novel))["capture"] is False


def test_a_submodule_is_a_project_of_its_own(repository, save, seen):
    shop, library = repository("shop", SHOP), repository("library", commit=True)
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor")
    save(shop, "Shop")
    save(shop / "vendor", "Library")
    assert (seen(shop), seen(shop / "vendor")) == (["Shop"], ["Library"])


def test_damaged_records_are_passed_over(repository, save, seen, vault, home):
    shop = repository("shop")
    save(shop, "Tests")
    wrong = {"id": "a", "born": 1, "names": [1], "branched_from": []}
    for number, data in enumerate([b"", b"{", b"[]", b"\xff\xfe\x00", b"[" * 10**5, json.dumps(wrong).encode()]):
        write(vault, f".projects/{number}.json", data)
        write(home, ".secondbrain/checkouts.jsonl", data)
    git(shop, "remote", "add", "origin", SHOP)
    assert seen(shop) == ["Tests"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX, where the working folder can be deleted")
def test_a_deleted_working_folder_is_explained(brain, tmp_path, monkeypatch):
    folder = tmp_path / "gone"
    folder.mkdir()
    monkeypatch.chdir(folder)
    folder.rmdir()
    with pytest.raises(InvalidError, match="is gone"):
        brain.list(project=".")
