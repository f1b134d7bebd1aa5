import json
import os

import pytest

import secondbrain
from secondbrain import Brain, InvalidError, Query
from support import paths, tree, write


@pytest.fixture
def filled(brain, vault):
    write(vault, "Work/A.md", "[[B]] [[Ghost]] #Plan")
    write(vault, "Work/B.md", "---\ntype: Person\n---\n#plan #x")
    write(vault, "Home/C.md", "[[B]] [[Ghost]]")
    write(vault, "Shelved.md", "---\nsb_archived: true\n---\n")
    write(vault, ".trash/Gone.md", "[[B]] #gone")
    write(vault, "index.md", "# Notes\n\n* [A](Work/A.md)\n")
    return brain


def test_every_exported_name_exists():
    assert all(hasattr(secondbrain, name) for name in secondbrain.__all__)


def test_a_new_user_reads_an_empty_brain_and_the_first_write_makes_it(home):
    with Brain() as brain:
        assert (brain.list().results, brain.log().results, brain.stats().notes, brain.summary().notes) == ([], [], 0, 0)
        assert os.listdir(home) == []
        brain.add("First")
        assert set(tree(home / ".secondbrain" / "okf")) == {"index.md", "First.md"}


def test_reading_leaves_a_vault_as_it_was(filled, vault):
    before = tree(vault, state=True)
    for read in (filled.show, filled.related, filled.traverse, filled.search):
        read("A")
    for read in (
        filled.list,
        filled.tags,
        filled.collections,
        filled.stats,
        filled.summary,
        filled.reindex,
        filled.log,
    ):
        read()
    assert tree(vault, state=True) == before


def test_stats_count_notes_but_not_listings_or_the_trash(filled, vault):
    stats = filled.stats()
    assert (stats.notes, stats.links, stats.pending_links, stats.collections, stats.tags) == (4, 2, 2, 2, 2)
    assert (stats.archived, stats.deleted, stats.private, stats.conflicts, stats.warnings) == (1, 1, 0, 0, [])
    assert os.path.samefile(stats.bundle, vault)


def test_a_summary_outlines_what_its_filters_select(filled):
    summary = filled.summary()
    assert summary.collections == [("Work", 2), ("Home", 1)]
    assert [(name.lower(), count) for name, count in summary.tags] == [("plan", 2), ("x", 1)]
    assert summary.types == [("Note", 2), ("Person", 1)]
    assert (summary.hubs, summary.pending) == ([("Work/B.md", 2)], [("Ghost", 2)])
    work = filled.summary(collection="Work")
    assert (work.notes, work.links, work.pending_links) == (2, 1, 1)


def test_reindex_reports_what_changed(filled, vault):
    assert filled.reindex().notes == 4
    (vault / "Home/C.md").unlink()
    write(vault, "Ghost.md", "")
    report = filled.reindex()
    assert (report.notes, report.links, report.pending_links, report.removed) == (4, 2, 0, 1)
    assert filled.reindex(full=True)[:3] == report[:3]


def test_a_page_names_a_few_bad_files_and_stats_names_them_all(brain, vault):
    for number in range(7):
        write(vault, f"{number}.md", b"\x00\x01\x02\xff" * 10)
    assert brain.list().warnings[5:] == ["2 more files need attention. List them with: brain stats"]
    assert len(brain.stats().warnings) == 7


def test_copied_ids_and_parked_versions_are_reported(brain, vault):
    write(vault, "Copy.md", (vault / brain.add("A").path).read_bytes())
    write(vault, "A.0123abcd.conflict.md", "theirs")
    assert [warning[:24] for warning in brain.stats().warnings] == [
        "A.md and Copy.md have th",
        "1 parked *.conflict.md t",
    ]
    assert brain.show("A.md").flags == ["conflict"]


def test_the_log_pages_and_undo_walks_back(brain):
    for title in "ABC":
        brain.add(title)
    page = brain.log(limit=2)
    assert [commit.paths for commit in page.results + brain.log(offset=page.next_offset).results] == [
        [f"{title}.md"] for title in "CBA"
    ]
    assert [brain.undo().paths, brain.undo().paths, paths(brain.list())] == [["C.md"], ["B.md"], ["A.md"]]


def test_search_takes_a_query_value(filled):
    assert paths(filled.search(Query("Ghost", collection="Home"))) == ["Home/C.md"]


def test_a_misspelt_keyword_is_a_type_error_with_a_suggestion(brain):
    for call in (brain.list, brain.tags, lambda **filters: brain.search("x", **filters)):
        with pytest.raises(TypeError, match=r"Did you mean tag\?"):
            call(tags="a")
    with pytest.raises(TypeError, match=r"Did you mean tags\?"):
        brain.add("A", tag="a")


def test_a_closed_brain_opens_again(filled):
    filled.list()
    filled.close()
    assert filled.show("A").path == "Work/A.md"


def test_a_saved_setting_takes_effect_at_once_and_can_be_unset(home, vault):
    write(vault, "A.md", "")
    with Brain() as brain:
        assert brain.config("bundle", str(vault)) == {"bundle": os.path.realpath(vault), "warnings": []}
        assert paths(brain.list()) == ["A.md"]
        brain.config("bundle", unset=True)
        assert paths(brain.list()) == []
    assert json.loads((home / ".secondbrain" / "config.json").read_text()) == {}


def test_a_setting_that_will_not_work_as_expected_says_so(vault, monkeypatch):
    monkeypatch.setenv("SECONDBRAIN_LOCK_TIMEOUT", "1")
    assert "overrides" in Brain().config("lock_timeout", "5")["warnings"][0]
    assert "There is no folder" in Brain().config("bundle", str(vault / "typo"))["warnings"][0]
    assert "--bundle was given" in Brain(vault).config("bundle", str(vault.parent))["warnings"][0]


@pytest.mark.parametrize(
    ("key", "value", "unset"),
    [("bundel", None, False), ("lock_timeout", "soon", False), (None, None, True), ("db", "x", True)],
)
def test_a_bad_setting_is_refused(home, key, value, unset):
    with pytest.raises(InvalidError):
        Brain().config(key, value, unset=unset)
    assert os.listdir(home) == []
