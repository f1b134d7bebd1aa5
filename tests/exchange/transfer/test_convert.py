"""Notes that are not UTF-8: in the Bundle, converted, and imported."""

import os

import pytest

from secondbrain import InvalidError, RefusedError
from support import holds, paths, tree, write

SAMPLES = [
    ("cp1252", "Groß“ ist’s im café\xa0»"),
    ("cp1251", "Её «дом»\nРік"),
    ("shift_jis", "日本語の表"),
    ("gbk", "中文笔记\n学习"),
    ("euc-kr", "서울에서\n첫"),
    ("utf-16-le", "Größe 上"),
    ("utf-16-be", "да и нет"),
    ("utf-32-le", "Größe"),
]


@pytest.mark.parametrize(("encoding", "words"), SAMPLES)
def test_a_note_is_converted_once_and_undo_gives_back_its_bytes(brain, vault, encoding, words):
    file = write(vault, "Old/A.md", f"{words}\r\n".encode(encoding))
    os.utime(file, (10**9, 10**9))
    before = tree(vault)
    assert brain.convert("Old/A.md", encoding, dry_run=True).converted == ["Old/A.md"]
    assert tree(vault) == before
    assert brain.convert("Old/A.md", encoding).converted == ["Old/A.md"]
    assert file.read_bytes() == f"{words}\r\n".encode()
    assert brain.show("A").updated_at.startswith("2001-09-09")
    assert brain.convert("Old/A.md", encoding)[:2] == ([], 1)
    brain.undo()
    assert tree(vault) == before


@pytest.mark.parametrize(
    ("encoding", "old", "added"),
    [
        ("cp1252", "Café »\r\nun thé\xa0»\n", "Größe à 5 €\nÁ\n"),
        ("cp1252", "Café\n", "il dit «\xa0oui\xa0»\n"),
        ("cp1252", "Café and ", "Größe — à 5 €\n"),
        ("cp1252", "Café\n", "Łódź\n日本\nПривет\n🙂\n"),
        ("cp1251", "Рік\nНі\nВ\xa02020 году её»\n", "да\n"),
        ("cp866", "дом\nчай\nраз\n", "дом\n"),
        ("gbk", "学习\n中文笔记\n谢谢\n", "你好\n20°\n"),
        ("shift_jis", "日本語の表\n", "追加しました\ncafé\n"),
        ("euc-kr", "서울에서\n책\n", "안녕\n"),
    ],
)
def test_utf8_that_was_added_to_an_old_note_stays_as_it_is(brain, vault, encoding, old, added):
    file = write(vault, "A.md", old.encode(encoding) + added.encode())
    assert brain.convert("A.md", encoding).converted == ["A.md"]
    assert file.read_bytes().decode() == old + added


def test_a_line_in_neither_encoding_is_named(brain, vault):
    write(vault, "A.md", "Größe\n".encode() + b"caf\xe9\n\x81\n")
    with pytest.raises(InvalidError, match=r"not CP1252 \(see line 3\)"):
        brain.convert("A.md", "cp1252")


@pytest.mark.parametrize("encoding", ["cp1252", "shift_jis", "utf-16-le", "utf-16-be"])
def test_such_a_note_is_searchable_and_one_warning_names_the_command(brain, vault, encoding):
    write(vault, "Menu.md", "Lunch § noon\n".encode(encoding))
    assert paths(brain.search("lunch")) == ["Menu.md"]
    for warnings in (brain.search("lunch").warnings, brain.search("unrelated").warnings, brain.show("Menu").warnings):
        [warning] = [one for one in warnings if "UTF-8" in one]
        assert warning.endswith("brain convert Menu.md --encoding NAME")


@pytest.mark.parametrize(
    "data",
    [
        "Diary\xa0#private\xa0now".encode("cp1252"),
        "日記\u3000#private\u3000です".encode("shift_jis"),
        "日記 #private\u3000です".encode("utf-16-le"),
        "---\ntags: [private]\n---\nда и нет".encode("utf-16-be"),
        b"Diary\n" + "#private\r\n".encode("utf-16-le"),
    ],
)
def test_its_private_mark_counts(brain, vault, data):
    write(vault, "Diary.md", data)
    assert brain.list().results == []
    assert "Diary" not in str(brain.list().warnings)


def test_an_edit_keeps_its_bytes_or_is_refused(brain, vault):
    file = write(vault, "Menu.md", b"caf\xe9 at noon\n\nSoup\n")
    brain.update("Menu", content=brain.show("Menu").content.replace("Soup", "Stew"))
    assert file.read_bytes() == b"caf\xe9 at noon\n\nStew\n"
    for content in (brain.show("Menu").content.replace("noon", "one"), "caf\ufffd at noon\n\nCrêpes"):
        with pytest.raises(RefusedError, match="convert"):
            brain.update("Menu", content=content)
    assert file.read_bytes() == b"caf\xe9 at noon\n\nStew\n"


