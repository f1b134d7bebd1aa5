"""Facts that change."""

import os

import pytest

from notes.in_process import printed
from secondbrain import ExistsError, InvalidError, RefusedError
from secondbrain.registry import COMMANDS
from support import cli_json, holds, paths, tree, write

CHANGES = [
    ("Initech", "2021-03-01T09:00:00+09:00"),
    ("Globex", "2023-06-15T23:30:00-08:00"),
    ("Hooli", "2025-01-01T00:00Z"),
]
WHEN = {
    "1999-01-01T00:00:00Z": "Acme",
    "2021-02-28T23:59:59Z": "Acme",
    "2021-03-01T08:59:59.999+09:00": "Acme",
    "2021-03-01T00:00:00Z": "Initech",
    "2021-02-28T19:00:00-05:00": "Initech",
    "2023-06-16T07:29:59Z": "Initech",
    "2023-06-16T07:30:00Z": "Globex",
    "2025-01-01T05:29:59+05:30": "Globex",
    "2024-12-31T14:00:00-10:00": "Hooli",
    "now": "Hooli",
}


def said(page):
    return [hit.snippet for hit in page.results]


@pytest.fixture(params=["in place", "new titles", "encrypted", "by hand"])
def employer(request, brain, vault):
    if request.param == "by hand":
        write(vault, "Job 0.md", "Ada works at Acme.")
        for number, (name, start) in enumerate(CHANGES, 1):
            head = f'sb_supersedes: "[[Job {number - 1}]]"\n{"created" if number == 2 else "sb_valid_from"}: {start}'
            write(vault, f"Job {number}.md", f"---\n{head}\n---\nAda works at {name}.")
        return "Job 3"
    if request.param == "encrypted":
        brain.crypto_init()
    note = brain.add("Employer", "Ada works at Acme.", tags="private" if request.param == "encrypted" else "")
    for name, start in CHANGES:
        title = f"Job at {name}" if request.param == "new titles" else None
        note = brain.supersede(note.title, f"Ada works at {name}.", title=title, valid_from=start)
    return note.title


def test_a_fact_that_changed_three_times_answers_rightly_at_each_instant(brain, employer):
    for _ in range(2):
        for instant, name in WHEN.items():
            for text in ("where does Ada work?", ""):
                assert said(brain.recall(text, as_of=instant, private=True)) == [f"Ada works at {name}."], instant
        assert said(brain.search("Ada", private=True)) == ["Ada works at Hooli."]
        brain.close()
        os.remove(brain.db)


def test_show_gives_the_chain_from_any_of_its_notes(brain, employer):
    chain = brain.show(employer).chain
    assert [brain.show(fact.path).content.split()[-1] for fact in chain] == ["Acme.", "Initech.", "Globex.", "Hooli."]
    starts = ["2021-03-01T00:00:00Z", "2023-06-16T07:30:00Z", "2025-01-01T00:00:00Z"]
    assert [(fact.valid_from, fact.valid_to) for fact in chain] == list(
        zip([None, *starts], [*starts, None], strict=True)
    )
    assert (brain.show(chain[1].id).chain, "superseded" in brain.show(chain[1].id).flags) == (chain, True)


@pytest.mark.parametrize(
    "employer",
    ["in place", *(pytest.param(way, marks=pytest.mark.slow) for way in ("new titles", "encrypted", "by hand"))],
    indirect=True,
)
@pytest.mark.parametrize(("zone", "name"), [("UTC-14", "Globex"), ("UTC+11", "Hooli")])
def test_a_day_begins_by_the_clock_of_whoever_asks(brain, vault, employer, zone, name):
    page = cli_json("--bundle", vault, "recall", "--as-of", "1 January 2025", "--private", env={"TZ": zone})
    assert [hit["snippet"] for hit in page["results"]] == [f"Ada works at {name}."]


