"""A push takes one consistent state of the Bundle, and names what it leaves out."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile

import pytest

from secondbrain import Brain, ChangedError, InvalidError, NotFoundError, RefusedError
from secondbrain.core import limits
from secondbrain.core.errors import UsageError
from secondbrain.exchange.snapshots import capture, push, tar
from secondbrain.storage.bundle.key_file import generate_key
from support import CLI, cli, cli_json, tree, write
from system.faults.checks import bound_by_permissions, run_python, with_own_mounts

PRIVATE = "---\ntags: [private]\n---\nsecret"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def read_archive(store, pushed):
    """Return the files of a snapshot, as another program reads its archive."""
    with tarfile.open(fileobj=io.BytesIO(store.read(f"archives/{pushed.id}.tar"))) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}


def test_the_format_is_fixed_and_any_tar_reads_it(brain, vault, local):
    for path in ("b/Ünï.md", "a.md", f"b/{'x' * 120}.png"):
        write(vault, path, path)
    (vault / "c").mkdir()
    pushed = brain.snapshot_push(**local.place)
    manifest = local.read(f"manifests/{pushed.id}.jsonl")
    assert read_archive(local, pushed) == tree(vault)
    assert json.loads(manifest.splitlines()[1]) == {
        "path": "a.md",
        "size": 4,
        "sha256": hashlib.sha256(b"a.md").hexdigest(),
    }
    assert pushed.id == hashlib.sha256(manifest).hexdigest()
    archive = hashlib.sha256(local.read(f"archives/{pushed.id}.tar")).hexdigest()
    # Pinned, since a change to either would make every earlier snapshot unreadable.
    assert (pushed.id[:16], archive[-12:]) == ("ac9b555e813d926b", "c4a7be9a83e5")


@pytest.mark.parametrize(("path", "size"), [("film.mov", 8**11), *(("é" * length, 1) for length in range(43, 48))])
def test_sizes_and_names_past_the_plain_header_are_framed_as_tar_expects(path, size):
    with tarfile.open(fileobj=io.BytesIO(tar.header(path, size)), encoding="utf-8") as archive:
        assert (archive.firstmember.name, archive.firstmember.size) == (path, size)


def test_the_id_depends_on_names_and_bytes_alone(brain, vault, local, tmp_path):
    brain.add("A", "text")
    write(vault, "pictures/b.png", "b")
    copy = tmp_path / "copy"
    for path, data in reversed(tree(vault).items()):
        os.utime(write(copy, path, data), (5, 5))
    write(copy, ".obsidian/workspace.json", "{}")
    assert Brain(copy).snapshot_push(**local.place).id == brain.snapshot_push(**local.place).id


def test_pushing_leaves_a_vault_as_it_was(brain, vault, local):
    write(vault, "A.md", "a")
    brain.snapshot_push(**local.place)
    assert os.listdir(vault) == ["A.md"]


def test_secrets_and_local_state_are_left_out_and_named(vault, local, monkeypatch):
    pytest.importorskip("cryptography", reason="needs cryptography")
    monkeypatch.setenv("SECONDBRAIN_KEY_FILE", str(write(vault, "mine.txt", f"# my key\n{generate_key()}\n")))
    monkeypatch.setenv("SECONDBRAIN_HOME", str(vault / "state"))
    for path in (".env", "a/prod.env", ".git/config", "state/history/Chat.md", ".obsidian/app.json"):
        write(vault, path, "x")
    write(vault, "a/index.db", b"SQLite format 3\0")
    write(vault, "copy of key", generate_key())
    with Brain(vault) as brain:
        brain.add("A")
        pushed = brain.snapshot_push(**local.place)
    assert set(read_archive(local, pushed)) == {"A.md", ".obsidian/app.json"}
    assert pushed.left_out == [
        ".env",
        ".git/",
        ".secondbrain/",
        "a/index.db",
        "a/prod.env",
        "copy of key",
        "mine.txt",
        "state/",
    ]
    assert all(path in " ".join(pushed.warnings) for path in set(pushed.left_out) - {".secondbrain/"})


def test_a_bundle_that_is_also_the_home_gives_only_its_notes(vault, local, monkeypatch):
    monkeypatch.setenv("SECONDBRAIN_HOME", str(vault))
    for path in ("A.md", "history/Chat.md", "config.json", "backups/settings.json", "keys.json", "users/ada/okf/B.md"):
        write(vault, path, "{}")
    first, second = (Brain(vault).snapshot_push(**local.place) for _ in range(2))
    assert (set(read_archive(local, first)), second.id) == ({"A.md"}, first.id)


@posix
def test_links_and_pipes_are_not_followed_and_are_named(brain, vault, local, tmp_path):
    write(vault, "A.md", "a")
    (vault / "file.md").symlink_to(write(tmp_path, "outside/B.md", "b"))
    (vault / "folder").symlink_to(tmp_path / "outside")
    os.mkfifo(vault / "pipe.md")
    pushed = brain.snapshot_push(**local.place)
    assert set(read_archive(local, pushed)) == {"A.md"}
    assert pushed.warnings[0].endswith("only regular files are copied: file.md, folder, pipe.md")


def test_what_cannot_be_read_is_named_and_the_rest_is_kept(vault, local):
    for path in ("A.md", "Closed.md", "Closed/B.md"):
        write(vault, path, "x")
    command = [*bound_by_permissions(), sys.executable, CLI, "--bundle", vault, "--json", "snapshot", "push"]
    for path in ("Closed.md", "Closed"):
        (vault / path).chmod(0)
    done = subprocess.run([*command, *local.flags], capture_output=True)
    (vault / "Closed").chmod(0o700)
    pushed = json.loads(done.stdout)
    assert (done.returncode, pushed["files"], pushed["left_out"]) == (3, 1, ["Closed.md", "Closed/"])


def test_a_name_that_a_restore_would_refuse_asks_for_a_person(vault, local):
    write(vault, "A.md", "a")
    write(vault, "git~1/config", "x")
    done = cli("--bundle", vault, "snapshot", "push", *local.flags)
    assert (done.returncode, done.stderr.strip()[-8:]) == (3, ": git~1/")
    assert cli("--bundle", vault, "snapshot", "verify").returncode == 0


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Diary.md", PRIVATE),
        (".trash/Diary.md", PRIVATE),
        ("Diary.0123abcd.conflict.md", PRIVATE),
        (".hidden/Diary.md.bak", "feeling #psych"),
        ("Wide.md", PRIVATE.encode("utf-16")),
        ("Huge.md", None),
    ],
    ids=lambda value: value if isinstance(value, str) and ".md" in value else "",
)
def test_a_private_note_in_the_clear_is_refused_before_the_remote_is_touched(brain, vault, monkeypatch, path, text):
    class Untouchable:
        def close(self):
            pass

    monkeypatch.setattr(push, "create_backend", lambda target: Untouchable())
    write(vault, path, text or b"x" * (limits.ENVELOPE_BYTES - 4) + b" #private ")
    for place in ({"remote": "cloud:brain"}, {"backend": "postgres"}):
        with pytest.raises(RefusedError, match=r"1 private note in the clear.*--allow-plaintext-private"):
            brain.snapshot_push(**place)


def test_the_user_may_allow_private_notes_once_but_not_in_strict_mode(brain, vault, local, remote):
    write(vault, "Diary.md", PRIVATE)
    assert brain.snapshot_push(**local.place).files == 1
    assert "in the clear" in brain.snapshot_push(allow_plaintext_private=True, **remote).warnings[0]
    with pytest.raises(RefusedError):
        brain.snapshot_push()
    brain.config("require_encryption", "on")
    for place in (remote, local.place):
        with pytest.raises(RefusedError, match="Strict mode"):
            brain.snapshot_push(allow_plaintext_private=True, **place)


def after_reading(monkeypatch, marker, act, times=1):
    """Have an editor `act` just after a push has read bytes that hold `marker`."""
    left = [None] * times

    class WatchedFile(io.BufferedReader):
        def read(self, size=-1):
            data = super().read(size)
            if marker in data and left:
                left.pop()
                act()
            return data

    def open_watched(file, mode, *arguments, **options):
        return WatchedFile(io.FileIO(file, **options)) if mode == "rb" else open(file, mode, *arguments)

    monkeypatch.setattr(capture, "open", open_watched, raising=False)


def test_a_note_made_private_as_it_is_read_is_still_refused(brain, vault, local, remote, monkeypatch):
    write(vault, "A.md", "public")
    after_reading(monkeypatch, b"public", lambda: write(vault, "A.md", PRIVATE))
    with pytest.raises(RefusedError, match="in the clear"):
        brain.snapshot_push(**remote)
    assert local.blobs() == {}


def test_a_file_saved_as_it_is_read_is_read_again(brain, vault, local, monkeypatch):
    write(vault, "A.md", "a")
    write(vault, "B.png", b"old" * 2**20)
    after_reading(monkeypatch, b"old", lambda: write(vault, "B.png", "new"))
    assert read_archive(local, brain.snapshot_push(**local.place)) == {"A.md": b"a", "B.png": b"new"}
    assert brain.snapshot_verify().size == 4


@pytest.mark.parametrize("moved", ["a/A.md", "z/Z.md"])
def test_a_note_moved_during_a_push_is_in_the_snapshot_once(brain, vault, local, monkeypatch, moved):
    for path in ("a/A.md", "m/M.md", "z/Z.md"):
        write(vault, path, path)
    after_reading(monkeypatch, b"m/M", lambda: (vault / moved).rename(vault / "Moved.md"))
    assert read_archive(local, brain.snapshot_push(**local.place)) == tree(vault)


@pytest.mark.parametrize("path", ["A.md", "{}.md"], ids=["writing", "adding"])
def test_a_bundle_that_never_rests_is_an_error(brain, vault, local, monkeypatch, path):
    write(vault, "A.md", "busy")
    counter = iter(range(1, 100))

    def save_again():
        count = next(counter)
        write(vault, path.format(count), "busy" + "." * count)

    after_reading(monkeypatch, b"busy", save_again, times=50)
    with pytest.raises(ChangedError, match="Another program keeps"):
        brain.snapshot_push(**local.place)
    assert local.blobs() == {}


def test_a_first_write_during_a_push_is_in_it_whole_or_not_at_all(brain, vault, local, monkeypatch):
    for title in "AZ":
        write(vault, f"{title}.md", f"old {title}")
    write(vault, "M.md", "middle")

    def edit_both():
        with Brain(vault) as agent:
            for title in "AZ":
                agent.update(title, content="new")

    after_reading(monkeypatch, b"middle", edit_both)
    assert read_archive(local, brain.snapshot_push(**local.place)) == tree(vault)


def test_agents_wait_while_the_bundle_is_read_but_not_while_it_is_sent(brain, vault, local, monkeypatch):
    brain.add("A", "marker")
    monkeypatch.setenv("SECONDBRAIN_LOCK_TIMEOUT", "0")
    outcomes, real = [], push._upload
    after_reading(
        monkeypatch, b"marker", lambda: outcomes.append(cli_json("--bundle", vault, "add", "B")["error"]["code"])
    )

    def add_and_upload(*arguments):
        outcomes.append(brain.add("C").path)
        return real(*arguments)

    monkeypatch.setattr(push, "_upload", add_and_upload)
    assert set(read_archive(local, brain.snapshot_push(**local.place))) == {"A.md"}
    assert outcomes == ["busy", "C.md"]


def test_a_write_that_was_cut_off_is_finished_first(brain, vault, local):
    brain.add("Kiwi")
    brain.add("Bowl", "[[Kiwi]]")
    die_on_second_file = """
