"""A note with no id is recognised after a move, however many notes moved with it."""

import pytest

from devices import settle
from secondbrain.core.hashing import content_hash
from secondbrain.exchange.merge import moved_notes
from secondbrain.exchange.merge.versions import find_successors, make_version
from secondbrain.storage.bundle.key_file import Keys

TEMPLATE = "Mood:\nSleep:\nWeather:\nFood:\n"


def versions(files):
    return [make_version(Keys("none"), path, content_hash(text.encode()), text.encode) for path, text in files.items()]


def pairs(old, new):
    return {path: version.file for path, version in find_successors(versions(old), versions(new)).items()}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("{top}/{n}.md", "Note {n}.\nSee [[{top}/{next}]].\nEnd of {n}."),
        ("{top}/{n}.md", "[[{top}/{next}]]"),
        ("{top}/{n}.md", "[next](../{top}/{next}.md)"),
        ("{top}/{n}.md", TEMPLATE + "[[{top}/Home]]"),
        ("{top}/{n}/README.md", "The same everywhere."),
        ("{n}/{top}/README.md", "The same everywhere."),
        ("{top} {n}.md", "Note {n} leads to [[{top} {next}]]."),
        ("{top} {n}.md", TEMPLATE + "Day {n}\nAfter [[{top} {next}]]"),
    ],
)
def test_each_of_many_moved_notes_is_paired_with_itself(path, text):
    old, new = (
        {path.format(top=top, n=n): text.format(top=top, n=n, next=n + 1) for n in range(250)} for top in ("Old", "New")
    )
    assert pairs(old, new) == dict(zip(old, new, strict=True))


def test_a_note_with_no_lines_to_know_it_by_follows_its_folder():
    old = {"Old/A.md": "text", "Old/Deep/Empty.md": "", "Old/Up.md": "---\nup: '[[Old/A]]'\n---\n# Up", "X/B.md": "b"}
    new = {path.replace("Old", "New"): text.replace("Old", "New") for path, text in old.items() if "Old" in path}
    assert pairs(old, new | {"Y/B.md": "other"}) == {path.replace("New", "Old"): path for path in new}


def test_notes_from_one_template_are_compared_with_few_others(monkeypatch):
    compared = []
    monkeypatch.setattr(moved_notes, "count_shared_parts", lambda *paths: compared.append(paths) or 0)
    old, new = ({f"{top}/{n}.md": f"{TEMPLATE}Day {n}\n{top}" for n in range(300)} for top in ("Old", "New"))
    assert len(pairs(old, new)) == len(compared) == 300


@pytest.mark.slow
def test_an_edit_follows_a_large_folder_that_an_editor_renamed(a, b):
    def write_folder(name):
        for number in range(201):
            a.write(f"{name}/{number}.md", f"Note {number}.\n\nSee [[{name}/{number + 1}]].\n")

    write_folder("Old")
    settle(a, b)
    (a.vault / "Old").rename(a.vault / "New")
    write_folder("New")
    b.replace("Old/7.md", "Note 7.", "Edited.")
    settle(a, b)
    assert a.files() == b.files()
    assert len(a.files()) == 202
    assert a.read("New/7.md") == "Edited.\n\nSee [[New/8]].\n"