def test_the_successor_takes_the_name_the_links_and_what_the_note_is_about(brain, vault):
    about = {"type": "Trait", "tags": "job", "subject": "Ada", "project": "atlas", "collection": "People"}
    old = brain.add("Employer", "Acme.", **about, source="cv.pdf", set={"aliases": ["Job"], "rating": 7})
    brain.add("Ada", "See [[Employer]] and [[Job]].")
    brain.add("Team", "text")
    brain.relate("Team", "Employer")
    before = tree(vault)
    new = brain.supersede("Employer", "Initech.", valid_from="2026-03-01")
    assert (new.path, new.type, new.tags, new.sources) == (old.path, "Trait", ["job"], [])
    assert {"sb_subject", "sb_project", "aliases"} <= new.metadata.keys() - {"rating"}
    assert "rating" not in new.metadata
    assert (brain.show(old.id).path, brain.show(old.id).title) == ("People/Employer (until 2026-03-01).md", "Employer")
    assert brain.show("Employer").id == brain.show("Job").id == new.id
    assert sorted(paths(brain.related("Employer"))) == ["Ada.md", "Team.md"]
    assert "already says this" in brain.supersede("Employer", "Initech.").warnings[0]
    brain.undo()
    assert tree(vault) == before


def test_add_supersedes_a_note_of_the_same_title_as_agents_ask_it_to(brain):
    brain.add("Editor", "Vim.")
    for name in ("Helix.", "Zed."):
        COMMANDS["add"].run(brain, {"title": "Editor", "content": name, "supersedes": "Editor"})
    assert (said(brain.list()), len(brain.show("Editor").chain)) == (["Zed."], 3)
    assert [brain.show(fact.id).content for fact in brain.show("Editor").chain] == ["Vim.", "Helix.", "Zed."]
    with pytest.raises(ExistsError, match=r"at Editor\.md"):
        brain.add("Editor", "Emacs.")


def test_a_foreign_note_keeps_its_text_title_and_date(brain, vault):
    os.utime(write(vault, "Editor.md", "Vim.\r\n"), (1e9, 1e9))
    brain.supersede("Editor", "Helix.")
    (hit,) = brain.recall("editor", as_of="2020-01-01").results
    assert (hit.title, hit.created_at) == ("Editor", "2001-09-09T01:46:40Z")
    assert (vault / hit.path).read_bytes().endswith(b"---\r\nVim.\r\n")


def test_a_change_that_lies_ahead_does_not_hold_yet(brain):
    brain.add("Office", "Berlin.")
    brain.supersede("Office", "Lisbon.", valid_from="in 2 months")
    assert (said(brain.list()), said(brain.recall(as_of="in 3 months"))) == (["Berlin."], ["Lisbon."])


def test_a_private_fact_has_a_private_successor_and_a_public_chain_hides_private_ones(brain, vault):
    brain.crypto_init()
    brain.add("Zebra", "zebra #private")
    brain.add("Public", "text")
    brain.relate("Public", "Zebra")
    assert "private" in brain.supersede("Zebra", "zebra again").flags
    assert paths(brain.related("Public", private=True)) == ["Zebra.md"]
    brain.supersede("Public", "zebra", title="Zebra 2", tags="private")
    assert [fact.title for fact in brain.show("Public").chain] == ["Public"]
    assert not holds(vault, "zebra")


def test_two_successors_are_a_fork_until_one_is_closed(brain, vault):
    old = brain.add("City", "Berlin.")
    brain.supersede("City", "Lisbon.", title="Lisbon", valid_from="2024-01-01")
    write(vault, "Porto.md", f"---\nsb_supersedes: {old.id}\ncreated: 2024-02-01\n---\nPorto.")
    fork = "Lisbon.md and Porto.md each replace the same fact, which is a fork."
    assert all(
        report.warnings[0].startswith(fork) for report in (brain.show("City"), brain.show("Porto"), brain.stats())
    )
    assert sorted(said(brain.list())) == ["Lisbon.", "Porto."]
    brain.update("Porto", valid_to="now")
    assert (brain.summary().warnings, said(brain.list())) == ([], ["Lisbon."])
    assert "now a fork" in brain.add("Faro", "Faro.", supersedes="City").warnings[0]


def test_what_would_make_history_wrong_is_refused(brain, vault):
    brain.add("Old", "1", valid_from="2024-01-01")
    brain.add("New", "2", supersedes="Old")
    before = tree(vault)
    for attempt, message in (
        (lambda: brain.supersede("New", "3", valid_from="2020-01-01"), "before the one that it replaces"),
        (lambda: brain.supersede("New", "3", valid_from="03/04/2030"), "day first or month first"),
        (lambda: brain.supersede("New", " "), "is empty"),
        (lambda: brain.update("Old", supersedes="New"), "already supersedes"),
    ):
        with pytest.raises(InvalidError, match=message):
            attempt()
    assert tree(vault) == before
    assert "keeps its end date" in brain.delete("New").warnings[0]


