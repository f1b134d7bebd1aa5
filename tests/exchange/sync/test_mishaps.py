"""Sync goes on after what users and other programs do to the Bundle, its repository and the remote."""

import os
import shutil
import subprocess
import sys

import pytest

from devices import bare, files_at, git, settle
from exchange.sync.cases import first_by_default
from secondbrain import RefusedError, RemoteError
from secondbrain.exchange.sync import exchanger
from secondbrain.exchange.sync.git import Git
from secondbrain.exchange.sync.remote import Remote
from support import CLI, write
from system.faults.checks import bound_by_permissions


def once_after(monkeypatch, owner, name, action):
    """Run `action` once, just after the next call of `owner.name`."""
    real = getattr(owner, name)

    def interrupted(*arguments, **options):
        monkeypatch.setattr(owner, name, real)
        result = real(*arguments, **options)
        action()
        return result

    monkeypatch.setattr(owner, name, interrupted)


@pytest.mark.parametrize("moment", first_by_default("fetch", "push"))
@pytest.mark.parametrize("pulls", first_by_default(True, False))
def test_a_commit_that_another_program_makes_meanwhile_is_sent_too(a, b, monkeypatch, moment, pulls):
    a.write("Note.md", "one\n\ntwo\n")
    settle(a, b)
    b.write("Note.md", f"one\n\n{'theirs' if pulls else 'two'}\n")
    b.sync()
    a.replace("Note.md", "one", "mine")
    once_after(monkeypatch, Remote, moment, lambda: a.git("commit", "-qam", "vault backup"))
    assert (a.sync().pushed, b.sync().conflicts, a.git("status", "--porcelain")) == (1, 0, b"")
    assert b.read("Note.md") == f"mine\n\n{'theirs' if pulls else 'two'}\n"


@pytest.mark.parametrize("is_edited", first_by_default(True, False))
def test_a_file_may_become_a_folder(a, b, is_edited):
    a.write("Plans", "old")
    settle(a, b)
    (a.vault / "Plans").unlink()
    a.write("Plans/May.md", "text")
    a.sync()
    b.write("Plans", "edited" if is_edited else "old")
    settle(b, a)
    assert a.files() == b.files()
    assert (b.read("Plans/May.md"), b.files().get("Plans (2)")) == ("text", b"edited" if is_edited else None)


@pytest.mark.parametrize("order", first_by_default(1, -1))
@pytest.mark.slow
def test_a_file_gives_way_to_another_devices_folder(a, b, order):
    a.write("Plans", "file")
    b.write("Plans/May.md", "text")
    settle(*(a, b)[::order])
    assert a.files() == b.files()
    assert (a.read("Plans (2)"), a.read("Plans/May.md")) == ("file", "text")


def test_a_file_that_git_ignores_is_not_renamed_into_being_sent(a, b):
    a.write(".gitignore", "/token\n!/token/\n")
    settle(a, b)
    a.write("token", "secret")
    b.write("token/Note.md", "text")
    b.sync()
    with pytest.raises(RefusedError, match="in the way"):
        a.sync()
    assert a.read("token") == "secret"


@pytest.mark.slow
def test_a_rename_that_only_changes_case_takes_an_edit_along(a, b):
    a.write("plan.md", "one\n")
    settle(a, b)
    (a.vault / "plan.md").rename(a.vault / "Plan.md")
    b.write("plan.md", "one\ntwo\n")
    settle(a, b)
    assert {path: data for path, data in a.files().items() if path.endswith(".md")} == {"Plan.md": b"one\ntwo\n"}


@pytest.mark.slow
def test_a_file_that_is_never_pulled_is_not_deleted_from_the_remote(a, b, remote):
    a.sync()
    a.write(".DS_Store", "view")
    a.git("add", "-f", ".DS_Store")
    a.git("commit", "-qm", "All")
    a.git("push", "-q")
    assert (b.sync().pushed, ".DS_Store" in files_at(remote)) == (0, True)


def test_a_gitignore_that_cannot_be_written_costs_a_warning(a, remote):
    a.write(".gitignore", "own\n").chmod(0o444)
    a.write(".env", "PASSWORD=secret")
    a.write("Note.md", "text")
    assert ".gitignore cannot be written" in a.sync().warnings[0]
    assert files_at(remote) == {".gitignore", "Note.md"}


def test_what_cannot_be_read_is_named_and_not_taken_for_deleted(a, remote):
    old = {a.write(f"Shut/{number}.md", "old").relative_to(a.vault).as_posix() for number in range(40)}
    a.write("Note.md", "text")
    a.sync()
    a.write("Shut/New.md", "new")
    a.write("Note.md", "more").chmod(0)
    (a.vault / "Shut").chmod(0)
    command = [*bound_by_permissions(), sys.executable, CLI, "sync"]
    said = subprocess.run(command, env=os.environ | a.env, capture_output=True, text=True, check=True).stderr
    (a.vault / "Shut").chmod(0o700)
    assert ("The folder Shut was not sent" in said, "Note.md was not sent" in said) == (True, True)
    assert files_at(remote) == {".gitignore", "Note.md", *old}


@pytest.mark.parametrize("lost", first_by_default(".git", ""))
def test_a_lost_repository_or_bundle_is_filled_again(a, b, lost):
    a.add("Plan", "one")
    settle(a, b)
    b.append("Plan", "two")
    b.sync()
    shutil.rmtree(a.vault / lost)
    assert ("has no remote" if lost else "is gone") in a.run_command("sync").stderr
    assert (a.sync().conflicts, a.found("two"), a.files()) == (0, ["Plan.md"], b.files())


