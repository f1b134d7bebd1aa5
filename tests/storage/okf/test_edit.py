import pytest

from secondbrain.core.errors import AmbiguousError, InvalidError, LimitError, NotFoundError, RefusedError
from secondbrain.storage.okf import edit, markdown
from secondbrain.storage.okf.document import Document


def note(text, encoding="utf-8"):
    return Document("a.md", text.encode(encoding), 0)


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        ("'k' :  old # why\n", "new", "'k' :  new # why\n"),
        ("k: 'same'\n", "same", "k: 'same'\n"),
        ("k: 7\n", "7", 'k: "7"\n'),
        ("k:\n- 'a' # one\n- b\n# next\n- c\n", ["a", "c", "d"], "k:\n- 'a' # one\n# next\n- c\n- d\n"),
        ("k:\n  []\n", ["a"], "k: [a]\n"),
        ("k: [] # why\n", [{"to": "a"}], "k: # why\n  - { to: a }\n"),
        ("k: {{date}}\nb: x: y\n", "now", "k: now\nb: x: y\n"),
        ("k: a\n# stays\nb: c\nk: d\n", None, "# stays\nb: c\n"),
        ("  a: b\n", 1, "  a: b\n  k: 1\n"),
    ],
)
def test_a_field_edit_keeps_the_style_and_the_comments(before, value, after):
    assert edit.with_fields(note(f"---\n{before}---\nBody"), {"k": value}).data.decode() == f"---\n{after}---\nBody"


def test_a_first_field_brings_frontmatter_with_the_line_ends_of_the_file():
    assert edit.with_fields(note("\ufeffa\r\nb"), {"k": 1}).data.decode() == "\ufeff---\r\nk: 1\r\n---\r\na\r\nb"


@pytest.mark.parametrize("text", ["---\na: b\nBody", '---\n{"a": 1, "k": 2}\n---\n'])
def test_a_field_edit_that_would_harm_other_keys_is_refused(text):
    with pytest.raises(RefusedError, match="by hand"):
        edit.with_fields(note(text), {"k": 1})


def test_a_character_that_the_encoding_lacks_is_refused():
    with pytest.raises(RefusedError, match="convert"):
        edit.append_content(note("café", "cp1252"), "会")


def test_stray_bytes_survive_an_edit():
    data = "éé".encode() + b"\xff\n"
    assert edit.append_content(Document("a.md", data, 0), "x").data == data + b"\nx\n"


@pytest.mark.parametrize("value", ["a\udc80", float("nan"), object()], ids=["surrogate", "nan", "object"])
def test_a_value_that_could_not_be_read_back_is_refused(value):
    with pytest.raises(InvalidError):
        edit.with_fields(note(""), {"k": value})


def test_an_edit_may_not_take_a_note_past_a_limit():
    with pytest.raises(LimitError, match=r"Nothing was written.*256 kB"):
        edit.with_fields(note(""), {"k": "x" * 300_000})


@pytest.mark.parametrize(
    ("before", "addition", "section", "after"),
    [
        ("", "x", None, "x\n"),
        ("a", "x", None, "a\n\nx\n"),
        ("- a\n", "- x", None, "- a\n- x\n"),
        ("| a |\n", "| x |", None, "| a |\n| x |\n"),
        ("---\na: b\n---", "x", None, "---\na: b\n---\n\nx\n"),
        ("# A\n\n# B\n", "x", "a", "# A\n\nx\n\n# B\n"),
        ("# A\n## In\nb\n# B\n## In\n", "x", "A#In", "# A\n## In\nb\n\nx\n# B\n## In\n"),
    ],
)
def test_an_append_adds_a_paragraph_or_continues_a_block(before, addition, section, after):
    assert edit.append_content(note(before), addition, section).data.decode() == after


def test_headings_of_both_kinds_are_found_outside_code():
    read = note("# C#\n```\n# no\n```\n## `b` ##\n#tag\n\nUnder\n===\n\n- item\n---\n")
    assert [found[:2] for found in markdown.list_headings(read.body, read.prose)] == [
        (1, "C#"),
        (2, "`b`"),
        (1, "Under"),
    ]


@pytest.mark.parametrize(
    ("name", "error", "advice"), [("Gone", NotFoundError, '"A", "In"'), ("In", AmbiguousError, '"B#In"')]
)
def test_a_section_that_is_missing_or_twinned_lists_the_choices(name, error, advice):
    with pytest.raises(error, match=advice):
        edit.with_content(note("# A\n## In\n# B\n## In\n"), "x", name)


def test_a_cr_and_an_lf_that_an_edit_brings_together_stay_two_line_ends():
    assert edit.with_text(Document("a.md", b"a\rb\n\nc", 0), "a\n\nc").text.plain == "a\n\nc"
    assert edit.append_content(Document("a.md", b"a\nb\r", 0), "c").text.plain == "a\nb\n\nc\n"
