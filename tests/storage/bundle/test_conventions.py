"""A Bundle follows the conventions of Obsidian, Logseq, sync programs and package managers."""

import json
import os

import pytest

from secondbrain import Brain
from secondbrain.storage.bundle.conventions import read_conventions
from support import paths, write
from system.faults.checks import assert_index_equals_a_rebuilt_one


def set_obsidian(vault, name, **settings):
    write(vault, f".obsidian/{name}", json.dumps(settings))


def plant(vault, *names):
    for name in names:
        write(vault, name, "quince\n")


def found(brain, **options):
    return sorted(paths(brain.search("quince", limit=50, **options)))


def test_obsidian_s_filters_leave_notes_out_and_are_followed_when_they_change(brain, vault):
    plant(vault, "Old/A.md", "Older/B.md", "Work/Old/C.md", "Work/D.draft.md")
    write(vault, "Home.md", "[[A]]")
    set_obsidian(vault, "app.json", userIgnoreFilters=["old/", r"/(?<kind>\.DRAFT)\.md$/"])
    assert found(brain) == ["Older/B.md", "Work/Old/C.md"]
    assert sorted(paths(brain.list())) == ["Home.md", "Older/B.md", "Work/Old/C.md"]
    assert [(link.status, link.path) for link in brain.links("Home").results] == [("note", "Old/A.md")]
    assert brain.show("A").flags == ["excluded"]
    assert len(found(brain, archived=True)) == 4
    set_obsidian(vault, "app.json", userIgnoreFilters=["Work/"])
    assert found(brain) == ["Old/A.md", "Older/B.md"]
    assert_index_equals_a_rebuilt_one(brain)


