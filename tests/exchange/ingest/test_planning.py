import os

import pytest

from secondbrain import Brain, NotFoundError
from secondbrain.core.errors import UsageError
from secondbrain.exchange.ingest import kinds, planning, run
from support import holds, paths, tree, write


def test_an_unchanged_source_changes_nothing(brain, vault, save):
    brain.ingest(source := save("a b#.txt", "One"))
    before = tree(vault, state=True)
    assert brain.ingest([source, source.parent, save("a b#.txt", "One")])[:4] == (0, 0, 1, 0)
    assert tree(vault, state=True) == before


def test_a_changed_source_replaces_only_its_own_text(brain, save):
    brain.ingest(save("a.txt", "One"), tags="paper")
    first = brain.update("a", title="Mine", collection="Work", add_tags="keep", set={"rating": 7, "sb_archived": True})
    brain.append("Mine", "My remark.")
    assert brain.ingest(save("a.txt", "Two, and longer"), tags="new").updated == 1
    note = brain.show("Mine")
    assert (note.id, note.path, note.content) == (first.id, "Work/Mine.md", "Two, and longer\n\nMy remark.")
    assert (note.tags, note.metadata["rating"], note.flags) == (["paper", "keep", "new"], 7, ["archived"])


@pytest.mark.parametrize("edited", ["Won", "One more", "Before One", ""])
def test_edited_text_is_replaced_only_by_force(cli, save, edited):
    with Brain() as brain:
        brain.ingest(source := save("a.txt", "One"))
        brain.update("a", content=edited)
        assert brain.ingest(source).unchanged == 1
        done = cli("ingest", save("a.txt", "Two"))
        assert (done.returncode, "--force" in done.stderr, brain.show("a").content) == (3, True, edited)
        assert (brain.ingest(source, force=True).updated, brain.show("a").content) == (1, "Two")
        brain.undo()
        assert brain.show("a").content == edited


def test_an_edit_made_while_the_source_is_read_is_kept(brain, vault, save, monkeypatch):
    brain.ingest(save("a.txt", "One"))
    extract, note = kinds.extract, vault / "Sources" / "a.md"
    edited = note.read_bytes().replace(b"One", b"Mine")
    monkeypatch.setattr(kinds, "extract", lambda *given: note.write_bytes(edited) and extract(*given))
    assert (brain.ingest(save("a.txt", "Two")).conflicts, note.read_bytes()) == (1, edited)


def test_other_line_ends_are_no_edit(brain, vault, save):
    brain.ingest(save("a.txt", "One\nline"))
    write(vault, "Sources/a.md", (vault / "Sources/a.md").read_bytes().replace(b"\n", b"\r\n"))
    assert brain.ingest(save("a.txt", "Two\nlines")).updated == 1


def test_a_deleted_or_superseded_note_is_not_brought_back(brain, save):
    brain.ingest([save("a.txt", "One"), save("b.txt", "One")])
    brain.delete("a")
    brain.supersede("b", "Mine")
    report = brain.ingest([save("a.txt", "Two"), save("b.txt", "Two")])
    assert [("trash" in one.reason, "superseded" in one.reason) for one in report.skipped_files] == [(1, 0), (0, 1)]
    assert paths(brain.search("two")) == []


def test_a_note_that_only_cites_the_source_or_has_its_title_is_left_alone(brain, save):
    source = save("a.txt", "One")
    brain.add("a", "Mine", collection="Sources", source=source.as_uri())
    assert brain.ingest([source, save("A.rst", "Two")]).added == 2
    assert [brain.show(title).content for title in ("a", "a (2)", "A (3)")] == ["Mine", "One", "Two"]


def test_a_long_document_goes_on_in_parts_that_grow_and_shrink_with_it(brain, save, monkeypatch):
    monkeypatch.setattr(planning, "PART_BYTES", 101)
    brain.ingest(save("a.txt", "é" * 70))
    assert [brain.show(title).content for title in ("a", "a (part 2)")] == ["é" * 50, "é" * 20]
    brain.update("a", add_tags="private")
    assert paths(brain.list()) == []
    brain.ingest(save("a.txt", "\n\n".join(word * 15 for word in ("one ", "two ", "six "))))
    assert paths(brain.search("six", private=True)) == ["Sources/a (part 3).md"]
    assert paths(brain.list()) == []
    brain.ingest(source := save("a.txt", "Short"))
    assert paths(brain.search("two six", private=True)) == []
    assert brain.ingest(source).unchanged == 1


