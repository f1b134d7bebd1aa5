"""A note with more links, tags or headings than the index keeps."""

import pytest

from secondbrain import LimitError
from secondbrain.core import limits
from support import paths, write


@pytest.fixture(autouse=True)
def _three_of_a_kind(monkeypatch):
    monkeypatch.setattr(limits, "INDEXED_OF_A_KIND", 3)


@pytest.mark.parametrize(("shape", "noun"), [("[[{}]]", "links"), ("[a]({}.md)", "links"), ("#{}", "tags")])
def test_links_and_tags_past_the_limit_are_text_and_cost_one_warning(brain, vault, shape, noun):
    write(vault, "Note.md", " ".join(map(shape.format, ("fig", "kiwi", "lime"))))
    assert (brain.stats().pending_links + brain.stats().tags, brain.stats().warnings) == (3, [])
    write(vault, "Note.md", " ".join(map(shape.format, ("fig", "kiwi", "lime", "plum"))))
    [warning] = brain.stats().warnings
    assert (brain.stats().pending_links + brain.stats().tags, f"limit of 3 {noun}" in warning) == (3, True)
    assert paths(brain.search("plum")) == ["Note.md"]


def test_a_private_tag_counts_past_the_limit(brain, vault):
    write(vault, "Note.md", "plum #a #b #c #d #private")
    assert (paths(brain.search("plum")), paths(brain.search("plum", private=True))) == ([], ["Note.md"])


def test_text_under_a_heading_past_the_limit_is_found_under_none(brain, vault):
    fruits = ("fig", "kiwi", "lime", "plum", "pear")
    write(vault, "Note.md", "".join(f"# Part {n}\n\n{'word ' * 80}{fruit}\n\n" for n, fruit in enumerate(fruits)))
    assert [brain.search(fruit).results[0].heading for fruit in fruits] == ["Part 0", "Part 1", "Part 2", None, None]
    assert brain.show("Note", section="Part 4").content.strip().endswith("pear")


def test_a_rename_that_must_mend_a_note_past_the_limit_is_refused(brain, vault):
    write(vault, "Fig.md", "text")
    write(vault, "Note.md", "[[Fig]] " * 3)
    brain.rename("Fig", "Kiwi")
    write(vault, "Note.md", "[[Kiwi]] " * 4)
    with pytest.raises(LimitError, match="limit of 3 links"):
        brain.rename("Kiwi", "Lime")
    assert (vault / "Kiwi.md").exists()
