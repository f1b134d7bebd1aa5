"""People, feelings, trust, the archive, and what piles up."""

import os

import pytest

from secondbrain import Brain, InvalidError, RefusedError, UsageError
from support import cli, cli_json, paths, tree, write


def titles(page):
    return [hit.title for hit in page.results]


@pytest.fixture
def people(brain, vault):
    def felt(title, day, affect, **fields):
        brain.add(title, f"{title} at work.", affect=affect, set={"date": day}, **fields)
        write(vault, f"{title}.md", (vault / f"{title}.md").read_text().replace("sb_created", "was"))

    felt("Quarrel", "2024-01-10", {"valence": -0.8, "arousal": 0.9, "emotion": "Anger"}, type="Episode", subject="Ada")
    felt("Launch", "2024-06-01", {"valence": 0.9, "intensity": 0.7, "emotion": "pride"}, subject="Ben", tags="job")
    write(vault, "Tea.md", '---\ntype: Trait\nsb_subject: "[[People/Ada Lovelace|Ada]]"\ndate: 2024-03-01\n---\nTea.')


def test_what_is_known_of_a_person_combines_with_text_and_filters(brain, people):
    assert titles(brain.recall_subject("ada")) == ["Tea", "Quarrel"]
    assert titles(brain.recall_subject("Ada Lovelace")) == titles(brain.recall_subject("Ada", type="trait")) == ["Tea"]
    assert titles(brain.recall_subject("Ada", "work")) == titles(brain.recall_subject("Ada", until="Feb 2024"))
    assert titles(brain.recall_subject("Ada", emotion="anger")) == ["Quarrel"]
    assert titles(brain.search("work", subject="Ada")) == []


def test_feelings_are_found_by_range_name_text_and_date(brain, vault, people):
    assert titles(brain.recall_affect()) == ["Launch", "Quarrel"]
    assert titles(brain.recall_affect(max_valence=-0.8, min_arousal=0.9)) == ["Quarrel"]
    assert titles(brain.recall_affect("work", since="2024-02-01", tag="job", min_intensity=0.5)) == ["Launch"]
    assert "Quarrel" in cli("--bundle", vault, "recall-affect", "--max-valence", "-0.5").stdout


def test_affect_out_of_range_is_refused_or_pointed_out(brain, vault):
    for filters in ({"min_valence": 2}, {"min_arousal": 0.9, "max_arousal": 0.1}):
        with pytest.raises(InvalidError):
            brain.recall_affect(**filters)
    write(vault, "Odd.md", "---\nsb_affect: {valence: 7}\n---\n")
    assert "valence that is no number from -1 to 1" in brain.stats().warnings[0]


def test_verifying_raises_the_tier_and_changes_nothing_else(brain, vault):
    note = brain.add("Fact", "text", stale_after="2020-01-01")
    checked = brain.verify("Fact")
    assert (checked.flags, "still stale" in checked.warnings[0]) == (["stale", "machine-confirmed"], True)
    with Brain(vault, actor="human:ada") as person:
        person.verify("Fact"), (reviewed := person.verify("Fact", stale_after="in 6 months"))
    assert [event["by"] for event in reviewed.metadata["verified"]] == ["process:python", "human:ada"]
    assert (reviewed.flags, reviewed.metadata["generated"]) == (["human-reviewed"], note.metadata["generated"])
    write(vault, "Own.md", "---\nverified: true\n---\n")
    with pytest.raises(RefusedError, match="for something else"):
        brain.verify("Own")


def test_trust_orders_equal_answers_and_hides_none(brain, vault):
    heads = [
        "status: Deprecated",
        "stale_after: 2020-01-01",
        "status: draft",
        "verified: {by: a/1}",
        "verified: {by: human:a}",
    ]
    for name, head in zip("abcde", heads, strict=True):
        write(vault, f"{name}{name}.md", f"---\n{head}\n---\nThe retainer renews in May.")
    page = brain.search("retainer")
    assert [hit.flags for hit in page.results] == [
        ["human-reviewed"],
        ["machine-confirmed"],
        [],
        ["stale"],
        ["deprecated"],
    ]
    assert titles(brain.search("retainer", as_of="2019-01-01"))[2:4] == ["bb", "cc"]


def test_add_answers_with_the_notes_that_look_like_the_same_fact(brain):
    brain.add("Editor preference", "The user prefers Neovim for editing code.")
    brain.add(
        "Setup", "## Shell\n\nFish, with few plugins.\n\nDeploys go out on Tuesdays after review.\n\nLunch is at noon."
    )
    brain.add("Atlas storage", "Atlas stores its data in Postgres.", project="atlas")
    brain.add("Health", "The user takes iron tablets daily.", tags="private")
    brain.add("预算", "下周一提交预算报告")

    def like(title, text, **fields):
        found = [hit.title for hit in brain.add(title, text, **fields).similar]
        brain.undo()
        return found

    assert like("Preferred editor", "User's preferred code editor is Neovim.") == ["Editor preference"]
    assert like("Editor", "The user now prefers Helix for editing code.") == ["Editor preference"]
    assert like("Release day", "Deploys go out on Tuesday, after a review.") == ["Setup"]
    assert like("报告", "下周一要提交预算报告") == ["预算"]
    assert like("Coffee", "The user prefers coffee black.") == []
    assert like("Storage", "Data is stored in Postgres by Atlas.") == ["Atlas storage"]
    assert like("Storage", "Data is stored in Postgres by Atlas.", project="globe") == []
    assert like("Iron", "The user takes iron tablets.") == []
    assert like("Iron", "The user takes iron tablets.", tags="private") == ["Health"]


