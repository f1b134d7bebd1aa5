import pytest

from secondbrain import AmbiguousError, ChangedError, ExistsError, InvalidError, NotFoundError
from secondbrain.core.quoting import shell_word
from support import tree, write

FOREIGN = "\ufeff---\r\n# mine\r\nphone:   123  # home\r\ntags: [tax]\r\nz: 'q'\r\n---\r\nBody #inline\r\n"
SECTIONS = "Intro\n\n# Tasks\n\n- one\n\n## Later\n\nsoon\n\n# Notes\n\ntext\n"


def test_a_key_added_by_hand_survives_a_retag(brain, vault):
    file = vault / brain.add("Ann", "text", tags=["a"]).path
    file.write_bytes(file.read_bytes().replace(b"title:", b"phone:  123 \ntitle:"))
    assert brain.update("Ann", tags=["b"]).tags == ["b"]
    assert b"\nphone:  123 \ntitle: Ann\n" in file.read_bytes()


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        ({"tags": ["vat"]}, "[tax]", "[vat]"),
        ({"add_tags": "vat,TAX"}, "[tax]", "[tax, vat]"),
        ({"remove_tags": "TAX"}, "tags: [tax]\r\n", ""),
        ({"set": {"phone": 456}}, "123", "456"),
        ({"set": {"z": ""}}, "z: 'q'\r\n", ""),
        ({"type": "Person"}, "'q'\r\n", "'q'\r\ntype: Person\r\n"),
        ({"content": "New\nlines"}, "Body #inline", "New\r\nlines"),
    ],
    ids=str,
)
def test_a_foreign_note_changes_only_where_asked(brain, vault, change, old, new):
    write(vault, "Ann.md", FOREIGN)
    brain.update("Ann", **change)
    assert tree(vault) == {"Ann.md": FOREIGN.replace(old, new).encode()}


def test_a_foreign_note_keeps_its_bytes_through_a_move_a_rename_and_the_trash(brain, vault):
    write(vault, "Ann.md", FOREIGN)
    brain.update("Ann", collection="People")
    brain.rename("Ann", "Anna")
    brain.delete("Anna")
    brain.restore("Anna")
    assert tree(vault) == {"People/Anna.md": FOREIGN.encode()}


def test_an_empty_value_removes_a_field(brain):
    fields = {"tags": "a", "description": "d", "source": "s", "project": "p", "subject": "s", "type": "Person"}
    fields |= {"valid_from": "2020-01-01", "valid_to": "2999-01-01", "stale_after": "2999-01-01", "collection": "Work"}
    brain.add("Ann", affect={"valence": 1}, **fields)
    note = brain.update("Ann", affect={}, **dict.fromkeys(fields, ""))
    assert (note.path, note.type, note.tags, note.sources) == ("Ann.md", "Note", [], [])
    assert set(note.metadata) == {"generated", "sb_created"}


def test_a_source_that_stays_keeps_its_title(brain, vault):
    write(vault, "A.md", "---\nsources:\n  - {resource: one, title: First}\n  - {resource: two}\n---\n")
    assert brain.update("A", source=["one", "3rd"]).sources == [
        {"resource": "one", "title": "First"},
        {"resource": "3rd"},
    ]


def test_only_a_real_change_is_stamped_and_logged(brain):
    brain.add("Ann", "text", tags="a")
    brain.actor = "editor/2"
    assert brain.update("Ann", content="text", tags="a", title="Ann").metadata["generated"]["by"] == "process:python"
    assert brain.update("Ann", content="other").metadata["generated"]["by"] == "editor/2"
    assert [commit.by for commit in brain.log().results] == ["editor/2", "process:python"]


def test_removing_a_tag_that_is_in_the_text_says_so(brain, vault):
    write(vault, "Ann.md", FOREIGN)
    assert "still holds #inline" in brain.update("Ann", remove_tags="inline").warnings[0]


def test_if_match_refuses_after_an_outside_edit(brain, vault):
    seen = brain.update("Ann", content="two", if_match=brain.add("Ann", "one").hash)
    write(vault, "Ann.md", "by hand")
    with pytest.raises(ChangedError):
        brain.update("Ann", content="three", if_match=seen.hash)
    assert tree(vault) == {"Ann.md": b"by hand"}


@pytest.mark.parametrize(
    ("method", "section", "content", "old", "new"),
    [
        ("append", None, "more", "text\n", "text\n\nmore\n"),
        ("append", "later", "more\n", "soon\n", "soon\n\nmore\n"),
        ("update", "Tasks#Later", "never", "soon", "never"),
        ("update", "Tasks", "done", "- one\n\n## Later\n\nsoon", "done"),
    ],
)
def test_a_section_is_edited_alone(brain, vault, method, section, content, old, new):
    write(vault, "Plan.md", SECTIONS)
    getattr(brain, method)("Plan", content=content, section=section)
    assert tree(vault) == {"Plan.md": SECTIONS.replace(old, new).encode()}


def test_an_appended_item_joins_the_list(brain):
    brain.add("Shopping", "- milk")
    assert brain.append("Shopping", "- eggs").content == "- milk\n- eggs"


@pytest.mark.parametrize(
    ("error", "change"),
    [
        (InvalidError, {}),
        (InvalidError, {"section": "Tasks"}),
        (InvalidError, {"title": ""}),
        (InvalidError, {"supersedes": "Plan"}),
        (NotFoundError, {"supersedes": "Nothing", "content": "x"}),
        (NotFoundError, {"section": "Nope", "content": "x"}),
        (AmbiguousError, {"section": "Later", "content": "x"}),
        (ExistsError, {"title": "other", "content": "x"}),
        (ExistsError, {"collection": "Work"}),
    ],
    ids=str,
)
def test_a_refused_update_changes_nothing(brain, vault, error, change):
    for path in ("Plan.md", "Other.md", "Work/Plan.md"):
        write(vault, path, SECTIONS + "## Later\n")
    before = tree(vault, state=True)
    with pytest.raises(error):
        brain.update("Plan", **change)
    assert tree(vault, state=True) == before


def test_show_reads_a_section_or_a_part_at_a_time(brain, vault):
    write(vault, "Plan.md", SECTIONS)
    assert brain.show("Plan", section="Later").content == "soon"
    parts, offset = [], 0
    while offset is not None:
        note = brain.show("Plan", offset=offset, max_chars=20)
        parts.append(note.content)
        offset = note.next_offset
    assert (len(parts), "".join(parts)) == (3, SECTIONS[:-1])
    with pytest.raises(InvalidError, match="past the end"):
        brain.show("Plan", offset=999)


def test_taking_back_a_supersession_says_how_to_reopen_the_old_fact(brain):
    old = brain.add("Old")
    brain.add("New", supersedes="Old")
    assert brain.update("New", supersedes="").warnings[0].endswith(f'brain update {shell_word(old.id)} --valid-to ""')
    assert brain.update(old.id, valid_to="").flags == []


def test_lines_between_two_edits_keep_their_bytes(brain, vault):
    file = write(vault, "Mixed.md", "één\r\n".encode() + b"\xff stray\nplain\r\nlast\n")
    brain.update("Mixed", content=brain.show("Mixed").content.replace("één", "one").replace("last", "end"))
    assert file.read_bytes() == b"one\r\n\xff stray\nplain\r\nend\n"