def test_an_exact_copy_of_what_the_remote_holds_joins_it(a, b):
    a.add("Plan", "one")
    a.sync()
    a.append("Plan", "two")
    a.sync()
    for path, data in a.files().items():
        b.write(path, data)
    assert b.sync()[:2] == (0, 0)
    assert b.git("rev-parse", "HEAD") == a.git("rev-parse", "HEAD")


@pytest.mark.slow
def test_a_remote_that_names_its_commits_with_sha256_is_joined(a, b, tmp_path):
    a.remote = b.remote = tmp_path / "long.git"
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "--object-format=sha256", a.remote)
    a.git("init", "-q", "-b", "main", "--object-format=sha256")
    a.write("A.md", "a")
    b.write("B.md", "b")
    settle(a, b)
    assert files_at(a.remote) == set(a.files()) == {".gitignore", "A.md", "B.md"}
    with pytest.raises(RemoteError, match="SHA-256"):
        a.brain.sync(bare(tmp_path / "short.git"))


@pytest.mark.slow
def test_a_shallow_clone_syncs_and_is_told_how_to_fill_another_remote(a, b, remote, tmp_path):
    a.write("A.md", "one")
    a.sync()
    a.write("A.md", "two")
    a.sync()
    b.git("clone", "-q", "--depth=1", remote.as_uri(), ".")
    b.write("B.md", "b")
    a.write("A.md", "three")
    a.sync()
    assert b.brain.sync()[:2] == (1, 1)
    with pytest.raises(RemoteError, match="--unshallow"):
        b.brain.sync(bare(tmp_path / "new.git"))


def test_a_remote_with_files_checked_out_is_explained(a, b):
    b.sync()
    a.write("Note.md", "text")
    with pytest.raises(RemoteError, match="git init --bare") as raised:
        a.brain.sync(b.vault)
    assert "denyCurrentBranch" not in str(raised.value)


@pytest.mark.slow
def test_the_branch_of_a_new_remote_is_remembered(a, b, remote, tmp_path):
    a.git("init", "-q", "-b", "main")
    a.git("remote", "add", "origin", tmp_path / "elsewhere")
    a.sync()
    a.remote = b.remote = bare(tmp_path / "new.git", "trunk")
    b.sync()
    a.sync()
    a.write("Note.md", "text")
    a.sync()
    assert "Note.md" in files_at(a.remote, "trunk")


@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
@pytest.mark.slow
def test_a_remote_is_reached_through_the_users_ssh_command(a, b, remote, tmp_path, monkeypatch):
    ssh = write(tmp_path, "ssh", '#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n')
    ssh.chmod(0o755)
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    a.remote = b.remote = f"git@host.invalid:{remote}"
    a.write("Note.md", "text")
    settle(a, b)
    assert b.read("Note.md") == "text"


def test_one_change_on_each_side_sweeps_the_files_with_git_once(a, b, monkeypatch):
    settle(a, b)
    b.write("Theirs.md", "text")
    b.sync()
    a.write("Mine.md", "text")
    commands = []
    real = Git.start

    def record(git, *words, **options):
        commands.append(words)
        return real(git, *words, **options)

    monkeypatch.setattr(Git, "start", record)
    assert a.sync()[:2] == (1, 1)
    full_scans = [words for words in commands if (words[0], words[-1]) == ("status", "--")]
    assert len(full_scans) == 1
    assert "merge-base" not in [words[0] for words in commands]


def test_a_note_that_is_moved_just_after_the_pull_is_sent_whole(a, b, remote, monkeypatch):
    settle(a, b)
    b.write("Old.md", "text")
    b.sync()
    once_after(monkeypatch, exchanger, "add_rules", lambda: a.rename("Old", "New"))
    a.sync()
    assert files_at(remote) == {".gitignore", "New.md"}


def test_a_lock_that_a_crash_left_in_the_remote_is_explained(a, remote):
    a.sync()
    a.write("Note.md", "text")
    write(remote, "refs/heads/main.lock", "")
    with pytest.raises(RemoteError, match=r"main\.lock.*delete it"):
        a.sync()


@pytest.mark.slow
def test_a_lost_repository_brings_back_nothing_that_was_deleted_or_moved(a, b):
    a.write("Plan.md", "one\n\ntwo\n\nthree\n")
    a.write("Mine.md", "mine")
    a.write("Theirs.md", "theirs")
    settle(a, b)
    (b.vault / "Theirs.md").unlink()
    b.replace("Plan.md", "one\n\n", "")
    b.sync()
    (a.vault / "Mine.md").rename(a.vault / "Moved.md")
    a.replace("Plan.md", "three", "3")
    shutil.rmtree(a.vault / ".git")
    settle(a, b)
    assert (set(b.files()), b.read("Plan.md")) == ({".gitignore", "Moved.md", "Plan.md"}, "two\n\n3\n")


def test_a_note_that_was_lost_with_the_repository_comes_back(a):
    a.write("Plan.md", "text")
    a.sync()
    (a.vault / "Plan.md").unlink()
    shutil.rmtree(a.vault / ".git")
    a.sync()
    assert a.read("Plan.md") == "text"


def test_git_finds_nothing_to_commit_and_no_lock_after_a_push(a):
    a.sync()
    a.add("Atlas", "text")
    a.sync()
    assert a.git("status", "--porcelain") == b""
    assert [file.name for file in (a.vault / ".git").glob("*index*")] == ["index"]
