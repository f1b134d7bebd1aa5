import os
import sys
from itertools import count

import pytest

from secondbrain import Brain
from secondbrain.core.config import Rights
from support import paths, tree, write

RENAME, MOVE = {"title": "Key lime"}, {"collection": "green/sour"}
# A link in a/x.md to fruit/Kiwi.md: as written, after RENAME, and after MOVE.
FORMS = [
    ("[[Kiwi]]", "[[Key lime]]", "[[Kiwi]]"),
    ("![[kiwi#Costs|the costs]]", "![[Key lime#Costs|the costs]]", "![[kiwi#Costs|the costs]]"),
    ("| [[Kiwi#^b1\\|x]] |", "| [[Key lime#^b1\\|x]] |", "| [[Kiwi#^b1\\|x]] |"),
    ("[[fruit/Kiwi]]", "[[fruit/Key lime]]", "[[green/sour/Kiwi]]"),
    ("[[../fruit/Kiwi.md]]", "[[../fruit/Key lime.md]]", "[[../green/sour/Kiwi.md]]"),
    ("[[Gooseberry]]", "[[Gooseberry]]", "[[Gooseberry]]"),
    ('[k](../fruit/Kiwi.md#c "t")', '[k](../fruit/Key%20lime.md#c "t")', '[k](../green/sour/Kiwi.md#c "t")'),
    ("[k](/fruit/Kiwi.md)", "[k](/fruit/Key%20lime.md)", "[k](/green/sour/Kiwi.md)"),
    ("[k](<../fruit/Kiwi.md>)", "[k](<../fruit/Key lime.md>)", "[k](<../green/sour/Kiwi.md>)"),
    ("[k]: ../fruit/Kiwi.md", "[k]: ../fruit/Key%20lime.md", "[k]: ../green/sour/Kiwi.md"),
    ("`[[Kiwi]]` [[Kiwi]]", "`[[Kiwi]]` [[Key lime]]", "`[[Kiwi]]` [[Kiwi]]"),
    *(
        tuple(f"---\n{line.format(target)}\n---" for target in targets)
        for line, targets in [
            ("up: '[[{}]]'  # why", ("Kiwi", "Key lime", "Kiwi")),
            ("up: [[{}]]", ("Kiwi", "Key lime", "Kiwi")),
            ('see:\n  - "[[{}|k]]"', ("fruit/Kiwi", "fruit/Key lime", "green/sour/Kiwi")),
            ("sources:\n  - resource: /{}.md", ("fruit/Kiwi", "fruit/Key lime", "green/sour/Kiwi")),
            ('sb_relations:\n  - {{to: "[[{}]]", type: eats}}', ("Kiwi", "Key lime", "Kiwi")),
        ]
    ),
]


def text(vault, path):
    return (vault / path).read_text(encoding="utf-8")


@pytest.mark.parametrize(("change", "column"), [(RENAME, 1), (MOVE, 2)], ids=["rename", "move"])
def test_every_form_of_link_follows_the_note_in_its_own_style(brain, vault, change, column):
    write(vault, "fruit/Kiwi.md", "---\naliases: [Gooseberry]\n---\n# Costs\n")
    for number, form in enumerate(FORMS):
        write(vault, f"a/{number:02}.md", form[0] + "\n")
    before, referrers = tree(vault), [f"a/{number:02}.md" for number in range(len(FORMS))]
    assert paths(brain.related("Kiwi")) == referrers
    note = brain.update("Kiwi", **change)
    assert [text(vault, path) for path in referrers] == [form[column] + "\n" for form in FORMS]
    assert paths(brain.related(note.path)) == referrers
    brain.undo()
    assert tree(vault) == before


def test_links_to_kiwi_point_to_lime_after_the_index_is_deleted(vault):
    with Brain(vault) as brain:
        brain.add("Kiwi", "# Costs")
        brain.add("Basket", "[[Kiwi#Costs]] and ![[Kiwi]]")
        assert brain.rename("Kiwi", "Lime").warnings == ["Links were updated in 1 other note."]
    os.remove(brain.db)
    with Brain(vault) as brain:
        assert brain.show("Basket").content == "[[Lime#Costs]] and ![[Lime]]"
        assert paths(brain.related("Basket")) == ["Lime.md"]


