"""A restore refuses damaged or unsafe snapshots, and loses nothing at the destination."""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from exchange.snapshots.stores import flipped
from secondbrain import AmbiguousError, Brain, ExistsError, InvalidError, NotFoundError, RefusedError, StorageError
from secondbrain.core import clock, files
from secondbrain.exchange.snapshots import manifest, tar
from support import ROOT, cli, cli_json, paths, tree, write


@pytest.fixture
def pushed(brain, vault, local):
    os.utime(write(vault, "A.md", "quince"), (10**9, 10**9))
    return brain.snapshot_push(**local.place)


def line(path, data=b"x"):
    return manifest.ManifestEntry(path, len(data), hashlib.sha256(data).hexdigest()).line


def framed(path, data=b"x"):
    return tar.header(path, len(data)) + data + tar.build_padding(len(data))


def forge(store, lines, archive, head=manifest.HEAD):
    """Store a snapshot whose id is right for what it holds. Returns the options that pull it."""
    snapshot = hashlib.sha256(head + lines).hexdigest()
    store.write(f"manifests/{snapshot}.jsonl", head + lines)
    store.write(f"archives/{snapshot}.tar", archive + tar.END)
    return {"snapshot": snapshot, **store.place}


def script(name, *arguments):
    return subprocess.run([sys.executable, ROOT / "scripts" / name, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize(
    "path",
    [
        "../up.md",
        "a/../../up.md",
        "{}/up.md",
        "",
        "a//b",
        "./a",
        "a\0",
        ".git/hooks/x",
        "a/.GIT./x",
        ".g\u200cit/x",
        ".secondbrain/journal",
        "a\\..\\..\\up.md",
        pytest.param("a/" * 1500 + "b", id="deep"),
    ],
    ids=ascii,
)
def test_an_unsafe_path_is_refused(brain, local, dest, path):
    path = path.format(dest.parent.as_posix())
    with pytest.raises((InvalidError, RefusedError), match=r"unsafe path|Windows cannot"):
        brain.snapshot_pull(dest=dest, **forge(local, line(path), framed(path)))
    assert os.listdir(dest.parent) == []


@pytest.mark.skipif(os.name == "nt", reason="the path is too long for Windows")
def test_a_push_leaves_out_what_is_too_deep_to_restore(brain, vault, local, dest):
    write(vault, "A.md", "quince")
    write(vault, "a/" * 201 + "b.txt", "deep")
    assert brain.snapshot_push(**local.place).missed == 1
    brain.snapshot_pull(dest=dest, **local.place)
    assert list(tree(dest)) == ["A.md"]


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_a_link_in_the_archive_is_refused(brain, local, dest, kind):
    member = tarfile.TarInfo("A.md")
    member.type, member.linkname = kind, "../outside"
    with pytest.raises(InvalidError, match=r"does not hold A\.md as the manifest describes"):
        brain.snapshot_pull(dest=dest, **forge(local, line("A.md", b""), member.tobuf()))
    assert os.listdir(dest.parent) == []


@pytest.mark.parametrize(
    ("lines", "archive", "cause"),
    [
        (line("A"), framed("A", b"xx"), "as the manifest describes"),
        (line("A"), framed("A", b"x" * 9999), "should have 2,048"),
        (line("A"), framed("A") + framed("B"), "should have 2,048"),
        (line("A").replace(b": 1,", b": 1000000000000000000,"), framed("A"), "should have 1,000,"),
        (line("A").replace(b": 1,", b": -1,"), framed("A"), "line 2"),
        (line("A").replace(b": 1,", b": 1.0,"), framed("A"), "line 2"),
        (line("A/"), framed("A/"), "line 2"),
        (line("\ud800"), framed("A"), "line 2"),
        (line("A") + b"[" * 100_000, framed("A"), "line 3"),
        (line("A") * 2, framed("A") * 2, "clashes"),
        (line("A") + line("A/B"), framed("A") + framed("A/B"), "clashes"),
    ],
    ids=range(11),
)
def test_an_archive_and_a_manifest_that_do_not_fit_are_refused(brain, local, dest, lines, archive, cause):
    with pytest.raises((InvalidError, RefusedError), match=cause):
        brain.snapshot_pull(dest=dest, **forge(local, lines, archive))
    assert os.listdir(dest.parent) == []


def test_a_later_format_asks_for_an_upgrade(brain, local):
    with pytest.raises(RefusedError, match="Upgrade"):
        brain.snapshot_verify(**forge(local, b"", b"", manifest.HEAD.replace(b"1", b"2")))


@pytest.mark.parametrize("at", [0, 150, 400, 512, 600, 1100, -1], ids="name sum spare data padding end last".split())  # noqa: SIM905
def test_no_byte_of_the_archive_goes_unchecked(brain, local, pushed, home, at):
    name = f"archives/{pushed.id}.tar"
    local.write(name, flipped(local.read(name), at))
    with pytest.raises(InvalidError, match="is damaged"):
        brain.snapshot_verify()
    assert list(home.glob(".secondbrain/*scratch*")) == []


def test_a_missing_blob_shows_in_the_list_and_a_plain_push_mends_it(brain, local, pushed):
    local.remove(f"archives/{pushed.id}.tar")
    assert "cannot be restored" in brain.snapshot_list().warnings[0]
    assert brain.snapshot_push().uploaded
    assert brain.snapshot_verify().id == pushed.id


def test_damaged_times_fail_a_drill_but_do_not_stop_a_restore(brain, local, pushed, dest):
    [name] = [name for name in local.blobs() if name.startswith("times/")]
    local.write(name, flipped(local.read(name), 3))
    with pytest.raises(InvalidError, match="times is missing or damaged"):
        brain.snapshot_verify()
    assert "dated today" in brain.snapshot_pull(dest=dest).warnings[0]
    assert tree(dest) == {"A.md": b"quince"}


def test_a_snapshot_whose_pointers_are_lost_is_listed_and_pulled_by_id(brain, local, pushed, dest):
    shutil.rmtree(Path(local.place["store"], "pointers"))
    assert [(one.id, one.pushed_at) for one in brain.snapshot_list().results] == [(pushed.id, None)]
    with pytest.raises(NotFoundError, match="No pointer"):
        brain.snapshot_pull(dest=dest)
    assert brain.snapshot_pull(dest=dest, snapshot=pushed.id).files == 1


def test_the_latest_is_the_last_push_whatever_the_clock_said(brain, vault, pushed, monkeypatch):
    write(vault, "B.md", "b")
    monkeypatch.setattr(clock, "now", lambda: "2001-01-01T00:00:00Z")
    last = brain.snapshot_push()
    page = brain.snapshot_list(limit=1)
    assert (page.results[0][:2], page.next_offset) == ((last.id, "2001-01-01T00:00:00Z"), 1)
    assert brain.snapshot_verify().id == last.id


def test_an_id_that_fits_none_or_several_is_refused(brain, local, pushed):
    local.write(f"manifests/{pushed.id[:4]}{'0' * 60}.jsonl", b"x")
    for wanted, error in ((pushed.id[:4], AmbiguousError), ("0" * 9, NotFoundError), ("../x", InvalidError)):
        with pytest.raises(error):
            brain.snapshot_verify(snapshot=wanted)


def test_a_folder_in_use_is_left_alone_unless_forced_and_is_then_kept(brain, vault, pushed):
    brain.update("A", content="medlar")
    before = tree(vault, state=True)
    with pytest.raises(ExistsError, match="--force"):
        brain.snapshot_pull()
    assert tree(vault, state=True) == before
    kept = Path(brain.snapshot_pull(force=True).kept)
    assert (kept.parent, tree(kept, state=True)) == (vault.parent, before)
    assert (paths(brain.search("quince")), paths(brain.search("medlar"))) == (["A.md"], [])
    assert brain.snapshot_pull(force=True).kept != str(kept)


def test_an_empty_folder_is_filled_but_not_one_that_gained_a_file_meanwhile(vault, pushed, dest):
    dest.mkdir()
    with pytest.raises(ExistsError):
        Brain(vault, progress=lambda *_: write(dest, "New.md", "new")).snapshot_pull(dest=dest)
    (dest / "New.md").unlink()
    assert Brain(vault).snapshot_pull(dest=dest).kept is None
    assert (os.listdir(dest.parent), tree(dest)) == ([dest.name], tree(vault))


def test_a_swap_that_fails_puts_the_old_folder_back(brain, pushed, dest, monkeypatch):
    def refuse(source, target):
        raise OSError(5, "Input/output error")

    write(dest, "Mine.md", "mine")
    monkeypatch.setattr(files, "replace", refuse)
    with pytest.raises(StorageError, match="Input/output error"):
        brain.snapshot_pull(dest=dest, force=True)
    assert (os.listdir(dest.parent), tree(dest)) == ([dest.name], {"Mine.md": b"mine"})


def test_a_pull_never_moves_the_home_or_the_store(brain, local, pushed, home):
    for dest in (home, home / ".secondbrain", local.place["store"], Path(local.place["store"], "archives")):
        with pytest.raises(RefusedError, match="--dest"):
            brain.snapshot_pull(dest=dest, force=True)


def test_a_disk_without_room_is_refused_before_the_archive_is_fetched(brain, pushed, dest, monkeypatch):
    usage = shutil.disk_usage(dest.parent)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage._replace(free=1000))
    with pytest.raises(StorageError, match="Free some space"):
        brain.snapshot_pull(dest=dest)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_names_that_only_linux_allows_come_back(brain, vault, local, dest):
    for name in (os.fsdecode(b"caf\xe9.md"), "a\\b:c\n.md", "A.md", "a.md"):
        write(vault, name, os.fsencode(name))
    brain.snapshot_push(**local.place)
    brain.snapshot_pull(dest=dest)
    assert tree(dest) == tree(vault)


@pytest.mark.slow
def test_the_scripts_restore_to_a_new_machine_and_build_an_index_that_pairs_when_first_used(local, pushed, dest, home):
    shutil.rmtree(home / ".secondbrain")
    db = dest.parent / "new.db"
    assert script("storage_cli.py", "pull", *local.flags, "--dest", dest).stdout.startswith("Restored snapshot")
    assert json.loads(script("bundle.py", "rebuild", dest, db, "--json").stdout)["notes"] == 1
    with closing(sqlite3.connect(db)) as index:
        assert index.execute("SELECT (SELECT count(*) FROM notes), count(*) FROM receipt").fetchone() == (1, 0)
    moved = dest.rename(dest.parent / "moved")
    assert cli_json("--db", db, "--bundle", moved, "search", "quince")["results"][0]["path"] == "A.md"
    assert cli_json("--db", db, "stats")["bundle"] == os.path.realpath(moved)


def test_rebuild_refuses_wrong_usage_a_missing_bundle_and_a_file_that_is_not_ours(vault, tmp_path):
    theirs = write(tmp_path, "theirs.db", "not an index")
    calls = (["rebuild", vault], ["rebuild", vault / "typo", tmp_path / "new.db"], ["rebuild", vault, theirs])
    done = [script("bundle.py", *words) for words in calls]
    assert [(one.returncode, one.stderr[:6]) for one in done] == [(2, "error:"), (1, "error:"), (1, "error:")]
    assert theirs.read_text() == "not an index"


def test_the_terminal_tells_each_step(vault, pushed):
    said = [cli("--bundle", vault, "snapshot", *words).stdout for words in (["push"], ["list"], ["pull", "--force"])]
    assert "had these files already" in said[0]
    assert said[1].startswith(pushed.id[:12])
    assert "  archive of " in said[1]
    assert "What was there is now in" in said[2]
