"""A wrong argument is named, in Python and on the command line, and nothing is done with it."""

import pytest

from secondbrain import InvalidError
from support import cli, cli_json, tree


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("limit", lambda brain: brain.list(limit=2.5)),
        ("offset", lambda brain: brain.search("soup", offset="1")),
        ("offset", lambda brain: brain.show("Lunch", offset=0.5)),
        ("max_chars", lambda brain: brain.context("soup", max_chars=100.5)),
        ("depth", lambda brain: brain.traverse("Lunch", depth=1.5)),
        ("private", lambda brain: brain.list(private="false")),
        ("tag", lambda brain: brain.list(tag=[1])),
        ("collection", lambda brain: brain.list(collection=["Work"])),
        ("hard", lambda brain: brain.delete("Lunch", hard="no")),
        ("content", lambda brain: brain.add("Dinner", b"bytes")),
        ("content", lambda brain: brain.append("Lunch", None)),
        ("ref", lambda brain: brain.show(7)),
    ],
)
def test_python_names_an_argument_of_the_wrong_type(brain, vault, name, call):
    brain.add("Lunch", "Soup.")
    before = tree(vault)
    with pytest.raises(InvalidError, match=f"^{name} takes"):
        call(brain)
    assert tree(vault) == before


@pytest.mark.parametrize("words", [["-private"], ["—private"], ["--content", "a", "--content", "b"]])
def test_a_mistyped_or_repeated_option_writes_nothing(vault, words):
    assert cli("--bundle", vault, "add", "Diary", *words).returncode == 2
    assert tree(vault) == {}


def test_text_that_looks_like_an_option_can_still_be_saved():
    assert cli_json("add", "--", "Flag", "-private")["content"].strip() == "-private"
    assert cli_json("add", "List", "- milk")["content"].strip() == "- milk"
