"""Moving in from other memory tools. The samples follow each tool's documentation."""

import json

import pytest

from support import paths, tree, write

ADA = {"type": "entity", "name": "Ada: Countess", "entityType": "person", "observations": ["Likes tea", "a\u2028b\nc"]}
ACME = {"type": "entity", "name": "Acme", "entityType": "organization", "observations": []}
WORKS = {"type": "relation", "from": "Ada: Countess", "to": "Acme", "relationType": "works_at"}
MEMORY = {
    "id": "f4cbdb08-7062-4f3e-8eb2-9f5c80dfe64c",
    "memory": "Allergic to: peanuts",
    "user_id": " ada ",
    "agent_id": "chef",
    "categories": ["health", "food preferences"],
    "metadata": {"type": "medical", "sure": "no"},
    "created_at": "2024-07-01T12:00:00.123456-07:00",
    "updated_at": None,
    "expiration_date": None,
}


def lines(*records):
    return "\n".join(json.dumps(record, ensure_ascii=False) for record in records)


def relations(brain, ref):
    return sorted((hit.relation, hit.title) for hit in brain.related(ref).results if hit.direction == "out")


@pytest.mark.parametrize(
    "text",
    [lines(WORKS, ADA, ACME, WORKS), json.dumps({"entities": [ADA, ACME], "relations": [WORKS]}, indent=2)],
    ids=["its file", "read_graph"],
)
def test_the_mcp_memory_servers_entities_become_related_notes(brain, source, text):
    file = write(source, "memory.json", text)
    assert brain.import_(file).added == 2
    ada = brain.show("Ada: Countess")
    assert (ada.type, ada.content) == ("person", "- Likes tea\n- a\u2028b\n  c")
    assert relations(brain, ada.id) == [("works_at", "Acme")]
    assert brain.import_(file).unchanged == 2


def test_a_later_state_of_the_graph_updates_its_notes(brain, source):
    brain.import_(write(source, "memory.jsonl", lines(ADA, WORKS)))
    assert brain.stats().pending_links == 1
    report = brain.import_(
        write(source, "memory.jsonl", lines(ADA | {"observations": ["Coffee"]}, ACME, WORKS)), merge=True
    )
    assert (report.added, report.updated, report.conflicts) == (1, 1, 0)
    assert (brain.show(ADA["name"]).content, brain.stats().pending_links) == ("- Coffee", 0)


def test_an_envelope_is_not_named_by_the_hash_of_an_entitys_name(brain, vault, source):
    pytest.importorskip("cryptography")
    brain.crypto_init()
    entity = ACME | {"tags": ["private"], "sb_created": "2026-01-01T00:00:00Z"}
    brain.import_(write(source, "memory.jsonl", lines(entity)))
    [envelope] = (vault / "private").iterdir()
    assert brain.show("Acme").id not in envelope.name


def test_names_that_make_one_file_name_stay_apart(brain, source):
    names = ["a/b", "A-B", "a:b"]
    brain.import_(write(source, "m.jsonl", lines(*(ACME | {"name": n} for n in names), WORKS | {"to": "a:b"})))
    assert relations(brain, ADA["name"]) == [("works_at", "a:b")]
    assert brain.stats().notes == 4


def test_a_bad_line_costs_that_line(brain, source):
    text = '{"type": "entity", "na\n' + lines(ADA, {"type": "entity"}, {"type": "map"}, WORKS | {"to": None})
    report = brain.import_(write(source, "memory.jsonl", text))
    assert (report.added, [place for place, _ in report.skipped_files]) == (1, ["line 1", "line 3", "line 4", "line 5"])


@pytest.mark.parametrize("whole", [[MEMORY], {"results": [MEMORY]}, {"count": 1, "next": None, "memories": [MEMORY]}])
def test_a_mem0_memory_keeps_its_id_owner_date_and_metadata(brain, source, whole):
    file = write(source, "export.json", json.dumps(whole))
    assert brain.import_(file).warnings == []
    note = brain.show(MEMORY["id"])
    assert (note.content, note.tags) == (MEMORY["memory"], ["health", "food-preferences"])
    assert (note.created_at, note.updated_at) == ("2024-07-01T19:00:00Z",) * 2
    assert (note.metadata["metadata"], note.metadata["mem0"]) == (MEMORY["metadata"], {"agent_id": "chef"})
    assert paths(brain.search("peanuts", subject="ada")) == [note.path]
    assert brain.import_(file).unchanged == 1


