import json
import os
import subprocess
import sys

import pytest

from secondbrain import Brain, ExistsError, InvalidError, NotFoundError, RefusedError
from secondbrain.exchange.transfer.imports import folders, run
from support import ROOT, paths, tree, write


def counts(report):
    return report.added, report.updated, report.unchanged, report.skipped


def test_a_vault_comes_in_and_goes_out_byte_for_byte(brain, vault, awkward, out):
    (awkward / "Latin.md").unlink()
    before = tree(awkward, state=True)
    assert counts(brain.import_(awkward)) == (len(before), 0, 0, 0)
    assert tree(vault) == before == tree(awkward, state=True)
    assert brain.export(out, "markdown").notes == len(before)
    assert tree(out, state=True) == before


def test_importing_again_changes_nothing(brain, vault, awkward):
    added = brain.import_(awkward, encoding="cp1252").added
    before = tree(vault, state=True)
    for merge in (False, True):
        assert counts(brain.import_(awkward, merge=merge, encoding="cp1252")) == (0, 0, added, 0)
    assert tree(vault, state=True) == before


def test_every_file_is_counted_and_each_skip_has_a_reason(brain, vault, source):
    files = {
        "Note.md": "![[photo.png]] [scan](Files/a%20b.pdf) <img src='Files/c.gif'>",
        "Files/photo.png": b"\x89PNG",
        "Files/a b.pdf": b"%PDF",
        "Files/c.gif": b"GIF",
        "Unused.canvas": "{}",
        "Binary.md": b"\0" * 100,
        ".obsidian/app.json": "{}",
        ".trash/Gone.md": "gone",
        "secret.key": "c2VjcmV0",
    }
    for path, content in files.items():
        write(source, path, content)
    report = brain.import_(source)
    assert counts(report) == (4, 0, 0, 5)
    reasons = dict(report.skipped_files)
    assert set(tree(vault)) == files.keys() - reasons.keys()
    for path, word in (("Unused.canvas", "--all-files"), ("Binary.md", "binary"), (".trash/Gone.md", "trash")):
        assert word in reasons[path]
        assert any(path in warning and word in warning for warning in report.warnings)
    assert counts(brain.import_(source, all_files=True)) == (1, 0, 4, 4)


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_link_is_followed_on_neither_side(brain, vault, source, tmp_path):
    (source / "Link.md").symlink_to(write(tmp_path, "elsewhere/Secret.md", "secret"))
    write(source, "Linked/Note.md", "text")
    (vault / "Linked").symlink_to(tmp_path / "elsewhere")
    report = brain.import_(source)
    assert ["symbolic link" in reason for _, reason in report.skipped_files] == [True, True]
    assert list(tree(tmp_path / "elsewhere")) == ["Secret.md"]


def test_a_clash_in_the_last_batch_is_refused_before_the_first_is_written(brain, vault, source, monkeypatch):
    monkeypatch.setattr(run, "BATCH_FILES", 1)
    for name in "ABZ":
        write(source, f"{name}.md", "theirs")
    write(vault, "z.md", "mine")
    with pytest.raises(ExistsError, match=r"Z\.md.*--merge"):
        brain.import_(source)
    assert tree(vault, state=True) == {"z.md": b"mine"}


def test_a_dry_run_counts_and_leaves_no_trace(awkward, tmp_path):
    with Brain(tmp_path / "new") as brain:
        planned = brain.import_(awkward, dry_run=True)
        assert not (tmp_path / "new").exists()
        assert counts(planned) == counts(brain.import_(awkward))


def test_a_note_with_no_date_keeps_that_of_its_file(brain, source, out):
    os.utime(write(source, "Old.md", "text"), (10**9, 10**9))
    brain.import_(source)
    assert brain.show("Old").updated_at == "2001-09-09T01:46:40Z"
    brain.export(out)
    assert (out / "Old.md").stat().st_mtime == 10**9


def test_an_okf_bundle_brings_its_listing_to_a_new_brain_but_replaces_no_other(source, tmp_path):
    listing = "# Tables\n\n* [Orders](orders.md) - One row an order.\n"
    write(source, "index.md", listing)
    write(source, "orders.md", "---\ntype: Table\n---\n")
    write(tmp_path, "second/index.md", listing.replace("Orders", "Sales"))
    with Brain(tmp_path / "new") as brain:
        assert counts(brain.import_(source)) == (2, 0, 0, 0)
        assert counts(brain.import_(tmp_path / "second")) == (0, 0, 0, 1)
    assert tree(tmp_path / "new") == tree(source)


def test_one_note_is_imported_by_itself(brain, source):
    brain.import_(write(source, "Deep/Kiwi.md", "green"))
    assert paths(brain.search("green")) == ["Kiwi.md"]


