import os
import re
from datetime import date
from itertools import count

import pytest
import yaml

from secondbrain import Brain, ExistsError, InvalidError, LimitError
from secondbrain.core import clock
from support import paths, tree, write

TITLES = [
    "Call: 9/10?",
    "NUL",
    "Draft.",
    "index",
    "log",
    "../up",
    "Привет",
    "x" * 300,
    "語" * 300,
    "com1.txt",
    "007",
    "no",
    ".hidden",
    "-rf",
    "C#",
    "[[Boxed]]",
    "README.md",
    "???",
    "a/",
    "/etc/motd",
    "C:\\temp",
    'It\'s "$5"',
]


def frontmatter(vault, note):
    return yaml.safe_load((vault / note.path).read_text(encoding="utf-8").split("---\n")[1])


@pytest.mark.parametrize("title", TITLES, ids=lambda title: title[:12])
def test_any_title_stays_intact_under_a_name_valid_everywhere(tmp_path, title):
    with Brain(tmp_path / "new") as brain:
        note = brain.add(title, "text")
        assert set(tree(tmp_path / "new")) == {"index.md", note.path}
        assert not re.search(r'[<>:"/\\|?*]|^[. -]|[. ]\.md$|^(nul|com1|index|log)\.', note.path, re.I)
        assert len(note.path.encode()) < 200
        assert frontmatter(tmp_path / "new", note)["title"] == title
        assert brain.show(title).id == brain.add(title, "text").id == note.id


@pytest.mark.parametrize(
    "content",
    [
        "one\n",
        "\n\none\n\n",
        "---\nAct one: a storm\n---\nbody",
        "---",
        "x\n\n# Citations",
        "x\n# Citations\n- a",
        " a ",
        "",
    ],
)
def test_content_is_read_back_as_written(brain, vault, content):
    write(vault, "Plain.md", "old\n")
    brain.add("Ours", "old")
    for ref in ("Plain", "Ours"):
        brain.update(ref, content=content)
    brain.add("New", content)
    assert [(note.title, note.content) for note in map(brain.show, ("Plain", "Ours", "New"))] == [
        (title, content) for title in ("Plain", "Ours", "New")
    ]


def test_a_second_diary_is_refused_and_points_to_append(brain, vault):
    brain.add("Diary", "am", collection="Journal")
    before = tree(vault)
    with pytest.raises(ExistsError, match=r"at Journal/Diary\.md\. Add to it with: brain append Diary"):
        brain.add("diary", "pm", collection="journal")
    assert tree(vault) == before


def test_advice_names_the_path_where_the_title_is_ambiguous(brain):
    brain.add("Diary", "am")
    brain.add("Diary", "am", collection="Work")
    with pytest.raises(ExistsError, match=r"brain append Diary\.md"):
        brain.add("Diary", "pm")


@pytest.mark.parametrize("content", ["am", "am\r\npm\r\n"])
def test_adding_the_same_again_is_a_safe_retry(brain, content):
    first = brain.add("Diary", content, tags=["a"])
    assert brain.add("Diary", content, tags=["a"]) == first._replace(commit=None)
    assert "left as they are" in brain.add("Diary", content, tags=["b"]).warnings[0]
    assert len(brain.log().results) == 1


def test_titles_that_share_a_file_name_get_a_file_each(brain):
    assert [brain.add(title).path for title in ("Why?", "why*")] == ["Why.md", "why (2).md"]


def test_spaces_in_a_title_are_tidied_and_the_typed_form_still_finds_it(brain):
    assert brain.add(" Two  words\n").title == brain.show(" Two  words\n").title == "Two words"


def test_every_field_lands_in_its_key(brain, vault):
    note = brain.add(
        "Atlas",
        "text",
        collection="Work/Plans",
        tags="a, #b,a",
        type="Decision",
        description="Risk: high",
        source=["https://example.org/a", "a book"],
        project="atlas",
        subject="Ann",
        affect={"valence": -0.5, "arousal": None, "emotion": "dread"},
        valid_from="2020-01-01T10:00:00+02:00",
        valid_to="2999-01-01T00:00:00Z",
        stale_after="2999-06-01",
        set={"rating": 7, "zip": "007", "cast": ["A", "B"]},
    )
    keys = frontmatter(vault, note)
    assert keys.pop("generated") == {"by": "process:python", "at": keys.pop("sb_created")}
    assert keys.pop("sb_valid_from").isoformat() == "2020-01-01T08:00:00+00:00"
    assert keys.pop("sb_valid_to").year == 2999
    assert keys == {
        "type": "Decision",
        "title": "Atlas",
        "description": "Risk: high",
        "tags": ["a", "b"],
        "sources": [{"resource": "https://example.org/a"}, {"resource": "a book"}],
        "stale_after": date(2999, 6, 1),
        "rating": 7,
        "zip": "007",
        "cast": ["A", "B"],
        "sb_id": note.id,
        "sb_project": "atlas",
        "sb_subject": "Ann",
        "sb_affect": {"valence": -0.5, "emotion": "dread"},
    }
    assert (note.path, note.collection) == ("Work/Plans/Atlas.md", "Work/Plans")
    assert brain.show("Atlas") == note._replace(commit=None)


