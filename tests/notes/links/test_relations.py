import pytest

from secondbrain import Brain, InvalidError, NotFoundError, RefusedError
from support import paths, tree, write


def edges(page):
    return [(hit.title, hit.direction, hit.relation, hit.depth) for hit in page.results]


@pytest.fixture
def pair(brain):
    return brain.add("A"), brain.add("B")


def test_a_relation_is_seen_from_both_ends(brain, pair):
    note = brain.relate("A", "B", type="part_of", strength=0.5)
    assert note.metadata["sb_relations"] == [{"to": "[[B]]", "id": pair[1].id, "type": "part_of", "strength": 0.5}]
    assert edges(brain.related("A")) == [("B", "out", "part_of", 1)]
    assert edges(brain.related("B")) == [("A", "in", "part_of", 1)]
    assert brain.show("B") == pair[1]._replace(commit=None)


def test_relating_again_updates_and_another_type_adds(brain, pair):
    brain.relate("A", "B", strength=1)
    brain.relate("A", "B", strength=0)
    relations = brain.relate("A", "B", type="blocks").metadata["sb_relations"]
    assert [(item["type"], item.get("strength")) for item in relations] == [("references", 0), ("blocks", None)]
    brain.unrelate("A", "B", type="Blocks")
    assert edges(brain.related("A")) == [("B", "out", "references", 1)]
    assert "sb_relations" not in brain.unrelate("A", "B").metadata


def test_a_relation_outlives_a_rename_in_an_editor(brain, vault):
    write(vault, "A.md", "a")
    write(vault, "B.md", "b")
    brain.relate("A", "B")
    (vault / "B.md").rename(vault / "C.md")
    assert paths(brain.related("A")) == ["C.md"]


def test_two_devices_give_a_foreign_note_the_same_id(tmp_path):
    for device in ("one", "two"):
        for name in "AB":
            write(tmp_path / device, f"{name}.md", name)
        with Brain(tmp_path / device) as brain:
            brain.relate("A", "B")
    assert tree(tmp_path / "one") == tree(tmp_path / "two")


def test_a_relation_to_a_note_that_is_gone_can_be_removed(brain, pair):
    brain.relate("A", "B")
    brain.delete("B", hard=True)
    assert "sb_relations" not in brain.unrelate("A", "B").metadata


def test_a_relation_that_makes_no_sense_is_refused(brain, vault, pair):
    write(vault, "Broken.md", "---\nsb_relations: [{to: B\n---\n")
    before = tree(vault)
    for target, options in [("A", {}), ("B", {"strength": 2}), ("B", {"type": " "})]:
        with pytest.raises(InvalidError):
            brain.relate("A", target, **options)
    with pytest.raises(RefusedError):
        brain.relate("Broken", "A")
    with pytest.raises(NotFoundError, match="has no relation"):
        brain.unrelate("A", "B")
    assert tree(vault) == before


def test_related_names_the_links_that_lead_to_no_note_yet(brain):
    brain.add("A", "[[Ghost]] [[ghost]] ![[photo.png]]")
    assert brain.related("A").warnings == ['It also links to "Ghost", which no note is called yet.']


def test_a_walk_meets_each_note_once_and_the_nearest_first(brain, vault):
    for name, content in {"A": "[[B]] [[A]]", "B": "[[C]] [[A]]", "C": "[[D]] [[B]]", "D": "", "E": "![[A]]"}.items():
        write(vault, f"{name}.md", content)
    near = [("B", "out", "link", 1), ("E", "in", "embed", 1), ("C", "out", "link", 2)]
    assert edges(brain.traverse("A")) == near
    assert edges(brain.traverse("A", depth=100)) == [*near, ("D", "out", "link", 3)]
    with pytest.raises(InvalidError):
        brain.traverse("A", depth=0)