def test_a_private_source_that_has_moved_gets_no_public_note(brain, save):
    brain.ingest([save("a.txt", "Zebra")], private=True)
    moved = save("Moved/a.txt", "Zebra")
    report = brain.ingest([moved, save("b.txt", "Other")])
    assert "public copy" in report.skipped_files[0].reason
    assert paths(brain.list()) == ["Sources/b.md"]
    assert brain.ingest(moved, private=True).added == 1


def test_a_folder_keeps_its_shape_and_gives_up_no_secret(brain, vault, save, tmp_path):
    folder = save("top.txt", "Top").parent
    save("Sub/deep.md", "Deep")
    save("prod.key/b.md", "Only its folder is named like a key.")
    for name in (".env", "prod.env", "id_rsa", ".git/a.txt", "~$a.docx", "a.py", "node_modules/a.md"):
        save(name, "zebra")
    save("key.txt", "zebra" + "a" * 38 + "=")
    save("pem.txt", "-----BEGIN RSA PRIVATE KEY-----\nzebra")
    outside = write(tmp_path, "outside/a.txt", "zebra")
    os.symlink(outside, folder / "link.txt")
    os.symlink(outside.parent, folder / "linked")
    assert brain.ingest(folder)[:4] == (3, 0, 0, 11)
    assert sorted(paths(brain.list())) == [f"Sources/papers/{name}.md" for name in ("Sub/deep", "prod.key/b", "top")]
    os.symlink(folder / "id_rsa", folder / "harmless.txt")
    assert brain.ingest([folder / ".env", folder / "harmless.txt", vault]).added == 0
    assert not holds(vault, "zebra")


def test_a_dry_run_and_a_wrong_name_write_nothing(brain, vault, save, tmp_path):
    both = [save("a.txt", "One"), save("b.txt", "Two")]
    assert brain.ingest(both, dry_run=True).added == 2
    assert Brain(tmp_path / "new").ingest(both, dry_run=True).added == 2
    with pytest.raises(NotFoundError):
        brain.ingest([*both, tmp_path / "nothing"])
    with pytest.raises(UsageError):
        brain.ingest(both, description="Which?")
    assert (os.listdir(vault), (tmp_path / "new").exists()) == ([], False)


def test_an_interrupted_run_goes_on(vault, save, monkeypatch):
    def interrupt(done, total):
        if (done, total) == (2, 3):
            raise KeyboardInterrupt

    monkeypatch.setattr(run, "_BATCH_BYTES", 0)
    sources = [save(f"{name}.txt", name) for name in "abc"]
    with Brain(vault, progress=interrupt) as brain, pytest.raises(KeyboardInterrupt):
        brain.ingest(sources)
    with Brain(vault) as brain:
        assert brain.ingest(sources)[:3] == (1, 0, 2)


def test_status_says_how_each_source_stands(cli, brain, save):
    folder = save("a.txt", "A").parent
    brain.ingest([folder, save("b.txt", "B"), gone := save("c é.txt", "C"), save("d.txt", "D")])
    save("b.txt", "Changed")
    gone.unlink()
    save("e.txt", "E")
    brain.update("a", content="Mine")
    brain.update("d", add_tags="private")
    page = brain.ingest_status()
    assert [(row.state, row.edited) for row in page.results] == [("current", 1), ("changed", 0), ("missing", 0)]
    assert "1 private" in page.warnings[0]
    assert [row[1:3] for row in brain.ingest_status(folder).results[2:]] == [("current", None), ("new", None)]
    assert "changed " in cli("--bundle", brain.bundle, "ingest", "--status").stdout


def test_a_mark_in_the_source_makes_the_note_private_for_good(brain, save):
    brain.ingest([save("a.md", "---\ntype: Episode\n---\nOne"), save("b.txt", "One #private")])
    assert brain.ingest([save("a.md", "Two"), save("b.txt", "Two")]).updated == 2
    assert (paths(brain.list()), len(paths(brain.search("two", private=True)))) == ([], 2)
