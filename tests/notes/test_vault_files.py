"""Canvases, bases and bookmarks follow a note that moves."""

import json

import pytest

from secondbrain import Brain
from support import tree, write

CANVAS = (
    '\ufeff{{\r\n\t"nodes":[\r\n'
    '\t\t{{"id":"a","type":"file","file" : "{path}","subpath":"#Costs","x":1.50}},\r\n'
    '\t\t{{"id":"b","type":"text","text":"caf\\u00e9 \\ud83e\\udd5d \\"[[{name}|it]]\\"\\n`[[Kiwi]]` [k]({url})"}},\r\n'
    '\t\t{{"id":"c","type":"file","file":"other/Kiwi.md"}},\r\n'
    '\t\t{{"id":"d","type":"group","label":"fruit/Kiwi.md"}}\r\n\t]\r\n}}'
)
BASE = """filters:
  and:
    - file.hasLink("{name}")
    - 'up == link("{quoted}#Costs", "Kiwi")'
    - file.path != "{path}"
    - file.name.contains("Kiwi")
"""
BOOKMARKS = '{{"items": [{{"type": "group", "items": [{{"type": "file", "path": "{path}", "title": "Kiwi"}}]}}]}}'


def vault_files(name, folder="fruit"):
    path = f"{folder}/{name}.md"
    names = {"name": name, "path": path, "url": path.replace(" ", "%20"), "quoted": name.replace("'", "''")}
    return {
        "Board.canvas": CANVAS.format(**names).encode(),
        "fruit/List.base": BASE.format(**names).encode(),
        ".obsidian/bookmarks.json": BOOKMARKS.format(**names).encode(),
        ".obsidian/daily-notes.json": json.dumps({"template": path[:-3]}, ensure_ascii=False).encode(),
    }


@pytest.fixture
def kiwi(vault):
    for path, data in vault_files("Kiwi").items():
        write(vault, path, data)
    write(vault, "other/Kiwi.md", "")
    return write(vault, "fruit/Kiwi.md", "Green.")


@pytest.mark.parametrize("title", ["Key lime", "Ada's лайм"])
def test_each_reference_follows_and_no_other_byte_changes(brain, vault, kiwi, title):
    before = tree(vault)
    assert "Board.canvas" in brain.rename("fruit/Kiwi", title).warnings[0]
    assert {path: tree(vault)[path] for path in vault_files(title)} == vault_files(title)
    brain.undo()
    assert tree(vault) == before


@pytest.mark.parametrize(
    ("change", "path"), [({"collection": "a/b"}, "a/b/Kiwi.md"), ({"title": "KIWI"}, "fruit/KIWI.md")]
)
def test_a_card_follows_a_move_and_a_change_of_case(brain, vault, kiwi, change, path):
    brain.update("fruit/Kiwi", **change)
    assert json.loads(tree(vault)["Board.canvas"])["nodes"][0]["file"] == path


def test_a_card_shows_the_fact_that_holds_after_a_supersede(brain, vault, kiwi):
    assert brain.supersede("fruit/Kiwi", "Gold.").path == json.loads(tree(vault)["Board.canvas"])["nodes"][0]["file"]


def test_a_private_name_goes_into_none_until_the_note_is_public(brain, vault, kiwi):
    (vault / "other/Kiwi.md").unlink()
    brain.update("Kiwi", add_tags="private")
    brain.rename("Kiwi", "Zzsecret")
    brain.rename("Zzsecret", "Lime")
    assert {path: tree(vault)[path] for path in vault_files("Kiwi")} == vault_files("Kiwi")
    brain.update("Lime", remove_tags="private")
    assert {path: tree(vault)[path] for path in vault_files("Lime")} == vault_files("Lime")


def test_a_canvas_that_cannot_be_read_is_named_and_does_not_stop_the_rename(brain, vault, kiwi):
    write(vault, "Torn.canvas", '{"nodes": [{"file": "fruit/Kiwi.md"')
    write(vault, "Empty.canvas", "")
    assert brain.rename("fruit/Kiwi", "Lime").warnings[1:] == [
        "Torn.canvas may still use the old name, and was left as it is: it is not valid JSON."
    ]


@pytest.mark.parametrize("bundle", ["", "Vault/Notes"])
def test_a_path_starts_from_the_vault_whether_the_bundle_holds_it_or_lies_in_it(vault, bundle):
    write(vault, "Vault/.obsidian/app.json", "{}")
    write(vault, "Vault/Notes/Kiwi.md", "")
    canvas = write(vault, "Vault/Notes/Board.canvas", '{"nodes": [{"file": "Notes/Kiwi.md"}]}')
    with Brain(vault / bundle) as brain:
        brain.rename("Kiwi", "Lime")
    assert canvas.read_text() == '{"nodes": [{"file": "Notes/Lime.md"}]}'