def test_a_date_written_by_hand_is_read_or_pointed_out(brain, vault):
    write(vault, "Clear.md", "---\nsb_valid_to: 25 March 2020\n---\nfact")
    write(vault, "Unclear.md", "---\nsb_valid_to: 03/04/2020\n---\nfact")
    page = brain.search("fact")
    assert (paths(page), page.warnings[0][:37]) == (["Unclear.md"], "Unclear.md has a sb_valid_to that is ")


def test_the_terminal_shows_the_chain():
    printed("add", "Editor", "Vim.")
    printed("supersede", "Editor", "Helix.", "--valid-from", "2026-03-01")
    lines = [" ".join(line.split()) for line in printed("show", "Editor").splitlines()]
    assert lines[-4:-2] == ["… to 2026-03-01 Editor (until 2026-03-01).md", "→ 2026-03-01 to … Editor.md"]


def test_an_agent_that_names_no_collection_supersedes_a_namesake_where_it_lies(brain):
    old = brain.add("Editor", "Vim.", collection="Tools", project="atlas")
    for _ in range(2):  # a retry is safe
        new = brain.add("Editor", "Helix.", supersedes=old.id)
    assert (new.path, new.metadata["sb_project"], len(brain.show(new.id).chain)) == ("Tools/Editor.md", "atlas", 2)


def test_what_is_added_in_place_of_a_private_fact_is_private(brain, vault):
    brain.crypto_init()
    brain.add("Health", "flu", tags="private")
    assert "private" in brain.add("Zebra", "zebra", supersedes="Health").flags
    assert not holds(vault, "zebra")


def test_a_fact_that_was_set_aside_gives_its_dated_name_to_no_other(brain):
    old = brain.add("Editor", "Vim.")
    brain.supersede("Editor", "Helix.")
    with pytest.raises(ExistsError, match="Supersede that note"):
        brain.supersede(old.id, "Zed.")
    brain.delete("Editor")
    assert brain.supersede(old.id, "Zed.").path == "Editor.md"


def test_a_title_is_held_by_what_still_holds_whatever_the_path_says(brain, vault):
    brain.add("Plan", "one", collection="Lease (until 2027)")
    with pytest.raises(ExistsError):
        brain.add("Plan", "two", collection="Lease (until 2027)")
    write(vault, "Old city.md", "---\ntitle: City\nsb_valid_to: 2020-01-01\n---\nBerlin.")
    assert brain.add("City", "Lisbon.").id == brain.show("City").id


def test_a_fork_lasts_until_a_line_has_ended_and_then_the_title_means_the_other(brain, vault):
    old = brain.add("City", "Berlin.")
    new = brain.supersede("City", "Lisbon.", valid_from="2024-01-01")
    head = f"title: City\nsb_supersedes: {old.id}\nsb_valid_from: 2024-02-01\nsb_valid_to: 2999-01-01"
    write(vault, "City (2).md", f"---\n{head}\n---\nPorto.")
    assert "which is a fork" in brain.stats().warnings[0]
    brain.update("City (2).md", valid_to="now")
    assert (brain.stats().warnings, brain.show("City").id) == ([], new.id)


def test_correcting_when_a_fact_began_leaves_no_gap(brain):
    brain.add("City", "Berlin.", valid_from="2020-01-01")
    brain.supersede("City", "Lisbon.", valid_from="2024-01-01")
    brain.update("City", valid_from="2024-06-01")
    assert [said(brain.recall(as_of=day)) for day in ("2024-03-01", "2024-06-01")] == [["Berlin."], ["Lisbon."]]
    with pytest.raises(InvalidError, match="before the one that it replaces"):
        brain.update("City", valid_from="2019-01-01")


@pytest.mark.parametrize("dated", ["", "created: 9 September 2001\n", "date: 09/09/2001\n"])
def test_a_successor_written_by_hand_keeps_its_start_when_it_is_replaced(brain, vault, dated):
    write(vault, "Berlin.md", "Berlin.")
    file = write(vault, "Lisbon.md", f'---\n{dated}sb_supersedes: "[[Berlin]]"\n---\nLisbon.')
    if not dated:
        os.utime(file, (1e9, 1e9))
    with pytest.raises(InvalidError, match="before the one that it replaces"):
        brain.supersede("Lisbon", "Porto.", title="Porto", valid_from="2000-01-01")
    brain.supersede("Lisbon", "Porto.", title="Porto", valid_from="2020-01-01")
    brain.append("Lisbon", "Sunny.")
    assert paths(brain.recall(as_of="2010-01-01")) == ["Lisbon.md"]


