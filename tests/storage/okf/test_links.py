import pytest

from secondbrain.storage.okf.document import Document
from support import paths, write


def note(text):
    return Document("a.md", text.encode(), 0)


def targets(text):
    return [link.target for link in note(text).links]


def test_only_the_link_in_prose_is_a_link(brain, vault):
    write(vault, "a.md", "`[[Ghost]]`\n\n```sh\n[[ -d out ]]\n```\n\nSee [[Real]].\n")
    write(vault, "Real.md", "")
    assert paths(brain.related("a")) == ["Real.md"]
    assert (brain.stats().links, brain.stats().pending_links) == (1, 0)


def test_a_relative_encoded_link_with_an_anchor_finds_its_file(brain, vault):
    write(vault, "a/x.md", "[fees](../b/Fee%20table.md#vat)")
    write(vault, "b/Fee table.md", "")
    assert paths(brain.related("a/x")) == ["b/Fee table.md"]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        *((form, "A b") for form in ("[[A b]]", "[[ A b |x]]", "[[A b#H|x]]", "![[A b#^id]]", "| [[A b\\|x]] |")),
        *((form, "A b.md") for form in ("[x](A%20b.md)", "[x](<A b.md#h>)", "![x]( A%20b.md 'T' )", "[x]: <A b.md>")),
        ('[x](a.md "Fees (net)")', "a.md"),
        *((form, "A") for form in ("[x]([[A]])", "[x]: ./[y](A)")),
        ("[x](/d/a(1).md)", "/d/a(1).md"),
        ("[`x`](caf%C3%A9\\_1.md)", "café_1.md"),
    ],
)
def test_each_link_form_gives_its_target(text, target):
    assert targets(text) == [target]


@pytest.mark.parametrize(
    "text",
    ["[[#Top]]", "[[]]", "\\[[A]]", "[[A\nB]]", "[x](https://x.test/a.md)", "[x](mailto:a)", "[x](#top)", "[^1]: a.md"],
)
def test_look_alikes_are_not_links(text):
    assert targets(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "``a ` [[No]]`` [[Yes]]",
        "~~~\n```\n[[No]]\n~~~\n[[Yes]]",
        "````\n```\n[[No]]\n```\n````\n[[Yes]]",
        "```\n> ```\n[[No]]\n```\n[[Yes]]",
        "```\n    ```\n[[No]]\n```\n[[Yes]]",
        "[[Yes]]\n```\n[[No]]",
        "> ```\n> [[No]]\n\n[[Yes]]",
        "> ```\n> [[No]]\n> ```\n> [[Yes]]\n> ```\n> [[No]]",
        "1. ```\n   [[No]]\n   ```\n2. [[Yes]]",
        "Text\n\n    [[No]]\n\n[[Yes]]",
        "- item\n\n    [[Yes]]",
        "one ` tick\n\n[[Yes]] and ` another",
        "```[[No]]``` [[Yes]]",
        "a ``` `` b `[[No]]` \\` [[Yes]]",
    ],
)
def test_code_hides_links_and_ends_where_it_should(text):
    assert targets(text) == ["Yes"]


@pytest.mark.parametrize(
    ("head", "found"),
    [
        ('up: "[[Home|x]]"', [("Home", "up")]),
        ("up: [[Home]]", [("Home", "up")]),
        ("cast:\n  - [[A]]\n  - '[b](B.md)'", [("A", "cast"), ("B.md", "cast")]),
        ("sources: [{resource: /A.MD}, {resource: 'https://x.test/b'}]", [("/A.MD", "source")]),
        ("sb_relations: [{to: '[[A]]', type: blocks}, {id: f0}]", [("A", "blocks"), ("f0", "references")]),
        ("sb_supersedes: f0", [("f0", "supersedes")]),
        ("title: a.md", []),
    ],
)
def test_a_frontmatter_link_is_named_for_its_key(head, found):
    assert [(link.target, link.relation) for link in note(f"---\n{head}\n---\n").links] == found
