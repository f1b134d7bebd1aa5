"""Nothing in a record is dropped while the record counts as added."""

import json

import pytest

import support
from secondbrain import InvalidError
from support import paths, tree, write

WORDS = "Herons nest early"


@pytest.fixture
def imported(brain, source):
    return lambda value: brain.import_(write(source, "a.json", json.dumps(value)))


@pytest.mark.parametrize(
    "record",
    [
        {"title": "A", "body": WORDS, "author": "Ada"},
        {"title": "A", "content": "", "text": WORDS},
        {"Title": "A", "Content": WORDS},
        {"title": "A", "content": None, "inhalt": WORDS, "rating": 5},
        {"title": "A", "data": {"blocks": [{"value": WORDS}]}},
        {"title": "A", "metadata": {"text": WORDS}},
        {"title": "A", "notes": [WORDS]},
        {"title": "A", "text": WORDS, "relations": []},
        {"title": "A", "hash": "d41d8cd9", "text": WORDS},
        {"type": "entity", "name": "A", "facts": WORDS},
    ],
)
def test_text_under_any_key_becomes_the_body(brain, imported, record):
    assert imported(record)[:4] == (1, 0, 0, 0)
    assert brain.show("A").content == WORDS


@pytest.mark.parametrize("content", ["", "  "])
@pytest.mark.parametrize("key", ["description", "summary", "body", "status"])
def test_text_beside_an_empty_content_is_kept_and_found(brain, vault, imported, content, key):
    long_text = "Filler words.\n" * 500 + WORDS
    assert imported({"title": "A", "content": content, key: long_text}).added == 1
    assert WORDS in (vault / "A.md").read_text(encoding="utf-8")
    assert paths(brain.search("herons")) == ["A.md"]


@pytest.mark.parametrize(
    ("status", "body"), [("in progress", ""), ("Saw two herons at the weir", "Saw two herons at the weir")]
)
def test_a_status_becomes_the_body_only_if_it_is_a_sentence(brain, imported, status, body):
    imported({"title": "A", "status": status})
    assert brain.show("A").content == body


def test_a_table_with_no_content_column_shows_each_column_of_words(brain, source):
    brain.import_(write(source, "a.csv", 'Title,Author,Year,Review\nDune,Herbert,1965,"Long.\nGood."\n'))
    note = brain.show("Dune")
    assert note.content == "Author: Herbert\n\n## Review\n\nLong.\nGood."
    assert note.metadata == {"Author": "Herbert", "Year": "1965"}


@pytest.mark.parametrize(
    "value",
    [
        [{"title": "A", "content": "x", "layout": WORDS}],
        [{"title": "A", "content": "x", "warnings": [WORDS]}],
        [{"title": "A", "content": "x", "frontmatter": {"about": WORDS}}],
        [{"name": "A", "entityType": "Bird", "observations": ["x"], "title": WORDS}],
        [{"name": "A", "entityType": WORDS}, {"name": "A", "entityType": "Bird"}],
        [{"name": "A", "entityType": "Bird"}, {"name": "A", "entityType": WORDS}],
        [{"from": "A", "to": "B", "relationType": "eats", "id": WORDS}],
        [{"source": "A", "target": "B", "relationship": "eats", "context": WORDS}],
    ],
)
def test_a_field_that_we_do_not_know_is_kept(vault, imported, value):
    assert imported(value).skipped == 0
    assert WORDS in str(tree(vault))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"notes": [{"title": "A"}], "tasks": [{"title": "B"}]}, "beside the list"),
        ({"notes": [{"title": "A"}], "preface": WORDS}, "beside the list"),
        ([{"title": "A"}, {"title": "B", "x": 1, "metadata": {"x": 2}}], 'two values for "x"'),
        ([{"title": "A"}, {"title": "B", "content": "x", "Content": "y"}], 'two values for "content"'),
        ([{"title": "A"}, {"text": WORDS}], "no title"),
    ],
)
def test_what_cannot_be_kept_is_skipped_with_the_cause(imported, value, cause):
    report = imported(value)
    assert (report.added, report.skipped) == (1, 1)
    assert cause in report.skipped_files[0].reason


def test_a_repeated_key_is_refused(brain, source):
    with pytest.raises(InvalidError, match="'content' twice"):
        brain.import_(write(source, "a.json", '[{"title": "A", "content": "one", "content": "two"}]'))


def test_a_row_above_the_headings_is_named(brain, source):
    report = brain.import_(write(source, "a.csv", "My notes\nA,lost\ntitle,content\nB,kept\n"))
    assert [place for place, _ in report.skipped_files] == ["row 2"]


@pytest.mark.parametrize(
    "record",
    [
        {"title": "A", "tags": ["private"], "metadata": {"tags": ["birds"]}},
        {"title": "A", "Private": True, "text": WORDS},
        {"memory": WORDS, "metadata": {"tags": ["private"]}},
        {"memory": WORDS, "private": True},
    ],
)
def test_a_private_mark_counts_wherever_the_record_has_it(brain, imported, record):
    assert imported(record).added == 1
    assert paths(brain.list()) == []


def test_each_process_makes_the_same_note_of_a_record(vault, source):
    file = write(source, "a.json", json.dumps({"title": "A", "content": "x", "a": 1, "b": 2, "c": 3, "d": 4}))
    outputs = [support.cli("--bundle", vault, "import", file, env={"PYTHONHASHSEED": seed}).stdout for seed in "12"]
    assert "1 unchanged" in outputs[1]


def test_an_import_that_skips_everything_fails(cli, vault, source):
    assert cli("--bundle", vault, "import", write(source, "a.json", '{"title": "A", "content": []}')).returncode == 1
