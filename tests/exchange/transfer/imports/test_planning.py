import shutil

import pytest

from secondbrain import ExistsError, InvalidError
from secondbrain.storage.bundle.layout import ROOT_LISTING
from support import paths, tree, write

TEXT = "One\n\nTwo\n\nThree\n"


def merge_twice(brain, source):
    """Merge, and prove that doing so again changes nothing."""
    report = brain.merge_brain(source)
    before = tree(brain.bundle), brain.log().results
    again = brain.merge_brain(source)
    assert (again.added, again.updated, again.conflicts) == (0, 0, 0)
    assert (tree(brain.bundle), brain.log().results) == before
    return report


@pytest.fixture
def imported(brain, source):
    write(source, "Note.md", TEXT)
    brain.import_(source)


def test_two_brains_become_one_and_the_source_is_only_read(brain, other, source):
    brain.add("Mine", "text")
    ids = [other.add(title, "text").id for title in ("Ada", "Acme")]
    other.relate("Ada", "Acme", type="works_at")
    before = tree(source, state=True)
    assert merge_twice(brain, source).added == 2
    assert [(hit.id, hit.relation) for hit in brain.related(ids[0]).results] == [(ids[1], "works_at")]
    assert tree(source, state=True) == before


def test_two_ids_at_one_path_are_two_notes(brain, other, source):
    mine, theirs = brain.add("Standup", "mine"), other.add("Standup", "theirs")
    with pytest.raises(ExistsError):
        brain.import_(source)
    merge_twice(brain, source)
    assert [brain.show(note.id).path for note in (mine, theirs)] == ["Standup.md", "Standup (2).md"]
    other.append("Standup", "more")
    assert merge_twice(brain, source).updated == 1
    assert (brain.show(mine.id).content, brain.show("Standup (2).md").content) == ("mine", "theirs\n\nmore")


@pytest.mark.usefixtures("imported")
def test_a_change_in_the_source_alone_is_taken_as_it_is(brain, vault, source):
    for text in ("One\n\nDeux\n", TEXT):
        write(source, "Note.md", text)
        assert merge_twice(brain, source).updated == 1
        assert tree(vault) == {"Note.md": text.encode()}


@pytest.mark.usefixtures("imported")
def test_a_change_here_alone_is_kept(brain, vault, source):
    write(vault, "Note.md", "Un\n")
    assert merge_twice(brain, source).unchanged == 1
    assert tree(vault) == {"Note.md": b"Un\n"}


@pytest.mark.usefixtures("imported")
def test_changes_on_both_sides_are_combined(brain, vault, source):
    write(vault, "Note.md", TEXT.replace("One", "Un"))
    write(source, "Note.md", TEXT.replace("Three", "Trois"))
    merge_twice(brain, source)
    write(source, "Note.md", TEXT.replace("Three", "Trois").replace("Two", "Deux"))
    merge_twice(brain, source)
    assert tree(vault) == {"Note.md": b"Un\n\nDeux\n\nTrois\n"}


@pytest.mark.parametrize("word", ["Dos", "Zwei", "Due", "Twee"])  # with no dates, the hash picks the winner
def test_a_clash_is_parked_once_even_with_no_record_of_the_first_merge(brain, vault, source, word):
    write(vault, "Note.md", "Mine\n\n" + TEXT.replace("Two", "Deux"))
    write(source, "Note.md", TEXT.replace("Two", word) + "\nTheirs\n")
    assert merge_twice(brain, source).conflicts == 1
    before = tree(vault)
    assert all(text.encode() in b"".join(before.values()) for text in ("Mine", "Deux", word, "Theirs"))
    shutil.rmtree(vault / ".secondbrain")
    assert merge_twice(brain, source).unchanged == 1
    assert tree(vault) == before


@pytest.mark.parametrize("keep", ["current", "parked"])
def test_a_conflict_that_was_settled_stays_settled(brain, vault, source, keep):
    write(vault, "Note.md", "mine\n")
    write(source, "Note.md", "theirs\n")
    brain.merge_brain(source)
    brain.resolve("Note", keep=keep)
    assert merge_twice(brain, source).unchanged == 1
    assert list(tree(vault)) == ["Note.md"]