def test_a_note_that_is_left_out_is_still_exported_and_still_private(brain, vault, tmp_path):
    plant(vault, "Old/A.md")
    write(vault, "Old/B.md", "quince #private")
    set_obsidian(vault, "app.json", userIgnoreFilters=["Old/"])
    brain.export(tmp_path / "out")
    assert [path.name for path in (tmp_path / "out/Old").glob("?.md")] == ["A.md"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_are_read_however_they_were_saved(brain, vault, encoding):
    plant(vault, "Früher/A.md", "hidden/B.md", "C.md")
    write(vault, ".obsidian/app.json", '{\r\n"userIgnoreFilters": ["Fru\u0308her/"]}'.encode(encoding))
    write(vault, "logseq/config.edn", '{;; :hidden ["/C.md"]\r\n :hidden ["/hidden"]}'.encode(encoding))
    assert found(brain) == ["C.md"]


@pytest.mark.parametrize(
    ("text", "warns"),
    [("{", True), ('{"userIgnoreFilters": ["/(/"]}', True), ('{"userIgnoreFilters": [null, "", 3]}', False)],
)
def test_bad_settings_hide_nothing(brain, vault, text, warns):
    plant(vault, "A.md")
    write(vault, ".obsidian/app.json", text)
    page = brain.search("quince")
    assert (paths(page), len(page.warnings)) == (["A.md"], warns)


def test_a_folder_holds_templates_only_if_the_vault_says_so(brain, vault):
    plant(vault, "Templates/A.md", "Meta/Forms/B.md", "C.md")
    set_obsidian(vault, "templates.json", folder="/")
    assert len(found(brain)) == 3
    set_obsidian(vault, "templates.json", folder="Templates")
    set_obsidian(vault, "plugins/templater-obsidian/data.json", templates_folder="Meta/Forms")
    assert found(brain) == ["C.md"]


@pytest.mark.parametrize(
    ("exclude", "left_out"),
    [
        ("old/", ["Old/A.md", "Work/Old/B.md"]),
        ("/Old", ["Old/A.md", "Old.md"]),
        ("*.draft.md, Work/**/B.md", ["Work/Old/B.md", "Work/C.draft.md"]),
        ("Work\\Old", ["Work/Old/B.md"]),
        (" , /, .", []),
    ],
)
def test_exclude_takes_patterns_as_gitignore_does(tmp_path, exclude, left_out):
    conventions, _ = read_conventions(str(tmp_path), exclude)
    notes = ["Old/A.md", "Old.md", "Older/A.md", "Work/Old/B.md", "Work/C.draft.md"]
    assert [*filter(conventions.excludes, notes)] == left_out


def test_exclude_is_followed_when_it_changes(vault, monkeypatch):
    plant(vault, "Old/A.md", "B.md")
    for exclude, expected in (("Old/", ["B.md"]), ("B", ["Old/A.md"]), ("", ["B.md", "Old/A.md"])):
        monkeypatch.setenv("SECONDBRAIN_EXCLUDE", exclude)
        with Brain(vault) as brain:
            assert found(brain) == expected


def test_folders_that_programs_fill_hold_no_notes_but_one_that_git_ignores_does(brain, vault):
    plant(vault, "logseq/bak/pages/A/1.md", "logseq/version-files/base/A.md", "site/node_modules/x/README.md")
    plant(vault, "bak/A.md", "local/B.md", "logseq/Tips.md")
    write(vault, ".gitignore", "local/\n")
    assert found(brain) == ["bak/A.md", "local/B.md", "logseq/Tips.md"]


@pytest.mark.parametrize(
    "copy",
    [
        "Plan.sync-conflict-20260102-030405-ABCDEF7.md",
        "Plan (Ada's conflicted copy 2026-01-02).md",
        "Plan (conflicted copy 2026-01-02 030405).md",
        "Plan (Conflicted copy Laptop 202601020304).md",
    ],
)
def test_another_program_s_conflict_copy_is_parked_while_its_note_is_there(brain, vault, copy):
    plant(vault, f"Work/{copy}", "My conflicted copy editor.md")
    assert found(brain) == ["My conflicted copy editor.md", f"Work/{copy}"]
    write(vault, "Work/Plan.md", "quince and medlar\n")
    assert found(brain) == ["My conflicted copy editor.md", "Work/Plan.md"]
    assert brain.show("Plan").flags == ["conflict"]
    (vault / "Work/Plan.md").rename(vault / "Away.md")
    assert f"Work/{copy}" in found(brain)
    assert_index_equals_a_rebuilt_one(brain)
    (vault / "Away.md").rename(vault / "Work/Plan.md")
    assert brain.resolve("Plan", keep="parked").content == "quince"
    assert os.listdir(vault / "Work") == ["Plan.md"]


def test_git_s_conflict_markers_are_flagged_outside_code(brain, vault):
    conflict = "<<<<<<< HEAD\nquince\n=======\nmedlar\n>>>>>>> main\n"
    write(vault, "Merged.md", conflict)
    write(vault, "Guide.md", f"```\n{conflict}```\n")
    page = brain.search("quince")
    assert {hit.path: hit.flags for hit in page.results} == {"Merged.md": ["conflict"], "Guide.md": []}
    assert [warning.split()[0] for warning in page.warnings] == ["Merged.md"]


def days(brain):
    return {hit.path: (hit.created_at[:10], hit.updated_at[:10]) for hit in brain.list().results}


@pytest.mark.parametrize("path", ["journals/2021_07_14.md", "2021/07/14.md", "14.07.2021.md", "July 14th, 2021.md"])
def test_a_daily_note_is_dated_by_its_name(brain, vault, path):
    plant(vault, path)
    assert days(brain) == {path: ("2021-07-14", "2021-07-14")}


@pytest.mark.parametrize(
    ("day_format", "name"),
    [
        ("DD-MM-YYYY", "03-04-2021"),
        ("MMDDYY", "040321"),
        ("YYYY/MM-MMMM/[Day] Do dddd", "2021/04-April/Day 3rd Samstag"),
    ],
)
def test_a_name_that_could_be_any_day_is_read_in_the_vault_s_format(brain, vault, day_format, name):
    path = f"Daily/{name}.md"
    plant(vault, path)
    assert days(brain)[path][0] != "2021-04-03"
    set_obsidian(vault, "daily-notes.json", folder="Daily", format=day_format)
    assert days(brain) == {path: ("2021-04-03", "2021-04-03")}
    assert brain.show(path).created_at[:10] == "2021-04-03"


def test_logseq_s_pages_go_by_the_names_that_its_links_use(brain, vault):
    write(vault, "logseq/config.edn", "{:meta/version 1}")
    write(vault, "pages/Fruit___Quince%3F.md", "- sour\n")
    write(vault, "pages/med.md", "title:: Medlar tree\nalias:: Mespilus, [[Open, arse]]\ntags:: fruit, [[old kind]]\n")
    write(vault, "journals/2021_07_22.md", "- picked\n- title:: Not its name\n")
    write(vault, "pages/Home.md", "- [[Fruit/Quince?]] [[medlar tree]] [[Open, arse]] [[Jul 22nd, 2021]]\n")
    leads = [link.path for link in brain.links("Home").results]
    assert leads == ["pages/Fruit___Quince%3F.md", "pages/med.md", "pages/med.md", "journals/2021_07_22.md"]
    assert [hit.title for hit in brain.list(tag="old kind").results] == ["Medlar tree"]
    assert brain.show("journals/2021_07_22.md").title == "2021_07_22"


LOGS = {
    "# Directory Update Log\n\n## 2026-05-22\n* Added quince\n": [],
    "## 2026-05-22\n* **Update**: quince\n* **Moved** [it](/a.md)\n\n## 2026-05-15\n* **Creation**: medlar\n": [],
    "# Log\n\n## 2026-05-22\n* **Breakfast**: quince\n* Updated my diary\n": ["log.md"],
}


@pytest.mark.parametrize("text", LOGS)
def test_okf_s_log_is_a_listing_and_a_diary_is_not(brain, vault, text):
    write(vault, "log.md", text)
    assert found(brain) == LOGS[text]
