"""Folders: what they hold, and what they never replace."""

import os

import pytest

from exchange.transfer.okf_rules import problems, split
from secondbrain import Brain, ExistsError, InvalidError, NotFoundError, RefusedError
from support import paths, tree, write


def test_obsidian_gets_links_by_file_name_and_relations_as_properties(brain, vault, out):
    brain.add("Call: 9/10?", "text")
    brain.add("Plan", "text", collection="Old")
    brain.add("Plan", "text", collection="New")
    brain.add("Notes", "[[Call: 9/10?#Part]] `[[Call: 9/10?]]` [[Old/Plan]]\n\n| ![[Call: 9/10?]] |", set={"about": 7})
    for target, kind in (("New/Plan", "depends_on"), ("Call: 9/10?", "depends_on"), ("Old/Plan", "about")):
        brain.relate("Notes", target, type=kind)
    before = tree(vault, state=True)
    brain.export(out, "markdown")
    head, body = split((out / "Notes.md").read_bytes())
    assert head["depends_on"] == ["[[New/Plan]]", "[[Call - 9-10]]"]
    assert (head["about"], head["related_about"]) == (7, ["[[Old/Plan]]"])
    assert body == (
        "\n[[Call - 9-10#Part|Call: 9/10?]] `[[Call: 9/10?]]` [[Old/Plan]]\n\n| ![[Call - 9-10\\|Call: 9/10?]] |\n"
    )
    assert tree(vault, state=True) == before
    with Brain(out) as exported:
        exported.export(out.parent / "again")
    assert tree(out.parent / "again") == tree(out)


@pytest.fixture
def dated(brain):
    brain.add("Now", "text", tags="a")
    brain.add("Ended", "text", tags="a", valid_to="2001-01-01")
    brain.add("Coming", "text", valid_from="2999-01-01")
    brain.add("Shelved", "text", tags="a", set={"sb_archived": True})
    brain.add("Deleted", "text", tags="a")
    brain.delete("Deleted")


@pytest.mark.usefixtures("dated")
@pytest.mark.parametrize(
    ("filters", "names"),
    [
        ({}, "Coming Ended Now Shelved"),
        ({"tag": "a"}, "Ended Now Shelved"),
        ({"as_of": "2020-01-01"}, "Now Shelved"),
        ({"offset": 1, "limit": 2}, "Ended Now"),
    ],
    ids=str,
)
def test_an_export_holds_the_past_and_the_archive_unless_given_a_time(brain, out, filters, names):
    brain.export(out, **filters)
    assert sorted(tree(out)) == [f"{name}.md" for name in names.split()]


def test_exporting_again_brings_the_folder_up_to_date_and_leaves_other_files(brain, out):
    for title in ("Kept", "Edited", "Renamed"):
        brain.add(title, "text", collection=title)
    write(out, "Mine.md", "mine")
    brain.export(out)
    brain.append("Edited", "more")
    brain.update("Renamed", collection="")
    assert "Removed 1 file" in brain.export(out).warnings[0]
    assert tree(out) == tree(brain.bundle) | {"Mine.md": b"mine"}
    assert sorted(path.name for path in out.iterdir()) == ["Edited", "Kept", "Mine.md", "Renamed.md"]


@pytest.mark.parametrize("form", ["markdown", "okf", "json", "csv"])
@pytest.mark.parametrize("exported_before", [False, True])
def test_a_file_that_it_did_not_write_stops_the_whole_export(brain, out, form, exported_before):
    brain.add("Z", "text")
    output = out if form in ("markdown", "okf") else out / "Z.md"
    if exported_before:
        brain.export(output, form)
    brain.add("A", "text")
    write(out, "Z.md", "mine")
    before = tree(out)
    with pytest.raises(ExistsError, match=r"Z\.md"):
        brain.export(output, form)
    assert tree(out) == before


def test_a_file_that_was_already_the_same_does_not_become_the_exports_own(brain, source):
    write(source, "Note.md", "original")
    brain.import_(source)
    brain.export(source)
    brain.append("Note", "more")
    with pytest.raises(ExistsError):
        brain.export(source)
    brain.delete("Note")
    brain.export(source)
    assert tree(source) == {"Note.md": b"original"}


def test_an_export_that_is_interrupted_leaves_the_old_one_and_can_be_run_again(vault, out):
    def interrupt(done, total):
        if any(out.glob(".export-*")):
            raise KeyboardInterrupt

    write(vault, "A.md", "old")
    with Brain(vault) as brain, Brain(vault, progress=interrupt) as interrupted:
        brain.export(out)
        write(vault, "A.md", "newer")
        with pytest.raises(KeyboardInterrupt):
            interrupted.export(out)
        assert tree(out) == {"A.md": b"old"}
        brain.export(out)
    assert tree(out) == {"A.md": b"newer"}


def test_a_wrong_request_is_refused_with_advice(brain, vault, source, out):
    brain.add("Note", "text")
    for output, options, error in (
        (vault / "copy", {}, RefusedError),
        (vault.parent, {}, RefusedError),
        (write(source, "file", "text"), {}, InvalidError),
        (source, {"format": "json"}, InvalidError),
        (out, {"format": "pdf"}, InvalidError),
        (out, {"format": "csv", "attachments_from": source}, InvalidError),
        (out, {"attachments_from": source / "missing"}, NotFoundError),
        (source / "inside", {"attachments_from": source}, RefusedError),
        (out, {"tag": "nothing"}, NotFoundError),
    ):
        with pytest.raises(error):
            brain.export(output, **options)
    assert not out.exists()