@pytest.mark.parametrize("hard", [False, True])
def test_a_note_deleted_here_is_not_brought_back(brain, other, source, hard):
    other.add("Ours", "text")
    write(source, "Foreign.md", "text")
    brain.merge_brain(source)
    for title in ("Ours", "Foreign"):
        brain.delete(title, hard=hard)
    assert merge_twice(brain, source).skipped == 2
    assert paths(brain.list()) == []
    assert brain.import_(source).added == (2 if hard else 0)


@pytest.mark.usefixtures("imported")
def test_a_note_deleted_in_the_source_stays(brain, other, source):
    other.delete("Note")
    merge_twice(brain, source)
    assert paths(brain.list()) == ["Note.md"]


def test_a_note_is_followed_by_its_id_through_renames_on_either_side(brain, other, source):
    first, second = other.add("First", TEXT), other.add("Second", TEXT + "Four")
    brain.merge_brain(source)
    brain.update(first.id, collection="Here")
    other.append(first.id, "More")
    other.rename(second.id, "Renamed")
    assert merge_twice(brain, source).conflicts == 0
    assert sorted(paths(brain.list())) == ["Here/First.md", "Renamed.md"]
    assert brain.show(first.id).content == TEXT + "\nMore\n"


@pytest.mark.usefixtures("imported")
def test_a_note_with_no_id_is_followed_when_the_source_renames_it(brain, vault, source):
    (source / "Note.md").rename(source / "Renamed.md")
    merge_twice(brain, source)
    assert tree(vault) == tree(source)


@pytest.mark.usefixtures("imported")
def test_a_note_with_no_id_is_followed_when_it_is_moved_here(brain, vault, source):
    brain.update("Note", collection="Here")
    assert merge_twice(brain, source).unchanged == 1
    write(source, "Note.md", "New\n")
    merge_twice(brain, source)
    assert tree(vault) == {"Here/Note.md": b"New\n"}


@pytest.mark.usefixtures("imported")
def test_another_source_is_not_taken_for_an_edit_of_the_first(brain, vault, tmp_path):
    write(tmp_path, "second/Note.md", "Unrelated\n")
    assert merge_twice(brain, tmp_path / "second").conflicts == 1
    assert set(tree(vault).values()) == {TEXT.encode(), b"Unrelated\n"}


def test_an_older_copy_put_in_the_place_of_the_source_overwrites_nothing(brain, vault, source):
    for day, text in (("02", "new"), ("01", "old")):
        write(source, "Note.md", f"---\ntimestamp: 2026-01-{day}T00:00:00Z\n---\n{text}\n")
        merge_twice(brain, source)
    assert brain.show("Note").content == "new"


def test_our_own_earlier_version_is_no_conflict(brain, vault, source):
    brain.add("Note", "old")
    shutil.copy(vault / "Note.md", source)
    brain.update("Note", content="new")
    assert merge_twice(brain, source).unchanged == 1


def test_a_distilled_bundle_is_edited_and_merged_back(brain, vault, out):
    write(vault, "Edited there.md", TEXT)
    write(vault, "Edited here.md", TEXT)
    brain.distill(out)
    write(out, "Edited there.md", "there\n")
    write(vault, "Edited here.md", "here\n")
    assert merge_twice(brain, out).conflicts == 0
    assert [brain.show(f"Edited {where}").content for where in ("there", "here")] == ["there", "here"]


@pytest.mark.parametrize("shared_by", ["merge", "distill"])
def test_a_fact_that_was_superseded_there_gives_its_path_to_its_successor(brain, other, vault, source, shared_by):
    if shared_by == "merge":
        other.add("Home", "Leeds", valid_from="2020-01-01")
        brain.merge_brain(source)
    else:
        brain.add("Home", "Leeds", valid_from="2020-01-01")
        brain.distill(source)
    other.supersede("Home", "York", valid_from="2024-01-01")
    assert merge_twice(brain, source).conflicts == 0
    assert tree(vault) == {path: data for path, data in tree(source).items() if path != "index.md"}


def test_copied_files_that_share_an_id_all_come_in_once(brain, vault, source):
    for name in ("A", "B"):
        write(source, f"{name}.md", f"---\nsb_id: same\n---\n{name}\n")
    assert merge_twice(brain, source).added == 2
    assert tree(vault) == tree(source)


