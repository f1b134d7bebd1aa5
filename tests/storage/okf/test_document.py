"""Files as other people and programs wrote them."""

import codecs

import pytest

from secondbrain.core import limits
from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.storage.okf import edit, frontmatter
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.values import to_json_value
from support import paths, tree, write


def note(text, path="a.md"):
    return Document(path, text.encode(), 86_400)


def headed(head, path="a.md"):
    return note(f"---\n{head}\n---\nBody\n", path)


@pytest.mark.parametrize("title", ["007", "no", "2031-02-03", "1.50"])
def test_a_title_that_looks_like_another_type_is_that_text(brain, vault, title):
    write(vault, "a.md", f"---\ntitle: {title}\n---\n")
    assert brain.show("a.md").title == title


@pytest.mark.parametrize(("line", "warnings"), [("summary: risk: high", 1), ("date: {{date}}", 0), ("a: [open", 1)])
def test_one_bad_key_spoils_neither_the_others_nor_the_body(brain, vault, line, warnings):
    write(vault, "Odd.md", f"---\n{line}\nowner: Zanele\n---\nQuarterly figures\n")
    before = tree(vault, state=True)
    for query in ("quarterly", "Zanele"):
        page = brain.search(query)
        assert paths(page) == ["Odd.md"]
        assert ["Odd.md" in warning for warning in page.warnings] == [True] * warnings
    assert tree(vault, state=True) == before


def test_a_mark_and_crlf_are_read_and_survive_an_edit(brain, vault):
    file = write(vault, "a.md", "\ufeff---\r\ntags: [tax]\r\n---\r\nBody\r\n")
    assert paths(brain.list(tag="tax")) == ["a.md"]
    brain.update("a", add_tags="vat")
    assert file.read_bytes().decode() == "\ufeff---\r\ntags: [tax, vat]\r\n---\r\nBody\r\n"


def test_the_file_name_is_the_title_of_a_bare_or_empty_note(brain, vault):
    for path, data in {"Bare.md": b"words", "Empty.md": b"", ".DS_Store": b"\0\0\0\1Bud1"}.items():
        write(vault, path, data)
    page = brain.list(sort="title")
    assert ([hit.title for hit in page.results], page.warnings) == (["Bare", "Empty"], [])


def test_the_title_of_a_source_is_not_the_title_of_the_note(brain, vault):
    write(vault, "Mine.md", "---\nsources:\n  - resource: https://x.test\n    title: Theirs\n---\n")
    shown = brain.show("Mine")
    assert (shown.title, shown.sources) == ("Mine", [{"resource": "https://x.test", "title": "Theirs"}])


@pytest.mark.parametrize(
    ("data", "body", "problem"),
    [
        ("café".encode("utf-8-sig"), "café", ""),
        (codecs.BOM_UTF16_LE + "café".encode("utf-16-le"), "café", ""),
        (codecs.BOM_UTF16_BE + "café".encode("utf-16-be"), "café", ""),
        ("café".encode("utf-32"), "café", ""),
        ("a\n“café”".encode("cp1252"), "a\n\ufffdcaf\ufffd\ufffd", "is not UTF-8 (see line 2)"),
        ("plain words".encode("utf-16-le"), "plain words", "is not UTF-8"),
        ("plain words".encode("utf-32-be"), "plain words", "is not UTF-8"),
        ("éé".encode() + b"\xff", "éé\ufffd", "not UTF-8"),
    ],
)
def test_each_encoding_is_read(data, body, problem):
    read = Document("a.md", data, 0)
    assert (read.body, bool(read.problem)) == (body, bool(problem))
    assert problem in read.problem


@pytest.mark.parametrize("data", [b"\x89PNG\0\0\0\r", "да и нет".encode("utf-16-le"), b"\xff\xfea"])
def test_what_is_not_text_is_refused_with_the_cause(data):
    with pytest.raises(InvalidError, match="is not UTF-"):
        Document("a.md", data, 0)


@pytest.mark.parametrize(
    ("text", "fields", "problem"),
    [
        ("\n--- \na: b\n...\n", {"a": "b"}, ""),
        ("---\n---\n", {}, ""),
        ("---\na: &x [1]\nb: *x\nc: d\n---", {"a": "&x [1]", "b": "*x", "c": "d"}, ""),
        ("---\na: b\na: c\n---\n", {"a": "c"}, "repeats"),
        ("---\na: b\nstray\nc: d\n---\n", {"a": "b", "c": "d"}, "line 3"),
        ('---\n{"a": 1}\nb: c\n---\n', {"b": "c"}, "line 2"),
        ("---\na: b\n", {}, "no closing"),
    ],
)
def test_unusual_frontmatter_gives_what_can_be_read(text, fields, problem):
    read = note(text)
    assert (read.fields, bool(read.problem)) == (fields, bool(problem))
    assert problem in read.problem


def test_prose_between_two_rules_is_body():
    assert note("---\nJust words.\n---\nMore").body == "---\nJust words.\n---\nMore"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7", 7),
        ("007", "007"),
        ("true", True),
        ("[a, 1]", ["a", 1]),
        *((t, t) for t in ("a # b", "a: b", "[[A]]", "[x")),
    ],
)
def test_a_value_typed_by_a_person_is_text_unless_it_is_clearly_more(text, value):
    assert to_json_value(frontmatter.read_value(text)) == value


