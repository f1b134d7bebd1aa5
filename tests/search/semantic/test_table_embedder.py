"""Search by meaning with nothing set up."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from secondbrain import RELEVANT
from secondbrain.agents.hooks.event import Event
from secondbrain.agents.hooks.recall import Recall
from secondbrain.core.config import Config
from secondbrain.storage.word_table import layout
from support import ROOT, cli, cli_json, paths, write

COMMUTE = "how do I travel to work?"
FACTS = {
    "Bicycle": "I commute by bicycle.",
    "Peanuts": "Sam is allergic to peanuts.",
    "Rex": "The puppy needs his vaccinations in spring.",
    "Orders": "Orders are stored in Postgres.",
    "Flat": "The landlord raises the rent every January.",
}
SETS = ROOT / "tests" / "benchmarks" / "questions"


@pytest.fixture
def filled(brain):
    for title, text in FACTS.items():
        write(brain.bundle, f"{title}.md", text)
    return brain


def load(name):
    return json.loads((SETS / f"{name}.json").read_bytes())


def fill_from_set(brain, name):
    for number, item in enumerate(load(name)):
        write(brain.bundle, f"{number}.md", f"---\ntitle: {json.dumps(item['title'])}\n---\n{item['text']}")
    return [(item["question"], f"{number}.md") for number, item in enumerate(load(name))]


def by_words(monkeypatch, ask):
    with monkeypatch.context() as patch:
        patch.setenv("SECONDBRAIN_EMBEDDING_WEIGHT", "0")
        return ask()


@pytest.mark.parametrize(
    ("question", "title"),
    [
        (COMMUTE, "Bicycle"),
        ("when is the dog due at the vet?", "Rex"),
        ("bike", "Bicycle"),
        ("which database do we use?", "Orders"),
        ("apartment costs", "Flat"),
    ],
)
def test_a_note_is_found_in_other_words(filled, monkeypatch, question, title):
    page = filled.search(question)
    assert (page.results[0].title, page.results[0].snippet, page.warnings) == (title, FACTS[title], [])
    assert FACTS[title] in filled.context(question).text
    assert by_words(monkeypatch, lambda: filled.search(question).results) == []


def test_a_keyword_that_a_note_holds_does_not_bring_its_whole_subject(filled):
    write(filled.bundle, "Lunch.md", "A salad with almonds and cheese.")
    assert paths(filled.search("peanuts")) == ["Peanuts.md"]


def test_a_keyword_that_no_note_holds_gives_only_weak_matches(brain):
    brain.add("Kyoto", "A city with many temples and shrines.")
    assert paths(brain.search("Tokyo")) == ["Kyoto.md"]
    assert paths(brain.search("Tokyo", min_score=RELEVANT)) == []


@pytest.mark.parametrize(
    "text", ["Sam’s puppy can’t eat “chocolate”.", "The\xa0puppy\xa0eats\xa0twice.", "Puppy—food 🐕"]
)
def test_punctuation_outside_ascii_does_not_hide_a_note(brain, text):
    write(brain.bundle, "Rex.md", text)
    assert paths(brain.search("what do we feed our dog?")) == ["Rex.md"]


def test_the_passage_that_is_near_is_shown_from_a_long_note(brain):
    others = [item["text"] for item in load("exact")[:20]]
    write(brain.bundle, "Journal.md", "\n\n".join([*others[:10], " ".join([FACTS["Rex"]] * 4), *others[10:]]))
    assert FACTS["Rex"] in brain.search("take my dog to a vet").results[0].snippet


def test_vectors_follow_writes_and_outside_edits_and_are_purged(filled):
    write(filled.bundle, "Bicycle.md", "").unlink()
    filled.add("Mornings", "The tomatoes want watering.")
    assert "Mornings.md" not in paths(filled.search(COMMUTE))
    write(filled.bundle, "Mornings.md", "I commute by tram.")
    assert paths(filled.search(COMMUTE))[0] == "Mornings.md"
    with closing(sqlite3.connect(filled.db)) as db:
        sql = "SELECT signs, records FROM sketches JOIN vectors USING (id) JOIN notes USING (id) WHERE title = ?"
        traces = [blob[:30] for blob in db.execute(sql, ("Mornings",)).fetchone()]
    filled.delete("Mornings", hard=True)
    left = b"".join(path.read_bytes() for path in Path(filled.db).parent.glob(Path(filled.db).name + "*"))
    assert [trace for trace in traces if trace in left] == []


@pytest.mark.parametrize(
    ("frontmatter", "suffix", "filters", "letting_through"),
    [
        ("tags: [private]", "", {}, {"private": True}),
        ("sb_archived: 2020-01-01", "", {}, {"archived": True}),
        ("created: 2001-01-01\nsb_valid_to: 2020-01-01", "", {}, {"as_of": "2019-01-01"}),
        ("tags: [travel]", "", {"tag": "food"}, {"tag": "travel"}),
        ("created: 2001-01-01", "", {"since": "2020"}, {"until": "2020"}),
        ("", " -bicycle", {}, None),
        ("", ' "every January"', {}, None),
    ],
)
def test_filters_phrases_and_exclusions_hold(filled, frontmatter, suffix, filters, letting_through):
    write(filled.bundle, "Bicycle.md", f"---\ntype: Note\n{frontmatter}\n---\n{FACTS['Bicycle']}")
    assert "Bicycle.md" not in paths(filled.search(COMMUTE + suffix, **filters))
    assert "Bicycle.md" in paths(filled.search(COMMUTE, **letting_through or {}))


def test_a_filter_is_not_starved_by_nearer_notes_that_it_hides(filled):
    for number in range(150):
        write(filled.bundle, f"Others/{number}.md", f"Travelling to the workplace by bus, route {number}.")
    assert paths(filled.search(COMMUTE, collection="."))[0] == "Bicycle.md"


def test_pages_do_not_overlap(brain):
    fill_from_set(brain, "reworded_a")
    question = "what do we do after the first test of the day?"
    pages = [paths(brain.search(question, limit=7, offset=offset)) for offset in range(0, 70, 7)]
    assert [path for page in pages for path in page] == paths(brain.search(question, limit=70))


def test_most_reworded_questions_are_answered_and_unrelated_ones_gain_no_strong_match(brain, monkeypatch):
    asked = fill_from_set(brain, "reworded_b")[::2]

    def count_found():
        return sum(path in paths(brain.search(question, limit=5)) for question, path in asked)

    def list_answered():
        return [question for question in load("unrelated") if brain.search(question, min_score=RELEVANT).results]

    assert count_found() > 1.5 * by_words(monkeypatch, count_found)
    assert list_answered() == by_words(monkeypatch, list_answered)


def test_names_codes_and_numbers_come_first_as_often_as_by_words(brain, monkeypatch):
    asked = fill_from_set(brain, "exact")

    def count_first():
        return sum(paths(brain.search(question, limit=1)) == [path] for question, path in asked)

    assert count_first() >= by_words(monkeypatch, count_first) > 100


@pytest.mark.parametrize("question", ["Wann ist der Termin beim Arzt?", "Termin", "version stable", "встреча 2024"])
def test_other_languages_rank_exactly_as_by_words(brain, monkeypatch, question):
    texts = [
        "Der Termin beim Arzt ist am Montag.",
        "Ein Termin mit dem Vermieter steht noch aus, wann ist offen.",
        "La version stable est sortie hier soir.",
        "Nous attendons une version corrigée du contrat.",
        "Встреча была в 2024 году.",
        "Отпуск в 2024 году.",
    ]
    for number, text in enumerate([*texts, FACTS["Bicycle"]]):
        write(brain.bundle, f"{number}.md", text)
    found = brain.search(question).results
    assert len(found) == 2
    assert found == by_words(monkeypatch, lambda: brain.search(question).results)


def offer(brain, prompt):
    return Recall(Config(bundle=brain.bundle), Event("UserPromptSubmit", "", "", "", "", {"prompt": prompt})).context()


def test_the_hook_offers_a_note_that_is_clearly_near_and_else_nothing(filled):
    assert FACTS["Bicycle"] in offer(filled, "do I ride a bike to work?")
    assert FACTS["Bicycle"] in offer(filled, "plan my bike ride to the office")
    assert offer(filled, "rename this variable and run the tests") == ""


def test_the_hook_is_silent_on_a_prompt_with_no_subject(brain):
    notes = {"Stop": "Quit smoking.", "Proceed": "Ask before proceeding.", "Pytest": "Run pytest with -x."}
    for title, text in notes.items():
        write(brain.bundle, f"{title}.md", text)
    assert [prompt for prompt in ("continue", "go ahead", "add tests", "continue?") if offer(brain, prompt)] == []


def test_a_model_is_told_which_passages_are_weak_matches(filled):
    assert ", weak match)\n> " in filled.context("what is the capital of Mongolia?").text
    assert ", weak match)\n> " in filled.workflow("ask", "what is the capital of Mongolia?").prompt
    assert "weak match" not in filled.context("peanuts").text


def test_tools_are_found_in_other_words(tmp_path):
    tools = {"send_email": "Deliver a message to a recipient's inbox.", "resize": "Scale a photo to a given width."}
    listed = [{"name": name, "description": text, "inputSchema": {}} for name, text in tools.items()]
    cli_json("toolshed", "index", write(tmp_path, "tools.json", json.dumps({"tools": listed})))
    assert cli_json("toolshed", "find", "make this image smaller")["results"][0]["name"] == "resize"
    assert "weak matches" in cli("toolshed", "find", "write a letter to my aunt").stderr


def test_a_rewording_is_similar_and_a_likely_duplicate_unless_a_code_differs(filled, monkeypatch):
    filled.add("Short answers", "Keep replies brief.")
    filled.add("Dog food", "The puppy eats twice a day.")
    added = filled.add("Feeding the dog", "Give the pup two meals daily.")
    assert [hit.title for hit in added.similar] == ["Dog food"]
    assert filled.summary().duplicates == [["Dog food.md", "Feeding the dog.md"]]
    assert by_words(monkeypatch, filled.summary).duplicates == []
    filled.append("Dog food", "A1234")
    filled.append("Feeding the dog", "B5678")
    assert filled.summary().duplicates == []


@pytest.mark.parametrize(("one", "other"), [("1", "12"), ("1.2", "2.1")])
def test_a_number_is_not_taken_for_another_with_the_same_digits(brain, one, other):
    brain.add(f"Week {one}", "Went jogging and lifted weights.")
    brain.add(f"Week {other}", "Went running and did weight training.")
    assert brain.summary().duplicates == []


def scramble_rows(data):
    return data[: len(data) // 4] + random.Random(1).randbytes(len(data) - len(data) // 4)


@pytest.mark.parametrize(
    "damage",
    [None, lambda data: b"", lambda data: data[:-1], lambda data: data[:99] + b"?" + data[100:], scramble_rows],
)
def test_a_missing_or_damaged_table_costs_one_warning_and_vectors_come_once_it_is_mended(
    brain, tmp_path, monkeypatch, damage
):
    shipped = Path(layout.PATH)
    copy = tmp_path / "vectors.bin"
    monkeypatch.setattr(layout, "PATH", str(copy))
    if damage:
        copy.write_bytes(damage(shipped.read_bytes()))
    assert brain.add("Bicycle", FACTS["Bicycle"]).warnings == []
    page = brain.search("when do I go by bicycle?")
    [warning] = page.warnings
    assert paths(page) == ["Bicycle.md"]
    assert "Install second-brain again" in warning
    assert [check.status for check in brain.doctor().checks if str(copy) in check.detail] == ["warn"]
    shutil.copy(shipped, copy)
    page = brain.search(COMMUTE)
    assert (paths(page), page.warnings) == (["Bicycle.md"], [])
