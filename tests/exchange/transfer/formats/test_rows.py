"""Our JSON and CSV."""

import csv
import io
import json

import pytest

from secondbrain import InvalidError, RefusedError
from support import paths, tree, write


def table(file):
    return list(csv.DictReader(io.StringIO(file.read_bytes().decode("utf-8-sig"), newline="")))


def save(file, rows, encoding="utf-8-sig", **dialect):
    with open(file, "w", encoding=encoding, newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize("form", ["json", "csv"])
def test_every_id_relation_field_and_byte_comes_back(brain, vault, other, awkward, out, form):
    other.add(
        "Call: 9/10?",
        "---\n\u2028 @text\n",
        tags=["a", "b c"],
        source="https://example.org",
        affect={"valence": -0.5},
        subject="Ada",
        set={"deep": {"list": [1, "1", None, True]}},
    )
    other.relate("Call: 9/10?", "Kyoto", type="about", strength=0.5)
    other.add("Ended", "was", valid_to="2001-01-01")
    other.add("Coming", "will be", valid_from="2999-01-01")
    other.add("A tool", "text", type="Tool", tags="toolshed")
    other.add("Shelved", "text", set={"sb_archived": True})
    assert other.export(out, form).notes == len(tree(awkward))
    assert brain.import_(out).skipped == 0
    assert tree(vault) == tree(awkward)
    assert [brain.show(path) for path in tree(vault)] == [other.show(path) for path in tree(vault)]
    assert [(hit.title, hit.relation) for hit in brain.related("Call: 9/10?").results] == [("Kyoto", "about")]
    assert brain.import_(out).unchanged == len(tree(vault))


def test_a_field_edited_in_json_wins_and_the_rest_stays(brain, vault, out):
    write(vault, "Kiwi.md", "---\nrating: 7  # of 7\nold: 1\ntags: [fruit]\n---\nGreen #sour\n")
    brain.export(out, "json")
    whole = json.loads(out.read_bytes())
    whole["notes"][0] |= {"content": "Gold #sour", "tags": ["sweet", "sour"], "metadata": {"rating": 7, "new": "no"}}
    out.write_text(json.dumps(whole))
    assert brain.import_(out, merge=True).updated == 1
    assert tree(vault) == {"Kiwi.md": b'---\nrating: 7  # of 7\ntags: [sweet]\nnew: "no"\n---\nGold #sour\n'}


def test_a_row_edited_in_a_spreadsheet_is_merged_with_an_edit_made_here(brain, out):
    brain.add("Kiwi", "One\n\nTwo")
    brain.export(out, "csv")
    brain.update("Kiwi", content="Un\n\nTwo")
    rows = [table(out)[0] | {"content": "One\n\nDeux", "created_at": "1/2/2026", "id": "1.2E+31"}]
    save(out, [*rows, dict.fromkeys(rows[0], "") | {"title": "Lime", "content": "Sour"}], delimiter=";")
    report = brain.import_(out, merge=True)
    assert (report.added, report.updated, report.conflicts) == (1, 1, 0)
    assert [brain.show(title).content for title in ("Kiwi", "Lime")] == ["Un\n\nDeux", "Sour"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@sum", " =1", "\t1", "＝1", "007", "1/2", "TRUE", "'=1"])
def test_a_cell_that_a_spreadsheet_would_compute_stays_text(brain, other, out, text):
    other.add("Note", text)
    other.export(out, "csv")
    assert table(out)[0]["content"] == f"'{text}"
    assert not any(cell.startswith(tuple("=+-@")) for cell in table(out)[0].values())
    brain.import_(out)
    assert brain.show("Note").content == text


@pytest.mark.parametrize("text", [b"\r\nText\n", b"'\r\nText\n", b"\r=1\n"])
def test_a_cell_that_starts_with_a_line_end_comes_back(brain, vault, other, awkward, out, text):
    (awkward / "Odd.md").write_bytes(b"---\ntype: Note\n---\n\n" + text)
    other.export(out, "csv")
    brain.import_(out)
    assert tree(vault)["Odd.md"] == tree(awkward)["Odd.md"]


def test_a_cell_that_excel_would_cut_is_named_and_still_comes_back(brain, other, out):
    other.add("Long", "word " * 40_000)
    assert ["Long.md" in warning for warning in other.export(out, "csv").warnings] == [True]
    brain.import_(out)
    assert brain.show("Long").hash == other.show("Long").hash


@pytest.mark.parametrize(
    "data",
    [
        'title,tags,content,Rating\nCafé,"a, b","One, two\nthree",no\n'.encode(),
        'sep=;\r\n Title ;TAGS;Content;Rating;\r\nCafé;a, b;"One, two\r\nthree";no;\r\n;;;;\r\n'.encode("utf-8-sig"),
        'My notes\n\ntitle\ttags\tcontent\tRating\nCafé\ta,b\t"One, two\nthree"\tno'.encode("utf-16"),
        'title, tags, content, Rating\nCafé, "a, b", "One, two\nthree", no\n'.encode(),
    ],
    ids=["plain", "European Excel", "Unicode text", "spaced"],
)
def test_a_table_written_by_hand_is_read_however_it_was_saved(brain, source, data):
    report = brain.import_(write(source, "notes.csv", data))
    note = brain.show("Café")
    assert (report.added, report.skipped) == (1, 0)
    assert (note.tags, note.content, note.metadata) == (["a", "b"], "One, two\nthree", {"Rating": "no"})


def test_a_heading_in_capitals_is_the_key_of_that_name(brain, source):
    brain.import_(write(source, "notes.csv", "Title,Aliases,Status\nPostgres,PG,active\n"))
    assert brain.show("PG").title == "Postgres"
    assert paths(brain.list(status="active")) == ["Postgres.md"]


@pytest.mark.parametrize("number", [1773480600, 1773480600.0, 1773480600000])
def test_a_number_is_a_time_in_seconds_or_milliseconds(brain, source, number):
    brain.import_(write(source, "a.json", json.dumps([{"title": "A", "created_at": number}])))
    assert brain.show("A").created_at == "2026-03-14T09:30:00Z"


@pytest.mark.parametrize("number", [20260314, 46095, 202603140930, 20260314093000])
def test_another_number_is_not_taken_for_such_a_time(brain, source, number):
    report = brain.import_(write(source, "a.json", json.dumps([{"title": "A", "created_at": number}])))
    assert f'"{number}" is no date' in report.skipped_files[0].reason


@pytest.mark.parametrize("name", ["a.json", "a.csv"])
def test_an_export_to_one_file_counts_the_attachments_that_it_lacks(brain, vault, out, name):
    brain.add("Plain", "No picture.")
    write(vault, "Pictures/plan.png", "pixels")
    assert brain.export(out / name).warnings == []
    brain.add("Atlas", "![[plan.png]] and ![gone](gone.png)")
    [warning] = brain.export(out / name).warnings
    assert warning.startswith("Left out 1 attachment:")


def test_a_bad_row_costs_that_row(brain, source):
    text = "title,content,created_at\nA,one,2026-01-02\nB,one,2026-01-02,two\n,text,\nD,text,1/2/2026\n"
    text += "A,two,2 Jan 2026\nThe end\n"
    report = brain.import_(write(source, "notes.csv", text))
    assert sorted(paths(brain.list())) == ["A (2).md", "A.md"]
    assert [place for place, _ in report.skipped_files] == ["row 3", "row 4", "row 5", "row 7"]
    assert brain.show("A (2).md").metadata == {"created": "2026-01-02"}
    assert "1/2/2026" in report.skipped_files[2].reason


@pytest.mark.parametrize(
    "path", ["../Up.md", "\ufeff/A.md", "/Root.md", ".git/hooks/a.md", ".trash/A.md", "a\0.md", "x" * 300, "\ud800"]
)
def test_a_path_that_is_no_place_for_a_note_is_skipped(brain, vault, source, path):
    report = brain.import_(write(source, "a.json", json.dumps([{"path": path, "content": "x"}, {"title": "Good"}])))
    assert (report.skipped, list(tree(vault))) == (1, ["Good.md"])


def test_a_record_of_the_wrong_shape_is_skipped(brain, source):
    wrong = [
        7,
        {"title": ["a"]},
        {"title": "A", "tags": 7},
        {"title": "B", "metadata": "x"},
        {"title": "C", "content": "\0"},
    ]
    wrong += [{"title": "F", "content": "", "frontmatter": "’---\ntype: A\n---\n"}]
    wrong += [{"title": "D", "hash": "1", "layout": "base64:!"}, {"title": "E", "metadata": {"a": float("nan")}}]
    report = brain.import_(write(source, "a.json", json.dumps([*wrong, {"title": "Good"}])))
    assert (report.added, report.skipped) == (1, len(wrong))


@pytest.mark.parametrize(
    ("name", "text", "error", "cause"),
    [
        ("a.csv", 'title,content\nA,one\nB,"open\nC,three\n', InvalidError, "line 3"),
        ("a.csv", "title,content,Content\nA,one,two\n", InvalidError, "two columns"),
        ("a.json", '[\n{"title": "A"},\n{"title": "B"}\n', InvalidError, "line 4"),
        ("a.json", '{"name": "a-package"}', InvalidError, "holds no notes"),
        ("a.json", "[" * 100_000, InvalidError, "nested|not valid"),
        ("a.json", '{"format": "second-brain", "version": 2, "notes": []}', RefusedError, "Upgrade"),
    ],
    ids=range(6),
)
def test_a_damaged_file_is_refused_whole(brain, vault, source, name, text, error, cause):
    with pytest.raises(error, match=cause):
        brain.import_(write(source, name, text))
    assert tree(vault, state=True) == {}
