"""The first call, on all the kinds of folder and remote that people have."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from devices import bare, files_at, git, settle
from exchange.sync.cases import first_by_default
from secondbrain import InvalidError, NotFoundError, RefusedError, RemoteError
from support import ROOT, cli, cli_json, tree, write


@pytest.mark.slow
def test_one_command_sets_up_each_device_and_the_remote_is_remembered(remote, tmp_path):
    first, second = ({"SECONDBRAIN_HOME": str(tmp_path / name)} for name in "12")
    cli("add", "Atlas", "Markdown is canonical.", env=first)
    assert cli_json("sync", "remote.git", env=first, cwd=tmp_path)["pushed"] == 3
    assert cli("sync", remote, env=second).stdout == f"Synced with {remote}: 3 pulled.\n"
    cli("append", "Atlas", "SQLite is rebuilt.", env=second)
    assert cli("sync", env=second).returncode == 0
    report = cli_json("sync", env=first)
    assert [report[name] for name in ("pulled", "pushed", "merged", "conflicts", "held_back")] == [1, 0, 0, 0, 0]
    assert cli_json("search", "sqlite", env=first)["results"][0]["title"] == "Atlas"
    assert "nothing was new" in cli("sync", env=first).stdout


def test_the_launcher_takes_a_bundle_a_remote_and_an_index(a, remote, tmp_path):
    a.write("Note.md", "text")

    def launch(*arguments):
        command = [sys.executable, ROOT / "scripts" / "sync.py", *arguments]
        return subprocess.run(command, capture_output=True, check=False)

    assert json.loads(launch(a.vault, remote, tmp_path / "own.db", "--json").stdout)["pushed"] == 2
    assert cli_json("--db", tmp_path / "own.db", "stats")["notes"] == 1
    assert (launch(a.vault).returncode, launch().returncode) == (0, 2)


def test_a_second_device_keeps_the_notes_that_it_has(a, b):
    a.write("Both.md", "same\n")
    b.write("Both.md", "same\n")
    a.write("Stale.md", "old\nnew\n")
    b.write("Stale.md", "old\n")
    a.write("Mine.md", "a\n")
    b.write("Yours.md", "b\n")
    settle(a, b)
    assert a.files() == b.files()
    assert set(a.files()) == {".gitignore", "Both.md", "Stale.md", "Mine.md", "Yours.md"}
    assert a.read("Stale.md") == "old\nnew\n"
    assert a.git("status", "--porcelain") == b.git("status", "--porcelain") == b""


@pytest.mark.slow
def test_a_home_page_of_the_users_is_not_in_conflict_with_our_listing(a, remote, tmp_path):
    a.write("index.md", "My home page\n")
    a.sync()
    cli("add", "New", "text")
    assert cli("sync", remote).returncode == 0
    assert git(remote, "show", "main:index.md") == b"My home page\n"


@pytest.mark.parametrize("branch", first_by_default("trunk", "master", "team/notes"))
def test_the_remotes_default_branch_is_used(a, b, tmp_path, branch):
    a.remote = b.remote = bare(tmp_path / "other.git", branch)
    a.write("Note.md", "text")
    assert a.sync().branch == b.sync().branch == branch
    assert b.read("Note.md") == "text"


def test_a_vault_that_is_a_repository_keeps_its_history_branch_and_origin(a, b, remote):
    a.git("init", "-q", "-b", "notes")
    a.git("remote", "add", "origin", "/somewhere/else.git")
    a.write("Old.md", "old\n")
    a.write(".gitignore", "drafts/")
    a.git("add", ".")
    a.git("commit", "-qm", "My own commit")
    a.write("drafts/Mine.md", "not for git")
    a.sync()
    b.sync()
    assert b"My own commit" in git(remote, "log", "notes")
    assert a.git("remote", "get-url", "origin") == b"/somewhere/else.git\n"
    assert b.read(".gitignore").startswith("drafts/\n\n# Added by second-brain")
    assert set(b.files()) == {".gitignore", "Old.md"}
    assert a.brain.sync().remote == str(remote)


def test_a_clone_syncs_with_no_argument_and_merges_the_users_own_commits(a, b, remote):
    a.write("Note.md", "one\n\ntwo\n\nthree\n")
    a.sync()
    git(b.vault, "clone", "-q", remote, ".")
    b.replace("Note.md", "one", "ONE")
    b.write("Added.md", "added")
    b.git("add", ".")
    b.git("commit", "-qm", "By hand")
    b.replace("Note.md", "two", "TWO")
    a.replace("Note.md", "three", "THREE")
    a.sync()
    assert b.brain.sync().merged == 1
    a.sync()
    assert a.files() == b.files()
    assert a.read("Note.md") == "ONE\n\nTWO\n\nTHREE\n"
    assert b"By hand" in git(remote, "log", "main")
    assert b.git("status", "--porcelain") == b""


@pytest.mark.slow
def test_two_repositories_with_unrelated_histories_are_joined(a, b):
    for device, name in ((a, "A"), (b, "B")):
        device.git("init", "-q", "-b", name)
        device.write(f"{name}.md", name)
        device.write(".gitignore", f"{name}.log\n")
        device.git("add", ".")
        device.git("commit", "-qm", name)
    settle(a, b)
    assert a.files() == b.files()
    assert set(a.files()) == {".gitignore", "A.md", "B.md"}
    assert {"A.log", "B.log"} <= set(a.read(".gitignore").split())


def test_the_users_git_identity_is_used_if_there_is_one(a, remote, home):
    a.write("One.md", "1")
    a.sync()
    write(home, ".gitconfig", "[user]\nname = Zoë\nemail = zoe@example.org\n[commit]\ngpgsign = true\n")
    a.write("Two.md", "2")
    a.sync()
    assert git(remote, "log", "--format=%an", "main").decode().split() == ["Zoë", "second-brain"]


def test_attachments_and_odd_names_arrive_byte_for_byte(a, b, home, monkeypatch):
    monkeypatch.setattr("secondbrain.exchange.sync.pull._BATCH_BYTES", 3000)
    write(home, ".gitconfig", "[core]\nautocrlf = true\nquotepath = true\n")
    for number in range(5):
        a.write(f"assets/{number}.png", os.urandom(2000))
    for name in ('Say "hi"\\.md', "Привет 世界.md", "-rf.md", ":(glob)*.md", "two\nlines.md", os.fsdecode(b"\xff.md")):
        a.write(name, "text\r\nmore\n")
    a.write("Wide.md", "wide".encode("utf-16"))
    a.write("Empty.md", "")
    a.write(".obsidian/app.json", "{}")
    a.sync()
    b.sync()
    assert a.files() == b.files()
    assert b.stats().notes == a.stats().notes == 7


def test_files_that_git_checked_out_with_other_line_ends_are_not_edits(a, b, remote):
    a.write("Gone.md", "one\ntwo\n")
    a.write("Edited.md", "one\ntwo\n")
    a.sync()
    git(b.vault, "clone", "-q", "-c", "core.autocrlf=true", remote, ".")
    (a.vault / "Gone.md").unlink()
    a.replace("Edited.md", "two", "2")
    a.sync()
    assert b.sync()[:4] == (2, 0, 0, 0)
    assert b.found("one") == ["Edited.md"]


def test_secrets_and_the_state_of_one_device_stay_behind(a, remote):
    a.crypto_init()
    secrets = [".env", "app/.env.local", "secret.key"]
    staying = [*secrets, "brain.db", "brain.db-wal", ".obsidian/workspace.json", ".DS_Store", "Note.md~"]
    for path in staying:
        a.write(path, "PASSWORD=hunter2\n")
    a.write("secret.key", a.key.read_bytes())
    a.write("brain.db", b"SQLite format 3\0")
    a.write(".obsidian/app.json", "{}")
    a.write("copy.txt", a.key.read_bytes())
    assert "copy.txt stayed on this device: it is a key" in " ".join(a.sync().warnings)
    assert files_at(remote) == {".gitignore", ".obsidian/app.json"}
    assert a.git("check-ignore", *staying).decode().split() == staying
    a.write(".gitignore", a.read(".gitignore") + "!.env\n")
    a.sync()
    assert ".env" not in files_at(remote)
    assert a.read(".gitignore").count("second-brain") == 1


def test_a_local_symbolic_link_or_repository_is_left_out_with_a_warning(a, remote, tmp_path):
    write(tmp_path, "outside/Secret.md", "outside")
    a.write("linked/Secret.md", "inside")
    a.sync()
    shutil.rmtree(a.vault / "linked")
    (a.vault / "linked").symlink_to(tmp_path / "outside")
    a.write("code/x.py", "")
    git(a.vault / "code", "init", "-q")
    assert len(a.sync().warnings) == 3
    assert files_at(remote) == {".gitignore", "linked/Secret.md"}
    assert git(remote, "show", "main:linked/Secret.md") == b"inside"


def test_variables_of_another_repository_are_not_followed(a, remote, tmp_path, monkeypatch):
    other = bare(tmp_path / "project.git")
    before = tree(other)
    with monkeypatch.context() as inside_a_hook:
        inside_a_hook.setenv("GIT_DIR", str(other))
        inside_a_hook.setenv("GIT_INDEX_FILE", str(other / "index"))
        a.write("Note.md", "text")
        a.sync()
    assert tree(other) == before
    assert "Note.md" in files_at(remote)


@pytest.mark.parametrize(
    ("given", "error", "advice"),
    [
        (None, NotFoundError, "brain sync ADDRESS"),
        ("/no/such/remote", RemoteError, "git init --bare"),
        ("--upload-pack=touch x", InvalidError, "no git remote"),
        ("ext::touch x", RemoteError, "not allowed"),
    ],
)
def test_a_first_call_that_fails_leaves_no_trace(a, given, error, advice):
    with pytest.raises(error, match=advice):
        a.brain.sync(given)
    assert os.listdir(a.vault) == []


def test_a_mistyped_remote_does_not_replace_the_one_that_works(a, remote):
    a.sync()
    with pytest.raises(RemoteError):
        a.brain.sync("/no/such/remote")
    assert a.brain.sync().remote == str(remote)


def test_a_brain_can_move_to_another_remote(a, tmp_path):
    a.write("Note.md", "text")
    a.sync()
    a.remote = bare(tmp_path / "new.git")
    a.sync()
    a.write("More.md", "text")
    a.brain.sync()
    assert files_at(a.remote) == {".gitignore", "Note.md", "More.md"}


def test_a_bundle_inside_another_repository_is_refused_until_that_ignores_it(a):
    git(a.vault.parent, "init", "-q")
    with pytest.raises(RefusedError, match=r"lies inside the git repository.*\.gitignore"):
        a.sync()
    write(a.vault.parent, ".gitignore", "vault/\n")
    assert a.sync().pushed == 1


def test_a_missing_git_is_named(a, remote):
    done = a.run_command("sync", remote, env={"PATH": "/nowhere"})
    assert (done.returncode, "needs git" in done.stderr) == (1, True)


@pytest.mark.parametrize("rules", first_by_default(".gitignore", "Work/.gitignore", ".git/info/exclude"))
def test_the_users_rules_hold_in_a_folder_that_one_of_ours_covers(a, remote, rules):
    a.write("Note.md", "text")
    a.sync()
    a.write(rules, "Own.db/\ndraft*\n")
    for path in ("Own.db/A.md", "Mongo.db/draft.md", "Mongo.db/B.md", "Mongo.db/prod.env/C.md"):
        a.write(f"Work/{path}", "text")
    a.sync()
    a.sync()
    assert {path for path in files_at(remote) if ".db" in path} == {"Work/Mongo.db/B.md", "Work/Mongo.db/prod.env/C.md"}


def test_a_home_in_the_bundle_is_refused_though_it_is_named_like_a_database(a, remote):
    done = a.run_command("sync", remote, env={"SECONDBRAIN_HOME": str(a.vault / "brain.db")})
    assert (done.returncode, "lies in the Bundle" in done.stderr) == (1, True)