def test_the_same_fact_is_found_among_many_notes_of_the_same_words(brain, vault):
    write(vault, "A.md", "alpha beta gamma")
    for number in range(660):
        write(vault, f"N{number}.md", f"{('alpha', 'beta', 'gamma')[number % 3]} filler{number}")
    assert [hit.path for hit in brain.add("B", "gamma beta alpha").similar] == ["A.md"]


def test_summary_says_what_needs_care_and_what_to_do(brain, vault):
    for name, day, text in (
        ("Hub", "2024-01-05", "See [[Missing]]."),
        ("Editor", "2024-01-20", "The user prefers Neovim for code. [[Hub]]"),
        ("Editor again", "2024-03-01", "User prefers Neovim for coding. [[Hub]]"),
        ("Day 1", "2024-03-02", "## Tasks\nStandup, review, lunch, tests and walk"),
        ("Day 2", "2024-03-03", "## Tasks\nStandup, review, lunch, tests and swim"),
    ):
        write(vault, f"{name}.md", f"---\ncreated: {day}\n{'stale_after: 2020-01-01' * (name == 'Hub')}\n---\n{text}")
    write(vault, "Zebra.md", "The user prefers Neovim for code. #private")
    summary = brain.summary()
    assert (summary.growth, summary.hubs, summary.pending) == (
        [("2024-01", 2), ("2024-03", 3)],
        [("Hub.md", 2)],
        [("Missing", 1)],
    )
    assert (sorted(summary.orphans), summary.stale) == (["Day 1.md", "Day 2.md"], ["Hub.md"])
    assert summary.duplicates == [["Editor again.md", "Editor.md"]]
    printed = cli("--bundle", vault, "summary").stdout
    assert (len(summary.advice), printed.count(": brain "), "Zebra" in printed) == (5, 5, False)


def test_an_archived_note_leaves_recall_keeps_its_links_and_comes_back_as_it_was(brain, vault):
    write(vault, "Old.md", "walrus\r\n"), write(vault, "New.md", "See [[Old]].")
    before = tree(vault)
    assert brain.archive("Old")[:2] == (1, ["Old.md"])
    assert (paths(brain.search("walrus")), brain.search("walrus", archived=True).results[0].flags) == ([], ["archived"])
    assert (paths(brain.related("New", archived=True)), brain.stats().pending_links) == (["Old.md"], 0)
    assert (brain.archive("Old").notes, brain.unarchive("Old").notes, tree(vault)) == (0, 1, before)


def test_archiving_by_age_and_filter_is_one_commit(brain, vault):
    for path, text in {
        "A/Old.md": "",
        "B/Old.md": "",
        "A/Secret.md": "#private",
        "A/Json.md": '---\n{"a": 1}\n---\n',
    }.items():
        os.utime(write(vault, path, text), (1e9, 1e9))
    write(vault, "A/New.md", "")
    before = tree(vault)
    assert (brain.archive(older_than_days=30, dry_run=True).paths, tree(vault, state=True)) == (
        ["A/Old.md", "B/Old.md"],
        before,
    )
    report = brain.archive(older_than_days=30, collection="A")
    assert (report.paths, len(report.warnings)) == (["A/Old.md"], 2)
    assert brain.unarchive(collection="A").paths == ["A/Old.md"]
    brain.undo(), brain.undo()
    assert tree(vault) == before


def test_archiving_a_project_leaves_the_notes_of_no_project(brain):
    brain.add("Mine", project="atlas"), brain.add("Everyone's")
    assert brain.archive(project="atlas").paths == ["Mine.md"]


def test_archiving_everything_takes_more_than_a_slip():
    cli("add", "Note")
    assert cli_json("archive")["error"]["code"] == cli_json("archive", "Note", "--tag", "x")["error"]["code"] == "usage"
    assert cli("archive", "--older-than-days", "0").stdout == "Note.md\nArchived 1 note.\n"


@pytest.mark.parametrize("name", ["collection", "tag", "type", "project"])
def test_an_empty_filter_does_not_archive_everything(brain, name):
    brain.add("Note")
    with pytest.raises(UsageError, match="name one note"):
        brain.archive(**{name: ""})


def test_a_note_that_is_dated_by_its_file_keeps_its_date_when_it_is_only_marked(brain, vault):
    os.utime(write(vault, "Old.md", "text"), (1e9, 1e9))
    for mark in (brain.archive, brain.unarchive, brain.verify, lambda ref: brain.supersede(ref, "new", title="New")):
        mark("Old")
        assert brain.show("Old").created_at == "2001-09-09T01:46:40Z"


@pytest.mark.parametrize(
    ("head", "problem"),
    [
        ("sb_affect: joy", "sb_affect that cannot be read"),
        ("sb_affect: {valence: 0,5}", "sb_affect that cannot be read"),
        ("sb_affect: {Valence: 0.5}", "sb_affect that cannot be read"),
        ("sb_affect:\n  - valence: 0.5", "sb_affect that cannot be read"),
        ("sb_valid_to: [[some day]]", "no clear date"),
        ("sb_valid_from: 2027-01-01\nsb_valid_to: 2026-01-01", "never holds"),
    ],
)
def test_what_is_written_by_hand_and_would_be_misread_is_pointed_out(brain, vault, head, problem):
    write(vault, "Odd.md", f"---\n{head}\n---\n")
    write(vault, "Right.md", "---\nsb_valid_to: null\nsb_affect: {valence: \u22120.5, mood: low}\n---\n")
    (warning,) = brain.stats().warnings
    assert (warning[:7], problem in warning) == ("Odd.md ", True)
    assert paths(brain.recall_affect(max_valence=-0.5)) == ["Right.md"]