def die(event, arguments):
    if event in ("os.rename", "os.link") and os.path.exists(os.path.join(sys.argv[1], "Lime.md")):
        os._exit(9)
sys.addaudithook(die)
Brain(sys.argv[1]).rename("Kiwi", "Lime")"""
    run_python(die_on_second_file, vault, status=9)
    assert set(tree(vault)) == {"Bowl.md", "Kiwi.md", "Lime.md"}
    files = read_archive(local, brain.snapshot_push(**local.place))
    assert set(files) == {"Bowl.md", "Lime.md"}
    assert b"[[Lime]]" in files["Bowl.md"]


def test_a_store_on_another_disk_gets_a_copy(brain, vault, local, monkeypatch):
    def replace(source, target, real=os.replace):
        if "store" in target.split(os.sep) and "store" not in source.split(os.sep):
            raise OSError(18, "Invalid cross-device link")
        real(source, target)

    write(vault, "A.md", "a")
    monkeypatch.setattr(os, "replace", replace)
    assert read_archive(local, brain.snapshot_push(**local.place)) == tree(vault)
    assert sorted(os.listdir(local.place["store"])) == ["archives", "manifests", "pointers", "times"]


def test_a_full_disk_names_the_home_and_leaves_nothing(vault, local, home):
    write(vault, "film.mov", bytes(2**21))
    small = home / ".secondbrain"
    small.mkdir()
    program = """