@pytest.mark.parametrize("head", ["tags: [a, b]", "tags: a, b", "tags: a b", 'tags: "#a #b"', "tag:\n- a\n-\n- '#b'"])
def test_tags_may_be_a_list_or_a_string(head):
    assert headed(head).tags == ["a", "b"]


@pytest.mark.parametrize(
    ("body", "tags"),
    [
        ("#a, (#b/c) **#d** #A #会議。", ["a", "b/c", "d", "会議"]),
        ("# Head\n## Two\nC# #12 a#b &#39; https://x.test/#c [x](#top) [[#Top]] \\#no", []),
        ("`#a`\n\n```\n#b\n```\n\n    #c\n", []),
    ],
)
def test_inline_tags_count_in_prose_alone(body, tags):
    assert note(body).tags == tags


@pytest.mark.parametrize("head", ["aliases: [A b, C]", "aliases: A b, C", "alias:\n  - A  b\n  - C"])
def test_aliases_may_be_a_list_or_a_string(head):
    assert headed(head).aliases == ["A b", "C"]


@pytest.mark.parametrize(("head", "kind"), [("type: Odd one", "Odd one"), ("type: [a]", "Note"), ("type:", "Note")])
def test_a_missing_or_listed_type_reads_as_note(head, kind):
    assert headed(head).type == kind


def test_a_note_is_dated_by_the_first_of_its_dates():
    lines = ["sb_created: 2001-01-01", "created: [[2002-01-01]]", 'date: "[[2003-01-01]]"']
    lines += ["generated: { by: x, at: 2005-01-01 }", "timestamp: 2006-01-01", "a: b"]
    named = [headed("\n".join(lines[skip:]), "Call 2004-01-01.md").created[:4] for skip in range(4)]
    unnamed = [headed("\n".join(lines[skip:]), "2004-13-01.md").created[:4] for skip in range(3, 6)]
    assert named + unnamed == ["2001", "2002", "2003", "2004", "2005", "2006", "1970"]


def test_okf_0_1_gives_its_timestamp_and_citations():
    old = note("---\ntimestamp: 2025-01-02T03:04:05+01:00\n---\n# Citations\n\n[1] [Spec](s.md)\n- A book\n")
    assert old.updated == "2025-01-02T02:04:05Z"
    assert old.sources == [{"resource": "s.md", "title": "Spec"}, {"resource": "A book"}]
    assert note("# Citations\n- A book\n# Later\n").sources == []


@pytest.mark.parametrize(
    ("value", "human"), [("{by: human:al}", True), ("[{by: a/1}, {by: human:al}]", True), ("{by: a/1}", False)]
)
def test_one_human_among_the_verifiers_makes_a_note_reviewed(value, human):
    assert headed(f"verified: {value}").trust == ("human-reviewed" if human else "machine-confirmed")


@pytest.mark.parametrize(
    ("path", "text", "listing"),
    [
        ("a/index.md", "# Tables\n\n* [Orders](orders.md) - One row each\n", True),
        ("index.md", '---\nokf_version: "0.2"\n---\n', True),
        ("log.md", "---\ntype: Log\n---\n## 2026-01-02\n* Added\n", True),
        ("index.md", "# Home\n\nMy own words.\n* [Orders](orders.md)\n", False),
        ("index.md", "", False),
        ("log.md", "## 2026-01-02\nRan 5 km\n", False),
        ("other.md", "# Tables\n* [Orders](orders.md)\n", False),
    ],
)
def test_a_reserved_name_is_a_listing_only_in_okf_shape(path, text, listing):
    assert note(text, path).is_listing is listing


@pytest.mark.parametrize(
    ("make", "maximum", "named"),
    [
        (lambda size: "x" * size, limits.NOTE_BYTES, "10 MB"),
        (lambda size: f"---\na: {'x' * (size - 4)}\n---\n", limits.FRONTMATTER_BYTES, "256 kB"),
        (lambda size: f"---\na: {'[' * size}{']' * size}\n---\n", limits.FRONTMATTER_DEPTH, "32 deep"),
        (lambda size: f"---\na:\n{'- ' * size}x\n---\n", limits.FRONTMATTER_DEPTH, "32 deep"),
    ],
)
def test_a_limit_can_be_reached_but_not_passed(make, maximum, named):
    assert not note(make(maximum)).problem
    with pytest.raises(LimitError, match=named):
        note(make(maximum + 1))


@pytest.mark.parametrize("space", ["\xa0", "\u202f", "\u3000 "])
def test_a_key_with_a_special_space_after_it_is_read_with_a_warning(space):
    read = headed(f'created:{space}2026-03-14\ntitle:{space}"A"\ntags:{space}[b, c]')
    assert (read.created, read.title, read.tags) == ("2026-03-14T00:00:00", "A", ["b", "c"])
    assert "special space after created: at line 2" in read.problem
    assert edit.with_fields(read, {"title": "B"}).text.plain.split("\n")[2] == "title: B"