def test_a_conflict_is_settled_before_its_fact_is_replaced(brain, vault):
    write(vault, "City.md", "Berlin.")
    write(vault, "City.12345678.conflict.md", "Bonn.")
    with pytest.raises(RefusedError, match="settled first"):
        brain.supersede("City", "Lisbon.")


@pytest.mark.skipif(os.name != "posix", reason="needs TZ")
def test_a_date_from_before_zones_were_whole_minutes_is_kept():
    env = {"TZ": "AMT-0:19:32"}
    printed("add", "Home", "Delft.")
    note = cli_json("supersede", "Home", "Gouda.", "--valid-from", "1930-05-01", env=env)
    assert note["metadata"]["sb_valid_from"] == "1930-04-30T23:40:28Z"
    assert [hit["snippet"] for hit in cli_json("recall", "--as-of", "1929", env=env)["results"]] == ["Delft."]


@pytest.fixture
def pnpm(brain):
    fields = {"type": "Preference", "tags": "preference", "project": "shop", "subject": "Ada", "collection": "Tools"}
    return brain.add("Uses pnpm", "We use pnpm.", source="https://example.org", **fields)


def inheritance(note):
    return note.type, note.tags, note.metadata.get("sb_project"), note.metadata.get("sb_subject"), note.sources


def test_add_inherits_as_supersede_does_and_can_be_retried(brain, pnpm):
    bun = brain.add("Uses bun", "We use bun.", supersedes="Uses pnpm")
    assert (bun.path, inheritance(bun)) == ("Tools/Uses bun.md", ("Preference", ["preference"], "shop", "Ada", []))
    again = brain.add("Uses bun", "We use bun.", supersedes="Uses pnpm")
    assert (again.id, again.warnings) == (bun.id, [])
    yarn = brain.add("Uses yarn", supersedes="Uses bun", project="", type="Decision")
    assert inheritance(yarn) == ("Decision", ["preference"], None, "Ada", [])


def test_update_inherits_what_the_note_lacks(brain, pnpm):
    brain.add("Uses bun", tags="js", subject="Bob")
    bun = brain.update("Uses bun", supersedes="Uses pnpm")
    assert inheritance(bun) == ("Preference", ["js", "preference"], "shop", "Bob", [])
    brain.update(bun.id, private=True)
    yarn = brain.update(brain.add("Uses yarn").id, supersedes=bun.id, project="")
    assert ("sb_project" in yarn.metadata, "private" in yarn.flags) == (False, True)


def test_an_add_that_finds_its_note_there_does_not_pass_for_more(brain, pnpm):
    brain.add("Uses bun", "We use bun.", project="shop", collection="Tools")
    for fields, advice in (({"supersedes": pnpm.id}, "--supersedes"), ({"private": True}, "--private")):
        with pytest.raises(ExistsError, match=advice):
            brain.add("Uses bun", "We use bun.", project="shop", collection="Tools", **fields)


@pytest.mark.parametrize("marked", range(3))
@pytest.mark.parametrize("also", [{}, {"title": "Health"}])
def test_to_mark_one_version_private_marks_them_all(brain, marked, also):
    ids = [brain.add("Diagnosis", "Mild.").id]
    ids.append(brain.supersede(ids[0], "Worse.").id)
    ids.append(brain.supersede(ids[1], "Better than in [[Diagnosis]].", title="Recovery").id)
    assert "other versions" in " ".join(brain.update(ids[marked], add_tags="private", **also).warnings)
    assert all("private" in brain.show(version).flags for version in ids)
    brain.undo()
    assert not any("private" in brain.show(version).flags for version in ids)


def test_a_preference_stays_one_when_its_successor_is_given_other_tags(brain):
    brain.add("Uses pnpm", "We use pnpm.", tags=["preference", "node"])
    assert brain.add("Uses bun", "We use bun.", tags="js", supersedes="Uses pnpm").tags == ["js", "preference"]
    assert brain.supersede("Uses bun", "We use deno.", tags="deno").tags == ["deno", "preference"]
    assert brain.supersede("Uses bun", "We used npm once.", tags="").tags == []
