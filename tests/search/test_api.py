"""Recall by person and by feeling, and the order of notes by trust."""

import pytest

from notes.in_process import printed
from secondbrain import InvalidError
from support import paths, write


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
    assert "Quarrel" in printed("--bundle", vault, "recall-affect", "--max-valence", "-0.5")


def test_affect_out_of_range_is_refused_or_pointed_out(brain, vault):
    for filters in ({"min_valence": 2}, {"min_arousal": 0.9, "max_arousal": 0.1}):
        with pytest.raises(InvalidError):
            brain.recall_affect(**filters)
    write(vault, "Odd.md", "---\nsb_affect: {valence: 7}\n---\n")
    assert "valence that is no number from -1 to 1" in brain.stats().warnings[0]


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