def test_the_attachments_that_notes_use_go_with_them(brain, vault, out):
    write(vault, "Note.md", "![[a.png|300]]")
    for name in ("Files/a.png", "Files/b.png"):
        write(vault, name, name)
    report = brain.export(out, "okf")
    assert (report.attachments, sorted(tree(out))) == (1, ["Files/a.png", "Note.md", "index.md"])
    assert (out / "Note.md").read_text().endswith("![a.png](/Files/a.png)")
    assert any("1 other file" in warning for warning in report.warnings)


def test_a_vaults_other_files_are_mirrored_but_not_its_notes_or_secrets(brain, source, out):
    brain.add("Note", "text")
    wanted = {"Files/a.png": b"png", "Board.canvas": b"{}"}
    unwanted = {"Theirs.md": "text", ".obsidian/plugins/x/data.json": "{}", "a.env": "x", "k.txt": "A" * 43 + "="}
    for path, content in (wanted | unwanted).items():
        write(source, path, content)
    assert brain.export(out, attachments_from=source).attachments == 2
    assert tree(out) == tree(brain.bundle) | wanted


@pytest.mark.parametrize(("path", "cause"), [("A.png", "Two different files"), ("Work", "both a file and a folder")])
def test_two_files_for_one_destination_are_refused(brain, vault, source, out, path, cause):
    write(vault, "Work/Note.md", "![[a.png]]")
    write(vault, "a.png", "one")
    write(source, path, "other")
    with pytest.raises(RefusedError, match=cause):
        brain.export(out, attachments_from=source)
    assert not out.exists()


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_symbolic_links_are_refused_in_the_vault_and_in_the_output(brain, source, out, tmp_path):
    brain.add("Note", "text", collection="Work")
    (source / "a.png").symlink_to(write(tmp_path, "elsewhere/secret", "secret"))
    with pytest.raises(RefusedError, match=r"a\.png"):
        brain.export(out, attachments_from=source)
    out.mkdir()
    (out / "Work").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(ExistsError, match="Work"):
        brain.export(out)
    assert list(tree(tmp_path / "elsewhere")) == ["secret"]


@pytest.mark.parametrize(("depth", "titles"), [(0, "A"), (1, "A B In"), (2, "A B C In"), (9, "A B C D In")])
def test_distill_takes_the_neighbours_to_a_depth_and_leaves_the_source_alone(brain, vault, out, depth, titles):
    for title, text in {"A": "#pick [[B]] [[Ended]]", "B": "[[C]]", "C": "[[D]]", "D": "", "In": "[[A]]"}.items():
        brain.add(title, text)
    brain.add("Ended", "#pick [[Beyond]]", valid_to="2001-01-01")
    brain.add("Beyond", "")
    before = tree(vault, state=True)
    assert brain.distill(out, tag="pick", depth=depth).notes == len(titles.split())
    with Brain(out) as distilled:
        assert paths(distilled.list(sort="title")) == [f"{title}.md" for title in titles.split()]
    assert all(data == before[path] for path, data in tree(out).items() if path != "index.md")
    assert (problems(out), tree(vault, state=True)) == ({}, before)


def test_an_export_without_the_vault_keeps_the_files_that_came_from_it(brain, source, out):
    brain.add("Note", "text")
    write(source, "a.png", "the last copy")
    brain.export(out, attachments_from=source)
    assert "Kept 1 file" in brain.export(out).warnings[0]
    assert (brain.export(out).warnings, sorted(tree(out))) == ([], ["Note.md", "a.png"])


def test_other_filters_remove_only_what_the_bundle_still_has(brain, out):
    for title, tag in (("Moved out", "a"), ("Still here", "a"), ("Next", "b")):
        brain.add(title, "text", tags=tag)
    brain.distill(out, tag="a")
    brain.delete("Moved out", hard=True)
    brain.distill(out, tag="b")
    assert sorted(tree(out)) == ["Moved out.md", "Next.md", "index.md"]


def test_a_bundle_that_has_lost_its_notes_does_not_empty_its_export(brain, vault, out):
    write(vault, "Note.md", "text")
    brain.export(out)
    (vault / "Note.md").unlink()
    brain.export(out)
    assert tree(out) == {"Note.md": b"text"}


@pytest.mark.parametrize("name", ["Changed.md", "Gone.md", "New.md"])
def test_a_file_that_is_saved_during_an_export_is_kept(brain, vault, out, name):
    def save(done, total):
        if any(out.glob(".export-*")):
            write(out, name, "mine")

    for title in ("Changed", "Gone"):
        brain.add(title, "text")
    brain.export(out)
    brain.append("Changed", "more")
    brain.rename("Gone", "New")
    with Brain(vault, progress=save) as slow, pytest.raises(ExistsError, match=name):
        slow.export(out)
    assert tree(out)[name] == b"mine"


def test_names_that_differ_only_in_case_are_refused_where_the_disk_ignores_it(brain, vault, out, monkeypatch):
    write(vault, "a.md", "one")
    write(vault, "A.md", "two")
    if len(tree(vault)) < 2:
        pytest.skip("needs a disk that tells case apart")
    assert brain.export(out / "exact").notes == 2
    exists = os.path.exists
    monkeypatch.setattr(os.path, "exists", lambda path: ".EXPORT-" in str(path) or exists(path))
    with pytest.raises(RefusedError, match="only in case"):
        brain.export(out / "folding")
    assert tree(out / "folding") == {}