def test_one_undo_takes_an_import_back_and_it_can_be_made_again(brain, vault, awkward):
    added = brain.import_(awkward, merge=True).added
    brain.undo()
    assert tree(vault) == {}
    assert brain.import_(awkward, merge=True).added == added


def test_a_source_that_is_no_source_is_refused(brain, vault, source):
    for path, error, advice in (
        (source / "missing", NotFoundError, "Check the path"),
        (vault, RefusedError, "apart"),
        (vault.parent, RefusedError, "apart"),
        ("", InvalidError, "Name a file"),
        (write(source, "a.xlsx", b"PK\x03\x04"), InvalidError, "save it as CSV"),
        (write(source, "a.json", " \n"), InvalidError, "empty"),
        (write(source, "a.txt", "Dear diary"), InvalidError, "title"),
    ):
        with pytest.raises(error, match=advice):
            brain.import_(path)
    assert tree(vault, state=True) == {}


def test_progress_moves_through_the_one_commit_that_makes_a_new_brain(source, tmp_path):
    for number in range(40):
        write(source, f"{number}.md", "text")
    seen = set()
    with Brain(tmp_path / "new", progress=lambda done, total: seen.add(done)) as brain:
        brain.import_(source)
    assert seen == set(range(41))


def test_a_large_import_goes_in_batches_and_its_progress_only_rises(vault, source, monkeypatch):
    monkeypatch.setattr(run, "BATCH_FILES", 70)
    monkeypatch.setattr(folders, "_KEPT_BYTES", 100)
    for number in range(150):
        write(source, f"{number % 3}/Note {number}.md", f"[[Note {(number + 1) % 150}]]")
    seen = []
    with Brain(vault, progress=lambda done, total: seen.append((done, total))) as brain:
        assert brain.import_(source).added == 150
        assert (seen[0][0], seen[-1], sorted(seen)) == (0, (150, 150), seen)
        assert len(set(seen)) > 100
        assert (len(brain.log().results), brain.stats().links, brain.stats().pending_links) == (3, 150, 0)
    assert tree(vault) == tree(source)


KILLED = """
import os, sys
from secondbrain import Brain
from secondbrain.exchange.transfer.imports import run
vault, source, event, chosen = sys.argv[1:]
run.BATCH_FILES, seen = 70, []
def count(name, arguments):
    if name == event:
        seen.append(name)
        if len(seen) == int(chosen):
            os._exit(9)
sys.addaudithook(count)
Brain(vault).import_(source)
"""


@pytest.mark.parametrize(
    ("event", "step"),
    [
        ("os.link", 73),
        pytest.param("os.utime", 30, marks=pytest.mark.slow),
        pytest.param("os.link", 30, marks=pytest.mark.slow),
        pytest.param("os.link", 90, marks=pytest.mark.slow),
    ],
)
def test_a_killed_import_is_finished_by_running_it_again(brain, vault, source, event, step):
    for number in range(100):
        os.utime(write(source, f"Note {number}.md", f"word{number}"), (10**9, 10**9))
    killed = subprocess.run([sys.executable, "-c", KILLED, vault, source, event, str(step)], cwd=ROOT / "scripts")
    assert killed.returncode == 9
    report = brain.import_(source)
    assert (report.added + report.unchanged, report.warnings) == (100, [])
    assert tree(vault) == tree(source)
    assert {path.stat().st_mtime for path in vault.glob("*.md")} == {10**9}
    assert paths(brain.search("word69")) == ["Note 69.md"]


def test_every_file_of_a_large_commit_is_flushed_before_its_journal_is_published(brain, vault, source, monkeypatch):
    from secondbrain.core import files

    flushed = set()

    def flush(descriptor):
        if not (vault / ".secondbrain" / "journal").exists() and not any(vault.glob("*.md")):
            flushed.add(os.fstat(descriptor).st_ino)

    for number in range(files.MANY):
        write(source, f"{number}.md", "text")
    monkeypatch.setattr(files, "_flush", flush)
    brain.import_(source)
    assert len({path.stat().st_ino for path in vault.glob("*.md")} & flushed) == files.MANY


def test_the_terminal_reports_counts_and_asks_for_a_person_after_a_conflict(cli, source, out):
    write(source, "Kiwi.md", "green\n")
    report = json.loads(cli("--json", "import", source).stdout)
    assert [report[name] for name in ("added", "updated", "unchanged", "skipped", "warnings")] == [1, 0, 0, 0, []]
    assert json.loads(cli("--json", "export", "--format", "okf", "--output", out).stdout)["notes"] == 1
    write(out, "Kiwi.md", "---\ntype: Note\n---\nbrown\n")
    assert cli("import", out).returncode == 1
    merged = cli("merge-brain", "--from", out)
    assert (merged.returncode, "brain conflicts" in merged.stderr) == (3, True)
    assert cli("export", "--format", "pdf", "--output", out).stderr.startswith("error: format takes one of markdown")
