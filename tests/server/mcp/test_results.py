"""Results stay small and can be read on. The `call` of conftest.py holds each to 8,000 bytes."""

import json

import pytest

from secondbrain.core.records import Note
from support import write


def pages(server, tool, **arguments):
    offset = 0
    while offset is not None:
        yield (page := server.call(tool, **arguments, offset=offset))
        assert page["next_offset"] is None or page["next_offset"] > offset
        offset = page["next_offset"]


def bloated(title):
    fields = {"title": title + " 長" * 5000, "type": "T" * 9000, "tags": [*(f"tag{n}" for n in range(2000)), "private"]}
    fields |= {"sources": [{"resource": "r" * 9000}], "blob": "b" * 50_000, "rating": 7}
    head = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    return f"---\n{head}---\n# {'H' * 9000}\n\n" + "audit [[0]] " * 1000


@pytest.mark.parametrize("unit", ["plain words ", "预算😀", '"\\\x01\u2028'])
def test_a_long_note_comes_in_parts_that_add_up(server, vault, unit):
    write(vault, "Long.md", content := unit * 4000 + ".")
    parts = list(pages(server, "show", ref="Long"))
    assert "".join(part["content"] for part in parts) == content
    assert parts[0]["warnings"] == [f"There is more. To read on, call again with offset {parts[0]['next_offset']}."]


@pytest.mark.parametrize(
    ("tool", "arguments"), [("list", {}), ("search", {"query": "audit", "limit": 500}), ("related", {"ref": "0"})]
)
def test_reading_on_gives_each_hit_once(server, vault, tool, arguments):
    for number in range(120):
        write(vault, f"{number}.md", "The audit, as [[0]] says. " + "More words. " * 50)
    found = [hit["path"] for page in pages(server, tool, **arguments) for hit in page["results"]]
    assert sorted(found) == sorted(f"{number}.md" for number in range(tool == "related", 120))


def test_huge_fields_are_cut_and_the_shape_and_flags_stay(server, vault):
    for number in range(8):
        write(vault, f"{number}.md", bloated(f"Note {number}"))
    shown = server.call("show", ref="1.md")
    assert (shown["path"], shown["metadata"], len(shown["content"]) > 1000) == ("1.md", {"rating": 7}, True)
    assert "metadata" in shown["warnings"][0]
    hits = [hit for page in pages(server, "search", query="audit", private=True) for hit in page["results"]]
    assert len(hits) == 8
    hits += server.call("context", query="audit", private=True, max_chars=10**6)["results"]
    notes = [shown, server.call("update", ref="1.md", append="More."), server.call("delete", ref="1.md")]
    assert {tuple(note) for note in notes} == {Note._fields}
    assert {tuple(record["flags"]) for record in hits + notes} == {("private",)}


@pytest.mark.parametrize("words", ["The audit found a gap in the ledger. ", "audit 下周提交预算报告。"])
def test_context_cites_exactly_the_notes_that_it_lists(server, vault, words):
    for number in range(30):
        write(vault, f"Note {number}.md", words * 300)
    found = server.call("context", query="audit", max_chars=50_000)
    listed = {hit["path"] for hit in found["results"]}
    assert len(listed) > 2
    assert listed == {path.name for path in vault.glob("*.md") if path.name in found["text"]}


def test_a_write_echoes_only_the_start(server):
    note = server.call("add", title="Long", content="word " * 100_000)
    assert len(note["content"]) == note["next_offset"] < 1000
    assert "brain_show" in note["warnings"][0]


def test_many_warnings_and_paths_are_counted_or_cut(server, vault):
    write(vault, "Hub.md", "")
    for number in range(80):
        write(vault, f"{'long name ' * 15}{number}.md", "---\nbad: [\n---\n[[Hub]]")
    assert "more warnings are left out" in server.call("stats")["warnings"][-1]
    server.call("update", ref="Hub", title="Centre")
    assert server.call("undo")["warnings"][-1] == "Too long to show whole here: paths."


def test_an_error_that_quotes_a_huge_argument_keeps_its_start(server):
    assert server.refusal("show", ref="x" * 100_000)["message"].startswith("There is no note")


def test_numbers_that_json_lacks_do_not_break_a_result(server, vault):
    write(vault, "Odd.md", "---\na: .inf\nb: .nan\nc: 1.0e+999\n---\n")
    assert set(server.call("show", ref="Odd")["metadata"]) == {"a", "b", "c"}