@pytest.mark.parametrize(
    "fields",
    [
        *({"collection": name} for name in ("../out", "/abs", ".trash", "a/../../b", "~/x", "C:\\x")),
        *({"affect": affect} for affect in ({"valence": 2}, {"arousal": "high"}, {"mood": 1}, {"emotion": 3}, "joy")),
        *({"set": {key: "x"}} for key in ("sb_id", "title", "generated", "", "a\nb")),
        {"set": {"x": float("nan")}},
        {"set": {"type": ""}},
        {"valid_from": "03/04/2020"},
        {"valid_from": "2021-01-01", "valid_to": "2020-01-01"},
        {"description": "\udcff"},
        {"content": "a\0b"},
        {"title": " \n"},
    ],
    ids=ascii,
)
def test_a_bad_field_is_refused_and_leaves_no_trace(brain, vault, fields):
    with pytest.raises(InvalidError):
        brain.add(**{"title": "Note"} | fields)
    assert os.listdir(vault) == []


def test_a_new_note_is_created_and_generated_at_one_instant(brain, vault, monkeypatch):
    seconds = count()
    monkeypatch.setattr(clock, "now", lambda: f"2026-01-01T00:00:{next(seconds):02}Z")
    keys = frontmatter(vault, brain.add("Atlas"))
    assert keys["generated"]["at"] == keys["sb_created"]


def test_a_note_past_the_limit_is_refused_by_name(brain):
    with pytest.raises(LimitError, match="10 MB"):
        brain.add("Huge", "x" * (10 * 2**20 + 1))


def test_a_collection_is_spelt_as_its_folder_already_is(brain, vault):
    (vault / "Client Work").mkdir()
    assert brain.add("A", collection="client work/Q1: plans/").path == "Client Work/Q1 - plans/A.md"


def test_project_dot_is_the_repository_around_the_working_folder(brain, tmp_path, monkeypatch):
    write(tmp_path, "clone/.git/config", '[remote "origin"]\n\turl = git@example.org:ann/atlas.git\n')
    monkeypatch.chdir(tmp_path / "clone")
    assert brain.add("A", project=".").metadata["sb_project"] == "example.org/ann/atlas"
    brain.add("B", project="other")
    assert paths(brain.list(project=".")) == ["A.md"]


def test_a_successor_closes_the_fact_that_it_supersedes(brain):
    old = brain.add("Lives in Oslo", valid_from="2020-01-01")
    new = brain.add("Lives in Rome", valid_from="2023-01-01", supersedes="Lives in Oslo")
    assert new.metadata["sb_supersedes"] == old.id
    assert brain.show(old.id).flags == ["superseded"]
    assert paths(brain.list()) == [new.path]
    assert paths(brain.list(as_of="2022-12-31")) == [old.path]
    assert paths(brain.list(as_of="2023-01-01")) == [new.path]
    brain.undo()
    assert brain.show(old.id) == old._replace(commit=None)


def test_a_whole_file_as_content_gives_its_frontmatter_to_the_note(brain):
    added = brain.add("Diary", "---\ntags: [private]\n---\nA bad day.", tags="mood")
    assert (added.content, added.tags, "private" in added.flags) == ("A bad day.", ["mood"], True)
    assert "title in the content" in brain.add("Plan", "---\ntitle: Other\n---\nText.").warnings[0]
    successor = brain.supersede(brain.add("Mood", "Fine.").id, "---\ntags: [private]\n---\nLow.")
    assert (successor.content, "private" in successor.flags) == ("Low.", True)


def test_a_folder_that_is_never_read_is_no_collection(brain):
    with pytest.raises(InvalidError, match="keeps for itself"):
        brain.add("Lost", collection="app/node_modules")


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


@pytest.mark.slow
def test_the_same_fact_is_found_among_many_notes_of_the_same_words(brain, vault):
    write(vault, "A.md", "alpha beta gamma")
    for number in range(660):
        write(vault, f"N{number}.md", f"{('alpha', 'beta', 'gamma')[number % 3]} filler{number}")
    assert brain.add("B", "gamma beta alpha").similar[0].path == "A.md"