def test_a_folder_is_converted_without_harm_to_what_is_utf8(brain, vault):
    untouched = {
        "Old/New.md": "café".encode(),
        "Old/Marked.md": "café".encode("utf-16"),
        "Old/Wide.md": "café au lait".encode("utf-16-le"),
        "Older/Other.md": b"caf\xe9",
    }
    for path, data in (untouched | {"Old/In/Menu.md": b"caf\xe9\n"}).items():
        write(vault, path, data)
    report = brain.convert(vault / "Old", "latin-1")
    assert tree(vault) == untouched | {"Old/In/Menu.md": "café\n".encode()}
    assert [name for name, _ in report.skipped_files] == ["Old/Wide.md"]


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1252", "café\nCAFÉ…\n"), ("cp1251", "да\nНі\n"), ("gbk", "中文\n茅\n")]
)
def test_a_line_that_is_utf8_by_accident_is_read_in_the_encoding_that_was_named(brain, vault, encoding, text):
    write(vault, "A.md", text.encode(encoding))
    brain.convert("A.md", encoding)
    assert tree(vault) == {"A.md": text.encode()}


def test_a_file_with_a_broken_record_does_not_pass_for_complete(cli, vault, source):
    file = write(source, "a.jsonl", '{"title": "A", "content": "whole"}\n{"title": "B", "cont')
    assert cli("--bundle", vault, "import", file).returncode == 3


@pytest.mark.parametrize("command", ["import", "ingest"])
def test_a_folder_with_such_a_note_does_not_pass_for_complete(cli, vault, source, command):
    write(source, "New.md", "café")
    write(source, "Tool.exe", b"MZ\x90\0\3\0\0\0")
    write(source, "Old.md", b"caf\xe9")
    assert cli("--bundle", vault, command, source).returncode == 3
    assert cli("--bundle", vault, command, source, "--encoding", "cp1252").returncode == 0


@pytest.mark.parametrize(
    ("data", "encoding"),
    [
        (b"caf\xe9 noir\n", "utf-16-le"),
        (b"caf\xe9\n", "shift_jis"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", "cp1252"),
    ],
)
def test_a_conversion_that_would_damage_the_note_is_refused(brain, vault, data, encoding):
    write(vault, "A.md", data)
    with pytest.raises(InvalidError, match=r"A\.md is not"):
        brain.convert("A.md", encoding)
    assert tree(vault) == {"A.md": data}


def test_an_encrypted_note_is_converted_in_its_envelope(brain, vault):
    write(vault, "Old/Diary.md", b"zebra caf\xe9 #private\n")
    brain.crypto_init()
    brain.crypto_seal()
    assert brain.convert(".", "cp1252").converted == ["a private note"]
    assert brain.show("Diary").content == "zebra café #private"
    assert not holds(vault, "zebra")


def test_the_command_line_converts_by_title(cli, vault):
    write(vault, "Old/Menu.md", b"caf\xe9\n")
    assert "Converted 1 note" in cli("--bundle", vault, "convert", "Menu", "--encoding", "windows-1252").stdout
    assert "café" in cli("--bundle", vault, "show", "Menu").stdout


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le"])
@pytest.mark.parametrize(
    ("name", "text"),
    [("A.md", "да и нет"), ("a.csv", "title,content\nA,да и нет"), ("a.json", '{"title": "A", "content": "да и нет"}')],
)
def test_an_import_is_refused_until_the_encoding_is_named(brain, vault, source, name, text, encoding):
    file = write(source, name, text.encode(encoding))
    with pytest.raises(InvalidError, match=r"is not UTF-8.*--encoding"):
        brain.import_(file)
    assert tree(vault, state=True) == {}
    brain.import_(file, encoding=encoding)
    assert brain.show("A").content == "да и нет"


def test_in_a_folder_only_such_notes_are_refused_and_then_converted(brain, vault, source):
    write(source, "New.md", "café")
    write(source, "Old.md", b"caf\xe9")
    [(path, reason)] = brain.import_(source).skipped_files
    assert (path, list(tree(vault))) == ("Old.md", ["New.md"])
    assert "--encoding" in reason
    assert brain.import_(source, encoding="cp1252")[:4] == (1, 0, 1, 0)
    assert set(tree(vault).values()) == {"café".encode()}


def test_another_brain_is_merged_with_its_bytes(brain, vault, source):
    write(source, "Old.md", b"caf\xe9")
    brain.merge_brain(source)
    assert tree(vault) == {"Old.md": b"caf\xe9"}