def test_mem0s_expiry_graph_and_paging_are_heeded(brain, source):
    whole = {
        "results": [MEMORY | {"expiration_date": "2025-01-01"}, {"memory": None}],
        "relations": [{"source": "ada", "relationship": "avoids", "target": "nuts"}],
        "next": "page 2",
    }
    report = brain.import_(write(source, "export.json", json.dumps(whole)))
    assert (report.skipped, "one page" in report.warnings[0]) == (1, True)
    assert [len(brain.search("peanuts", as_of=day).results) for day in ("2024-12-01", "2025-02-01")] == [1, 0]
    assert brain.show("ada").metadata["sb_relations"][0]["type"] == "avoids"


COFFEE = """---
title: Coffee Brewing
type: note
permalink: drinks/coffee
---

- [method] Pour over, as in [[Kettle]] #brewing
- Worth checking out [[Kettle]]
- requires [[Burr Grinder]] (medium fine)
- "pairs well with" [[food/cake-2024|a cake]]

```
- in_code [[Kettle]]
```

## Relations
- grown in [[Ethiopia]]
"""


def test_basic_memorys_typed_relations_are_kept_and_its_text_is_untouched(brain, vault, source):
    write(source, "coffee-brewing.md", COFFEE)
    for title, permalink in (("Burr Grinder", "g"), ("Cake", "food/cake-2024"), ("Ethiopia", "e"), ("Kettle", "k")):
        write(source, f"x/{permalink[0]}.md", f"---\ntitle: {title}\ntype: note\npermalink: {permalink}\n---\n")
    write(source, "Published.md", "---\npermalink: p\n---\n- see [[Kettle]]\n")
    brain.import_(source)
    assert relations(brain, "Coffee Brewing") == [
        ("grown in", "Ethiopia"),
        ("link", "Kettle"),
        ("pairs well with", "Cake"),
        ("requires", "Burr Grinder"),
    ]
    assert [path for path, data in tree(source).items() if tree(vault)[path] != data] == ["coffee-brewing.md"]
    assert (vault / "coffee-brewing.md").read_text().endswith(COFFEE.partition("coffee\n")[2])
    assert brain.import_(source).unchanged == 6


def test_an_okf_0_1_bundle_with_inline_json_is_read_as_it_is(brain, vault, source):
    write(source, "index.md", '---\nokf_version: "0.1"\n---\n\n# Concepts\n\n* [Rox Smith](people/rox-smith.md)\n')
    write(source, "people/rox-smith.md", '---\ntype: "Person"\ntitle: "Rox Smith"\nsb_id: "7f3a2c91-9b21"\n---\n')
    write(
        source,
        "traits/conflict-avoidant.md",
        '---\ntype: "Trait"\ntitle: "Conflict avoidant"\ntags: ["people"]\ntimestamp: "2026-12-25 05:50:14"\n'
        'sb_id: "11aa-22bb"\nsb_affect: {"valence": -0.7, "emotion": "hurt"}\n'
        'sb_relations: [{"to": "/people/rox-smith.md", "type": "expands", "strength": 0.8}]\n---\n\n'
        "Goes quiet.\n\n# Citations\n[1] [a chat](https://example.org/chat)\n",
    )
    assert brain.import_(source).added == 3
    note = brain.show("11aa-22bb")
    assert (note.updated_at[:19], note.sources[0]["title"]) == ("2026-12-25T05:50:14", "a chat")
    assert relations(brain, note.id) == [("expands", "Rox Smith")]
    assert paths(brain.list(emotion="hurt", tag="people")) == [note.path]
    assert tree(vault) == tree(source)


@pytest.mark.parametrize("subject", ["rox-smith", "Rox Smith", "/people/rox-smith.md"])
def test_a_subject_that_is_a_path_is_known_by_its_name(brain, source, subject):
    write(source, "calm.md", '---\ntype: "Trait"\nsb_subject: /people/rox-smith.md\n---\n')
    write(source, "loud.md", '---\ntype: "Trait"\nsb_subject: /people/ada.md\n---\n')
    brain.import_(source)
    assert paths(brain.list(subject=subject)) == ["calm.md"]