def test_an_attachment_follows_the_source_but_never_replaces_one_changed_here(brain, vault, source):
    write(source, "Note.md", "![[a.png]]")
    for data in (b"one", b"two"):
        write(source, "a.png", data)
        merge_twice(brain, source)
        assert (vault / "a.png").read_bytes() == data
    write(vault, "a.png", b"mine")
    write(source, "a.png", b"three")
    assert [path for path, _ in merge_twice(brain, source).skipped_files] == ["a.png"]
    assert (vault / "a.png").read_bytes() == b"mine"


def test_merge_brain_takes_a_folder(brain, source):
    with pytest.raises(InvalidError, match="import --merge"):
        brain.merge_brain(write(source, "a.json", "[]"))


def retype(file, old, new):
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def distilled(brain, out):
    brain.add("Note", TEXT)
    brain.distill(out)


@pytest.mark.usefixtures("distilled")
@pytest.mark.parametrize(("old", "new"), [("One", "Un"), ("One\n\n", "")], ids=["changed", "removed"])
def test_edits_on_both_sides_of_a_distill_are_combined(brain, vault, out, old, new):
    retype(out / "Note.md", old, new)
    retype(vault / "Note.md", "Three", "Trois")
    report = merge_twice(brain, out)
    assert (report.updated, report.warnings) == (1, [])
    assert brain.show("Note").content == "One\n\nTwo\n\nTrois\n".replace(old, new)


@pytest.mark.usefixtures("distilled")
def test_an_edit_that_is_taken_back_in_the_distilled_bundle_is_taken_back_here(brain, out):
    for old, new in (("One", "Un"), ("Un", "One")):
        retype(out / "Note.md", old, new)
        assert merge_twice(brain, out).updated == 1
        assert brain.show("Note").content.startswith(new)


@pytest.mark.usefixtures("distilled")
def test_a_second_distill_is_the_common_version_from_then_on(brain, vault, out):
    merge_twice(brain, out)
    brain.append("Note", "Four")
    brain.distill(out)
    retype(out / "Note.md", "\nFour\n", "")
    retype(vault / "Note.md", "One", "Un")
    merge_twice(brain, out)
    assert brain.show("Note").content == "Un\n\nTwo\n\nThree\n"


@pytest.mark.usefixtures("distilled")
def test_a_merge_says_when_it_cannot_tell_that_an_edit_was_taken_back(brain, vault, out):
    retype(out / "Note.md", "One", "Un")
    retype(vault / "Note.md", "Three", "Trois")
    merge_twice(brain, out)
    retype(out / "Note.md", "Un", "One")
    assert any("Note.md" in warning and "changed back" in warning for warning in merge_twice(brain, out).warnings)


def test_a_merge_says_when_it_cannot_tell_that_a_line_was_removed(brain, vault, out):
    write(vault, "Note.md", TEXT)
    brain.distill(out)
    retype(out / "Note.md", "One\n\n", "")
    write(vault, "Note.md", TEXT + "\nFour\n")
    assert any("Note.md" in warning and "removed there" in warning for warning in merge_twice(brain, out).warnings)


@pytest.mark.parametrize("side", ["here", "there"])
def test_an_attachment_that_changed_on_one_side_of_a_distill_stays_changed(brain, vault, out, side):
    write(vault, "Note.md", "![[a.png]]")
    write(vault, "a.png", "old")
    brain.distill(out)
    write(vault if side == "here" else out, "a.png", "new")
    assert (merge_twice(brain, out).skipped, tree(vault)["a.png"]) == (0, b"new")


def test_a_merge_that_was_undone_can_be_made_again(brain, vault, source):
    write(vault, "Note.md", TEXT)
    write(source, "Note.md", TEXT + "\nFour\n")
    brain.merge_brain(source)
    brain.undo()
    assert merge_twice(brain, source).updated == 1
    assert tree(vault) == tree(source)


def test_the_listings_of_our_own_export_do_not_come_back(brain, vault, out):
    write(vault, "index.md", ROOT_LISTING)
    brain.add("Note", "text", collection="Work")
    before = tree(vault)
    brain.export(out, "okf")
    assert (merge_twice(brain, out).skipped, tree(vault)) == (2, before)