def test_a_moved_note_keeps_its_own_links_and_pictures(brain, vault):
    own = "![p]({0}img/p%201.png) [n]({0}Near.md) [w]({1}Unwritten.md) [[{2}Near]] [r](/b/Near.md) [u](https://x.org/a.md)"
    write(vault, "a/Kiwi.md", own.format("", "./", ""))
    for path in ("a/img/p 1.png", "a/Near.md", "b/Near.md"):
        write(vault, path, "")
    brain.update("Kiwi", collection="b")
    assert text(vault, "b/Kiwi.md") == own.format("../a/", "../a/", "a/")


def test_a_note_that_links_to_itself_still_does(brain):
    brain.add("Kiwi", "[[Kiwi#Top]] [[#Top]] [me](Kiwi.md)")
    assert brain.update("Kiwi", title="Lime", collection="a").content == "[[Lime#Top]] [[#Top]] [me](Lime.md)"


def test_a_listing_follows_and_stays_a_listing(brain, vault):
    write(vault, "fruit/Kiwi.md", "")
    write(vault, "fruit/index.md", "# Fruit\n\n* [Kiwi](Kiwi.md) - green\n")
    brain.rename("Kiwi", "Lime")
    assert text(vault, "fruit/index.md") == "# Fruit\n\n* [Kiwi](Lime.md) - green\n"
    assert paths(brain.list()) == ["fruit/Lime.md"]


def test_a_new_title_does_not_capture_links_to_another_note(brain, vault):
    write(vault, "far/Lime.md", "")
    write(vault, "far/Old.md", "[[Kiwi]]")
    write(vault, "near/Kiwi.md", "")
    write(vault, "near/x.md", "[[Lime]] [[Kiwi]]")
    brain.rename("Kiwi", "Lime")
    assert text(vault, "near/x.md") == "[[far/Lime]] [[Lime]]"
    assert text(vault, "far/Old.md") == "[[near/Lime]]"


@pytest.mark.parametrize("title", ["KIWI", "C#", "a [b] | c", "50% (off)", 'It\'s "so"', "index", "x.md", "Лайм 1/2"])
def test_links_survive_an_awkward_title(brain, vault, title):
    brain.add("Kiwi")
    forms = ["[[Kiwi]]", "[k](Kiwi.md)", "---\nup: '[[Kiwi]]'\n---\n", '---\nup: "[[Kiwi]]"\n---\n']
    for number, form in enumerate(forms):
        write(vault, f"{number}.md", form)
    note = brain.rename("Kiwi", title)
    assert note.title == title
    assert paths(brain.related(note.id)) == ["0.md", "1.md", "2.md", "3.md"]
    assert len(tree(vault)) == 5


def test_a_wikilink_survives_a_move_into_a_folder_that_it_cannot_spell(brain, vault):
    write(vault, "C#/Other.md", "")
    write(vault, "fruit/Kiwi.md", "")
    write(vault, "x.md", "[[fruit/Kiwi]]")
    brain.update("Kiwi", collection="C#")
    assert paths(brain.related("x")) == ["C#/Kiwi.md"]


def test_a_renamed_note_keeps_its_id_and_its_suffix(brain, vault):
    write(vault, "Old.markdown", "text")
    assert brain.rename("Old", "New").path == "New.markdown"
    assert brain.add("Kiwi").id == brain.rename("Kiwi", "Lime").id


def test_a_successor_that_is_renamed_at_once_changes_the_old_note_once(brain, vault):
    write(vault, "Old.md", "See [[New]]\n")
    brain.add("New")
    brain.update("New", title="Newer", supersedes="Old")
    assert (brain.show("Old").content, brain.show("Old").flags) == ("See [[Newer]]", ["superseded"])


@pytest.mark.parametrize(("title", "later"), [("Key lime", 0), ("Lime", 2)])
def test_a_rename_keeps_the_date_of_notes_that_are_dated_by_their_files(brain, vault, title, later):
    for path, text in (("Kiwi.md", "Green."), ("Old.md", "[[Kiwi]]"), (".trash/Gone.md", "[[Kiwi]]")):
        os.utime(write(vault, path, text), (1e9, 1e9))
    brain.rename("Kiwi", title)
    for path in ("Old.md", ".trash/Gone.md"):
        assert ((vault / path).read_text(), (vault / path).stat().st_mtime) == (f"[[{title}]]", 1e9 + later)
    assert sorted(paths(brain.list(until="2002-01-01"))) == [f"{title}.md", "Old.md"]
    brain.update(title, title="Lemon", content="Yellow.")
    assert paths(brain.list(until="2002-01-01")) == ["Old.md"]