import subprocess
from secondbrain import StorageError
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "none", sys.argv[3]], check=True)
try:
    Brain(sys.argv[1]).snapshot_push(store=sys.argv[2])
except StorageError as error:
    print(error, os.listdir(sys.argv[3]))"""
    said = run_python(program, vault, local.place["store"], small, prefix=with_own_mounts())
    assert said.endswith(f"into {small}: No space left on device. Free some space and try again. []\n")
    assert local.blobs() == {}


def test_progress_counts_megabytes_up_to_the_total(vault, local):
    write(vault, "film.mov", bytes(3 * 2**20))
    seen = []
    Brain(vault, progress=lambda *pair: seen.append(pair)).snapshot_push(**local.place)
    assert seen == [(1, 3), (2, 3), (3, 3), (4, 4)]


def test_the_last_place_is_remembered_for_each_bundle(brain, vault, local, tmp_path):
    write(vault, "A.md", "a")
    brain.snapshot_push(**local.place)
    assert brain.snapshot_push().place == brain.snapshot_push(backend="local").place == local.place["store"]
    with pytest.raises(UsageError, match="Say where"):
        Brain(shutil.copytree(vault, tmp_path / "other")).snapshot_push()
    shutil.rmtree(local.place["store"])
    with pytest.raises(NotFoundError, match="Reconnect its disk"):
        brain.snapshot_push()


@pytest.mark.parametrize(
    ("place", "error", "advice"),
    [
        ({"backend": "rclone"}, UsageError, "with --backend rclone --remote NAME:PATH."),
        ({"backend": "rclone", "store": "x"}, UsageError, "different backends"),
        ({"backend": "s3"}, InvalidError, "Choose from local, rclone, postgres"),
        ({"remote": "bucket"}, InvalidError, "NAME:PATH"),
        ({"remote": "s3://bucket"}, InvalidError, "NAME:PATH"),
        ({"store": "s3://bucket"}, InvalidError, "a folder on this machine"),
        ({"store": ""}, InvalidError, "a folder on this machine"),
        ({"store": "A.md"}, InvalidError, "is a file"),
        ({"store": "backups"}, RefusedError, "lies in the Bundle"),
        ({"stor": "x"}, TypeError, "Did you mean store"),
    ],
    ids=str,
)
def test_a_bad_place_is_refused_with_advice(brain, vault, monkeypatch, place, error, advice):
    write(vault, "A.md", "a")
    monkeypatch.chdir(vault)
    with pytest.raises(error, match=advice):
        brain.snapshot_push(**place)
    assert os.listdir(vault) == ["A.md"]


def test_an_empty_or_missing_bundle_never_becomes_the_latest(brain, vault, local):
    with pytest.raises(RefusedError, match="holds no file"):
        brain.snapshot_push(**local.place)
    vault.rmdir()
    with pytest.raises(NotFoundError, match="There is no folder"):
        brain.snapshot_push(**local.place)
    assert local.blobs() == {}


def test_a_collection_named_like_a_database_is_kept(brain, vault, local):
    for path in ("Mongo.db/Deep/Schema.md", "Mongo.db/data.bin", "Mongo.db/.git/Own.md"):
        write(vault, path, "text")
    pushed = brain.snapshot_push(**local.place)
    assert list(read_archive(local, pushed)) == ["Mongo.db/data.bin", "Mongo.db/Deep/Schema.md"]
    assert pushed.left_out == ["Mongo.db/.git/"]


def test_a_note_with_a_credential_is_kept_on_this_device_and_held_from_a_remote(brain, vault, local, remote):
    token = "ghp_" + "a1B2" * 9
    write(vault, "A.md", "a")
    write(vault, "Deploy.md", f"Use {token}")
    write(vault, ".mcp.json", f'{{"token": "{token}"}}')
    here = brain.snapshot_push(**local.place)
    assert (set(read_archive(local, here)), here.missed) == ({"A.md", "Deploy.md"}, 0)
    there = brain.snapshot_push(**remote)
    assert (set(read_archive(local, there)), there.missed) == ({"A.md"}, 1)
    for warnings in (" ".join(here.warnings), " ".join(there.warnings)):
        assert "Deploy.md" in warnings
        assert ".mcp.json" in warnings
        assert token not in warnings
    brain.allow("Deploy.md")
    assert set(read_archive(local, brain.snapshot_push(**remote))) == {"A.md", "Deploy.md"}


def test_a_remote_store_gets_no_name_from_the_private_folder(brain, vault, local, remote):
    write(vault, "A.md", "a")
    write(vault, "private/zebra.pdf", "scan")
    (vault / "private/zebra stripes").mkdir()
    brain.snapshot_push(**remote)
    assert not any(b"zebra" in local.read(name) for name in local.blobs())


def test_a_remote_gets_no_file_that_an_editor_may_have_trashed_from_the_private_folder(brain, vault, local, remote):
    write(vault, "Mine.md", "Public.")
    brain.delete("Mine")
    write(vault, "private/Diary.md", "Secret.").rename(vault / ".trash/Diary.md")
    pushed = brain.snapshot_push(**remote)
    assert (pushed.files, pushed.missed) == (1, 0)
    assert ".trash/Diary.md" in pushed.left_out
    assert brain.snapshot_push(**local.place).files == 2


def test_the_history_goes_to_a_remote_only_if_asked(home, local, remote):
    history = write(home, ".secondbrain/history/2026-05/Chat.md", "said").parent.parent
    with Brain(history) as brain:
        with pytest.raises(RefusedError, match="plain text"):
            brain.snapshot_push(**remote)
        assert local.blobs() == {}
        assert brain.snapshot_push(**remote, allow_plaintext_private=True).files == 1
