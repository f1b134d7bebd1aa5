import os
import time
from unittest import mock

import pytest

from secondbrain import AmbiguousError, NotFoundError
from support import tree, write

PATH = "Work/Café plan.md"


@pytest.fixture(autouse=True)
def notes(vault):
    write(vault, PATH, "---\ntitle: The big plan\naliases: [Roadmap]\nsb_id: abcd1234\n---\n")
    write(vault, "Twin.md", "---\nsb_id: abcd9999\n---\n")
    write(vault, "Home/Twin.md", "")


def test_every_way_to_name_a_note_finds_it(brain, vault):
    refs = ["abcd1234", "ABCD1", PATH, PATH[:-3], f"./{PATH}", f"/{PATH}", "work\\CAFE\u0301 plan", str(vault / PATH)]
    refs += ["Café plan", "Café plan.md", " the BIG plan ", "roadmap", "[[Roadmap]]", "[[Café plan#Costs|costs]]"]
    assert {ref: brain.show(ref).path for ref in refs} == dict.fromkeys(refs, PATH)


@pytest.mark.parametrize(("ref", "listed"), [("Twin", "Home/Twin.md\n  Twin.md"), ("abcd", f"Twin.md\n  {PATH}")])
def test_an_ambiguous_ref_lists_the_candidates(brain, ref, listed):
    with pytest.raises(AmbiguousError, match=listed):
        brain.show(ref)
    assert brain.show("Twin.md").id == "abcd9999"
    assert brain.show("Home/Twin").id == "Home/Twin"


def test_a_title_wins_over_an_alias_and_over_the_start_of_an_id(brain):
    for title in ("Roadmap", "abcd"):
        assert brain.add(title).id == brain.show(title).id


@pytest.mark.parametrize(
    ("ref", "advice"),
    [
        ("The bug plan", 'Did you mean "The big plan"'),
        ("Roadmp", 'Did you mean "The big plan"'),
        ("abc", "brain search abc"),
        (" ", "No note was named"),
        *((ref, "There is no note") for ref in ("../outside.md", "\udcff", "a\0b", "%", "/", "[[]]")),
    ],
    ids=ascii,
)
def test_a_ref_that_fits_nothing_gives_the_next_step(brain, vault, ref, advice):
    write(vault.parent, "outside.md", "not in the Bundle")
    with pytest.raises(NotFoundError, match=advice):
        brain.show(ref)


def test_a_full_path_outside_the_bundle_is_no_note(brain, vault):
    with pytest.raises(NotFoundError):
        brain.show(str(write(vault.parent, "vault2/Twin.md", "")))


def test_a_file_that_was_skipped_says_why(brain, vault):
    write(vault, "Binary.md", b"\x00\x01\x02\xff" * 10)
    with pytest.raises(NotFoundError, match=r"Binary\.md was skipped"):
        brain.show("Binary")


WRITES = {
    "delete": lambda brain, ref: brain.delete(ref),
    "append": lambda brain, ref: brain.append(ref, "More."),
    "update": lambda brain, ref: brain.update(ref, content="Other."),
    "rename": lambda brain, ref: brain.rename(ref, "Other"),
    "supersede": lambda brain, ref: brain.supersede(ref, "Other."),
    "add": lambda brain, ref: brain.add("Other", supersedes=ref),
    "verify": lambda brain, ref: brain.verify(ref),
    "archive": lambda brain, ref: brain.archive(ref),
    "relate": lambda brain, ref: brain.relate(PATH, ref),
}


def assert_no_write_lands(brain, vault, refs):
    before = tree(vault)
    for ref in refs:
        for make in WRITES.values():
            with pytest.raises(NotFoundError):
                make(brain, ref)
    assert tree(vault) == before


@pytest.mark.parametrize("hard", [False, True])
def test_a_path_that_is_gone_names_no_other_note(brain, vault, hard):
    for path in ("Todo.md", "Todo.markdown", "Work/Todo.md", "Old/Work/Todo.md"):
        write(vault, path, "---\naliases: [Todo.md]\n---\n")
    brain.delete("todo.md", hard=hard)
    brain.delete("Work/Todo", hard=hard)
    gone = ["Todo.md", "./Todo.md", "/todo.md", str(vault / "Todo.md"), "Work/Todo", "Work\\Todo.md", "[[Work/Todo]]"]
    assert_no_write_lands(brain, vault, gone)


def test_a_path_that_is_gone_purges_no_other_note(brain, vault):
    for path in ("Todo.md", "Work/Todo.md", ".trash/Home/Todo.md"):
        write(vault, path, "")
    brain.delete("Todo.md", hard=True)
    with pytest.raises(NotFoundError, match=r"give its path:\n  Work/Todo\.md"):
        brain.delete("Todo.md", hard=True)


def test_a_name_goes_on_meaning_the_note_that_was_just_deleted(brain, vault):
    write(vault, "Todo.md", "")
    write(vault, "Work/Todo.md", "")
    os.utime(vault / "Todo.md", (10**9, 10**9))
    brain.add("Roadmap")  # the alias of another note
    brain.add("Employer", "Acme.")
    brain.supersede("Employer", "Initech.")
    deleted = {ref: brain.delete(ref).path for ref in ("Todo", "Roadmap", "Employer")}
    assert_no_write_lands(brain, vault, deleted)
    assert {ref: brain.delete(ref, hard=True).path for ref in deleted} == deleted


def test_a_name_is_free_again_later_or_when_its_place_is_filled(brain):
    brain.delete(brain.add("Roadmap").id)
    with mock.patch("time.time", return_value=time.time() + 25 * 3600):
        assert brain.append("Roadmap", "More.").path == PATH
    brain.delete(brain.add("Lunch").id)
    assert brain.add("Lunch").id == brain.append("Lunch", "More.").id


def test_a_name_that_fits_a_live_and_a_deleted_note_purges_neither(brain):
    brain.delete("Home/Twin.md")
    assert brain.append("Twin", "More.").path == "Twin.md"
    with pytest.raises(AmbiguousError):
        brain.delete("Twin", hard=True)


def test_a_word_is_not_the_start_of_an_id_to_a_write(brain, vault):
    write(vault, "One.md", "---\nsb_id: facade12\n---\n")
    write(vault, "Two.md", "---\nsb_id: 2026abcd\n---\n")
    assert_no_write_lands(brain, vault, ["face", "facade", "2026"])
    assert brain.append("2026a", "More.").path == "Two.md"


@pytest.mark.parametrize("title", ["TCP/IP", "CLAUDE.md", "docs/README.md"])
def test_a_title_that_looks_like_a_path_can_be_written_to(brain, title):
    assert brain.add(title, collection="Work").id == brain.append(title, "More.").id


def test_a_title_that_two_projects_share_deletes_nothing_for_good(brain, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    brain.add("Tests", "Run make.", project=".")
    brain.add("Tests", "Always run them.")
    with pytest.raises(AmbiguousError):
        brain.delete("Tests", hard=True)