def test_a_logseq_page_takes_its_new_title_as_logseq_reads_it(brain, vault):
    write(vault, "pages/fruit___Kiwi.md", "title:: fruit/Kiwi\n\n- Green\n")
    write(vault, "pages/Basket.md", "- [[fruit/Kiwi]] {{embed [[fruit/Kiwi]]}}")
    brain.rename("fruit/Kiwi", "Lime")
    assert tree(vault) == {
        "pages/Lime.md": b"title:: Lime\n\n- Green\n",
        "pages/Basket.md": b"- [[Lime]] {{embed [[Lime]]}}",
    }


PUBLIC_LINKS = "---\nup: '[[Diary]]'\n---\n[[Diary|me]] [[Home/Diary#Day]] [x](../Home/Diary.md) [y](/Home/Diary.md)\n"


def ends_of_links(brain, ref):
    return {link.path for link in brain.links(ref, private=True).results}


def test_a_public_link_follows_a_private_note_and_never_learns_its_new_name(brain, vault):
    write(vault, "Home/Diary.md", "#private")
    write(vault, "Work/Public.md", PUBLIC_LINKS)
    write(vault, "Secret.md", "#private [[Diary]]")
    brain.rename("Diary", "Zzone")
    note = brain.update("Zzone", title="Zztwo", collection="Zzfolder")
    assert (text(vault, "Work/Public.md"), text(vault, "Secret.md")) == (PUBLIC_LINKS, "#private [[Zztwo]]")
    brain.update("Public", collection="Far/Away")
    assert "zz" not in text(vault, "Far/Away/Public.md").lower()
    brain.reindex(full=True)
    assert ends_of_links(brain, "Public") == {note.path}


def test_a_public_link_to_a_private_note_is_not_lost_to_a_namesake(brain, vault):
    write(vault, "Home/Diary.md", "#private")
    write(vault, "Other/Diary.md", "")
    write(vault, "Home/Public.md", "[[Diary]] [x](Diary.md)")
    brain.rename("Home/Diary", "Zzone")
    assert "zz" not in text(vault, "Home/Public.md").lower()
    assert ends_of_links(brain, "Public") == {"Home/Zzone.md"}


def test_a_note_that_turns_public_leaves_its_old_names_behind(brain, vault):
    brain.add("Diary", tags="private")
    brain.add("Public", "[[Diary]]")
    brain.rename("Diary", "Journal")
    brain.update("Journal", remove_tags="private")
    assert brain.show("Public").content == "[[Journal]]"
    assert "Diary" not in text(vault, "Journal.md")


def test_a_caller_without_private_notes_breaks_no_link_in_them(brain, vault):
    write(vault, "Home/Diary.md", "")
    write(vault, "Work/Secret.md", PUBLIC_LINKS + "#private")
    with Brain(vault) as guest:
        guest._config.rights = Rights(private=False)
        guest.update("Diary", title="Journal", collection="Away")
    assert text(vault, "Work/Secret.md") == PUBLIC_LINKS + "#private"
    assert ends_of_links(brain, "Secret") == {"Away/Journal.md"}


@pytest.mark.slow
def test_the_work_for_namesakes_grows_no_faster_than_their_number(tmp_path):
    def steps(folders):
        vault, counted = tmp_path / str(folders), count()
        for number in range(folders):
            write(vault, f"d{number}/README.md", "[[README]]")
        write(vault, "far/away/Hub.md", " ".join(f"[[README]] [[d{number}/README]]" for number in range(folders)))
        with Brain(vault) as brain:
            sys.setprofile(lambda *_: next(counted))
            try:
                brain.rename("d0/README.md", "Start")
                brain.update("d1/README.md", collection="moved")
            finally:
                sys.setprofile(None)
        return next(counted)

    steps(2)  # loads the modules
    assert steps(120) < 4.5 * steps(30)
