"""In a Logseq graph, tags follow a page that is renamed."""

import pytest

from support import write

TAGGED = """\
tags:: fruit, {listed}, [[{linked}]] #{inline}

- a #{inline}, (#{inline}) and #[[{linked}]] and [[{linked}]]. Last #{inline}.
- not #Apples, #Apple/Red, #Apple.js, `#Apple`, Apple, x#Apple or [[Pear #Apple]]
  tags:: "{listed}", Apple pie, [[Pear, Apple]]
"""


@pytest.fixture
def graph(vault):
    write(vault, "logseq/config.edn", "{}")
    write(vault, "pages/Apple.md", "- An apple\n")
    return vault


@pytest.mark.parametrize(
    ("title", "listed", "inline"),
    [
        ("Quince", "Quince", "Quince"),
        ("Crab apple", "Crab apple", "[[Crab apple]]"),
        ("Fruit/Why?", "Fruit/Why?", "[[Fruit/Why?]]"),
        ("One, two", "[[One, two]]", "[[One, two]]"),
    ],
)
def test_each_form_of_tag_takes_the_new_title(brain, graph, title, listed, inline):
    day = write(graph, "journals/2021_07_14.md", TAGGED.format(listed="Apple", linked="Apple", inline="apple"))
    brain.rename("Apple", title)
    assert day.read_text() == TAGGED.format(listed=listed, linked=title, inline=inline)


def test_a_tag_is_enough_also_in_frontmatter_and_in_the_trash(brain, graph):
    write(graph, "pages/Node.js.md", "- I am #Node.js\n")
    write(graph, "pages/Uses.md", b"- uses #Node.js\r\n")
    write(graph, "pages/Gone.md", "- used #Node.js\n")
    brain.add("Ours", tags=["node.js", "other"])
    brain.delete("Gone")
    assert brain.rename("Node.js", "Deno").content == "- I am #Deno"
    assert (graph / "pages/Uses.md").read_bytes() == b"- uses #Deno\r\n"
    assert brain.restore("Gone").tags == ["Deno"]
    assert brain.show("Ours").tags == ["Deno", "other"]


def test_outside_a_graph_a_tag_is_no_link(brain, graph):
    (graph / "logseq/config.edn").unlink()
    note = write(graph, "Day.md", "#Apple\n")
    brain.rename("Apple", "Quince")
    assert note.read_text() == "#Apple\n"


def test_a_private_title_stays_out_of_a_public_tag(brain, graph):
    brain.update("Apple", private=True)
    note = write(graph, "pages/Day.md", "- #Apple\n")
    brain.rename("Apple", "Secret")
    assert note.read_text() == "- #Apple\n"


@pytest.mark.parametrize("mark", ["- #private", "tags:: [[private]]"])
def test_renaming_the_page_private_makes_no_note_public(brain, graph, mark):
    write(graph, "pages/private.md", "- About\n")
    write(graph, "pages/Diary.md", f"{mark}\n")
    brain.rename("pages/private.md", "Personal")
    diary = brain.show("Diary")
    assert (diary.tags, "private" in diary.flags) == (["Personal"], True)
