import pytest

from secondbrain.core.errors import RefusedError
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.relink import relinked
from secondbrain.storage.okf.resolve import link_key, names_of, resolve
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


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "[[Kiwi#Costs|k]] ![[Kiwi]]\r\n`[[Kiwi]]` [[Fig]]",
            "[[It's (1)#Costs|k]] ![[It's (1)]]\r\n`[[Kiwi]]` [[Fig]]",
        ),
        ("[a](Kiwi#h) [b](<Kiwi>)\n\n[c]: Kiwi", "[a](It's%20%281%29#h) [b](<It's (1)>)\n\n[c]: It's%20%281%29"),
        ("---\nup: '[[Kiwi]]' # Kiwi\nto: [[Kiwi]]\n---\n", "---\nup: '[[It''s (1)]]' # Kiwi\nto: [[It's (1)]]\n---\n"),
        ('---\nup: "[[Kiw\\x69]]"\n---\n', '---\nup: "[[It\'s (1)]]"\n---\n'),
        ('---\n{"a": "[[Kiwi]]", "b": "[[Kiwi]]"}\n---\n', '---\n{"a": "[[It\'s (1)]]", "b": "[[It\'s (1)]]"}\n---\n'),
    ],
)
def test_relinking_changes_the_target_alone(before, after):
    assert relinked(note(before), lambda link: "It's (1)" if link.target == "Kiwi" else None).data.decode() == after


def test_a_longer_target_does_not_hide_a_link_far_from_its_bracket():
    before = note(f"[{'label ' * 160}[[Kiwi]] x](Fig.md)\n\nstray](Plum.md)")
    after = relinked(before, lambda link: "Lime" * 50 if link.target == "Kiwi" else None)
    assert [link.target for link in after.links] == ["Lime" * 50, "Fig.md"]


NOTES = {
    "Plan.md": ("Plan", []),
    "a/Plan.md": ("Plan", []),
    "a/Idea.md": ("Idea", []),
    "b/c/Idea.md": ("Idea", []),
    "b/Titled.md": ("Idea", ["Café", "Nick"]),
    "z/Other.md": ("Nick", []),
}


@pytest.mark.parametrize(
    ("source", "target", "relative", "meant"),
    [
        ("a/x.md", "Plan", False, "Plan.md"),
        ("a/x.md", "Plan.md", True, "a/Plan.md"),
        ("a/x.md", "/plan.md", True, "Plan.md"),
        ("b/x.md", "Idea", False, "b/c/Idea.md"),
        ("x.md", "Idea", False, "a/Idea.md"),
        ("x.md", "c/idea", False, "b/c/Idea.md"),
        ("b/x.md", "Nick", False, "z/Other.md"),
        ("x.md", "CAFE\u0301", False, "b/Titled.md"),
        ("x.md", "../Plan.md", True, None),
        ("x.md", "./Idea.md", True, None),
        ("x.md", "Ghost", False, None),
    ],
)
def test_a_link_means_a_path_then_a_file_name_then_a_title_then_an_alias(source, target, relative, meant):
    names = [name for path, about in NOTES.items() for name in names_of(path, *about)]
    assert resolve(link_key(target), relative, source, names) == meant
    assert resolve(link_key(target), relative, source, names[::-1]) == meant


def test_an_id_outranks_a_name_which_only_tells_copies_apart():
    names = names_of("Plan.md", "Plan", [])
    assert resolve("plan", False, "x.md", names, ["Moved.md"]) == "Moved.md"
    assert resolve("plan", False, "x.md", names, ["Copy.md", "Plan.md"]) == "Plan.md"


def test_relinking_never_puts_the_dead_copy_of_a_repeated_key_in_place_of_the_live_one():
    before = note('---\nup: "[[Kiw\\x69]]"\nup: "[[Fig]]"\n---\n')
    assert [link.target for link in before.links] == ["Fig"]
    assert relinked(before, lambda link: "Lime" if link.target == "Kiwi" else None).fields == {"up": "[[Fig]]"}


def test_relinking_leaves_a_key_whose_name_ends_as_the_target_starts():
    before = note("---\nsb_supersedes: a\nsb_supersedes: des: a\n---\n")
    after = relinked(before, lambda link: "Lime.md")
    assert after.data == b"---\nsb_supersedes: a\nsb_supersedes: Lime.md\n---\n"


def test_relinking_json_changes_no_other_key_that_has_the_same_text():
    with pytest.raises(RefusedError, match="by hand"):
        relinked(note('---\n{"title": "Kiwi.md", "resource": "Kiwi.md"}\n---\n'), lambda link: "Lime.md")


def test_very_many_keys_are_relinked_together_but_never_one_by_one():
    keys = "".join(f'k{number}: "[[Kiwi]]"\n' for number in range(40))
    assert relinked(note(f"---\n{keys}---\n"), lambda link: "Lime").data.count(b"[[Lime]]") == 40
    with pytest.raises(RefusedError, match="by hand"):
        relinked(note(f'---\n{keys}odd: "[[Kiw\\x69]]"\n---\n'), lambda link: "Lime")
