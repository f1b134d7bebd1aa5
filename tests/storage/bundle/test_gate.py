"""The gate keeps a file on the device because of its content, or because of the notes that use it."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

from secondbrain import InvalidError, NotFoundError, RefusedError
from secondbrain.core import limits
from secondbrain.core.config import Config
from secondbrain.registry import COMMANDS
from secondbrain.storage.bundle import text_files
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.bundle.gate import Gate, Reason, explain
from secondbrain.storage.bundle.key_file import Keys
from support import cli, tree, write

TOKEN, OTHER_TOKEN = "ghp_" + "a1B2" * 9, "ghp_" + "c3D4" * 9
NOISE = random.Random(1).randbytes(3000)
PICTURE = b"\x89PNG\r\n\x1a\n" + NOISE
SENTENCE = "The doctor said that the biopsy shows nothing unusual at all."


def armoured(label):
    return f"-----BEGIN {label}-----\n{'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC' * 2}\n-----END {label}-----\n"


def canvas(*files, text=""):
    return json.dumps({"nodes": [*({"type": "file", "file": file} for file in files), {"type": "text", "text": text}]})


def gate_of(vault):
    config = Config()
    return Gate(Bundle(str(vault), Keys(config.key_file)), config)


def hold_reasons(vault):
    """Return the reason for each file that stays on the device, except for private notes."""
    gate = gate_of(vault)
    holds = filter(None, map(gate.check, tree(vault)))
    return {hold.path: hold.reason for hold in holds if hold.reason is not Reason.PRIVATE_NOTE}


def test_a_name_on_its_path_holds_no_file_back(vault):
    files = {
        "Talk.key": b"PK\x03\x04" + NOISE,
        "Old talk.key/Index.zip": b"PK\x03\x04" + NOISE,
        "Quiz.key": "1. Paris\n2. Rome\n",
        "Mongo.db/schema.png": PICTURE,
        "prod.env/Runbook.md": "Restart it.",
        "drafts.tmp/Idea.md": "An idea.",
        "Paradox.db": NOISE,
        "site.pem": armoured("CERTIFICATE"),
        "id_rsa.pub": "ssh-ed25519 AAAAC3Nza me@host",
        ".env.example": "API_KEY=\nPORT=80\n",
    }
    for path, content in files.items():
        write(vault, path, content)
    assert hold_reasons(vault) == {}


def test_a_key_or_an_environment_file_stays_under_any_name(vault):
    files = {
        ".env": "PORT=80\n",
        "a/.env.local": "export A=1\r\n".encode("utf-16"),
        "settings.txt": "# prod\nDB_HOST=db\nDB_PASSWORD=hunter2\n",
        "master.key": "0f" * 16,
        "aes.key": NOISE[:32],
        "photo.png": "\ufeff" + armoured("OPENSSH PRIVATE KEY"),
        "chain.txt": armoured("CERTIFICATE") + armoured("RSA PRIVATE KEY"),
        "putty": "PuTTY-User-Key-File-3: ssh-rsa\nEncryption: none\n",
        "pkcs8.bin": b"\x30\x82\x04\xbd\x02\x01\x00\x30\x0d" + NOISE,
        "pkcs12.bin": b"\x30\x82\x09\x51\x02\x01\x03\x30\x82" + NOISE,
    }
    for path, content in files.items():
        write(vault, path, content)
    assert hold_reasons(vault) == dict.fromkeys(files, Reason.KEY_FILE)


@pytest.mark.parametrize("mode", ["wal", "delete"])
def test_a_database_and_its_side_files_stay_under_any_name(vault, mode):
    with closing(sqlite3.connect(vault / "notes.bin")) as db:
        db.executescript(f"PRAGMA journal_mode = {mode}; CREATE TABLE t (a); INSERT INTO t VALUES (1)")
        db.execute("UPDATE t SET a = 2")
        assert len(tree(vault)) > 1
        assert hold_reasons(vault) == dict.fromkeys(tree(vault), Reason.DATABASE)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_credential_holds_back_any_text_file_and_is_never_shown(vault, encoding):
    paths = [".obsidian/plugins/x/data.json", ".mcp.json", "Note.md", ".trash/Old.md", "Board.canvas", "run.py"]
    for path in paths:
        write(vault, path, f'{{"café": "{TOKEN}"}}\r\n'.encode(encoding))
    assert hold_reasons(vault) == dict.fromkeys(paths, Reason.CREDENTIAL)
    gate = gate_of(vault)
    warnings = " ".join(explain(map(gate.check, paths), gate))
    assert all(path in warnings for path in paths)
    assert TOKEN not in warnings


def test_a_credential_is_found_and_known_again_wherever_a_long_file_is_cut(brain, vault, monkeypatch):
    monkeypatch.setattr(text_files, "_PIECE", 256)
    monkeypatch.setattr(text_files, "_OVERLAP", 64)
    write(vault, "log.txt", TOKEN)
    brain.allow("log.txt")
    gate = gate_of(vault)
    for words in range(40, 110):
        assert gate.check("log.txt", f"{'word ' * words}{OTHER_TOKEN}{' word' * 99}".encode())
        assert not gate.check("log.txt", f"{'word ' * words}{TOKEN}{' word' * 99}".encode())


def test_allowing_covers_one_file_and_the_credentials_that_it_has(brain, vault):
    for path in ("A.md", "B.md"):
        write(vault, path, f"Use {TOKEN}")
    done = cli("--bundle", vault, "allow", vault / "A.md")
    assert (done.returncode, TOKEN in done.stdout) == (0, False)
    write(vault, "A.md", f"Still use {TOKEN} today")
    assert list(hold_reasons(vault)) == ["B.md"]
    write(vault, "A.md", f"{TOKEN} or {OTHER_TOKEN}")
    assert "A.md" in hold_reasons(vault)
    brain.allow("A.md")
    assert "A.md" not in hold_reasons(vault)
    brain.allow("A.md", revoke=True)
    assert "A.md" in hold_reasons(vault)
    assert set(tree(vault, state=True)) == {"A.md", "B.md"}
    assert COMMANDS["allow"].local


def test_what_cannot_be_allowed_is_refused_with_the_cause(brain, vault, tmp_path):
    brain.crypto_init()
    write(vault, "Diary.md", "#private")
    write(vault, "Pasted.md", f"My key: {next(iter(Keys(Config().key_file).by_id().values()))}")
    write(vault, "Plain.md", "Text.")
    for path, cause in (("Diary.md", "private note"), ("Pasted.md", "your key")):
        with pytest.raises(RefusedError, match=cause):
            brain.allow(path)
    with pytest.raises(InvalidError, match="Nothing holds"):
        brain.allow("Plain.md")
    for path in ("None.md", "", write(tmp_path, "outside.txt", TOKEN), "../outside.txt", "a\0b"):
        with pytest.raises(NotFoundError):
            brain.allow(path)


@pytest.mark.parametrize(
    "use",
    [
        "![[my scan.png|200]]",
        "[[MY SCAN.PNG]]",
        "![](../assets/my%20scan.png)",
        "![](<../assets/my scan.png> 'title')",
        "![](../assets/my scan.png =100x)",
        "![](../assets/my%20scan.png?raw=1)",
        "![](file:///home/me/vault/assets/my%20scan.png)",
        "![a][b]\n\n[b]: /assets/my%20scan.png",
        '<img width=9 src="../assets/my scan.png">',
        "<img src=../assets/my%20scan.png>",
        '<source srcset="a.png 1x, my%20scan.png 2x">',
        "banner:: ../assets/my scan.png",
        "```ad-note\n![[my scan.png]]\n```",
        "%% ![[my scan.png]] %%",
        "---\ncover: assets/my scan.png\n---",
        '---\nphotos: ["[[my scan.png|x]]"]\n---',
        "---\ncover: [[my scan.png]]\n---",
    ],
)
def test_a_file_that_only_a_private_note_uses_is_private(vault, use):
    write(vault, "assets/my scan.png", PICTURE)
    write(vault, "assets/other.png", PICTURE + b"other")
    write(vault, "Journal/Diary.md", f"{use}\n\n#private\n")
    assert hold_reasons(vault) == {"assets/my scan.png": Reason.PRIVATE_FILE}
    write(vault, "Public.md", "![[my scan.png]]")
    assert hold_reasons(vault) == {}


def test_an_old_public_version_or_a_mention_in_code_does_not_free_a_file(vault):
    write(vault, "scan.png", PICTURE)
    write(vault, "Diary.md", "![[scan.png]] #private")
    write(vault, ".trash/Diary.md", "![[scan.png]]")
    write(vault, "Help.md", "Write `![[scan.png]]`.")
    assert hold_reasons(vault) == {"scan.png": Reason.PRIVATE_FILE}


def test_a_canvas_passes_its_privacy_on(vault):
    for name in "abcde":
        write(vault, f"{name}.png", PICTURE + name.encode())
    write(vault, "Diary.md", "![[Moods.canvas]] ![[d.png]] #private")
    write(vault, "Moods.canvas", canvas("a.png", "Moods.canvas", text="![[b.png]]"))
    write(vault, "Tagged.canvas", canvas("c.png", text="#private"))
    write(vault, "Open.canvas", canvas("d.png"))
    write(vault, "Plan.canvas", canvas("Diary.md", "e.png"))
    private = dict.fromkeys(["a.png", "b.png", "c.png", "Moods.canvas", "Tagged.canvas"], Reason.PRIVATE_FILE)
    assert hold_reasons(vault) == private | {"Plan.canvas": Reason.PRIVATE_COPY, "e.png": Reason.UNUSED}


def test_a_drawing_that_only_private_notes_show_stays_with_its_pictures(vault):
    write(vault, "Diary.md", "![[Mood.excalidraw]] ![[Plan.excalidraw.md]] #private")
    write(vault, "Work.md", "![[Plan.excalidraw]]")
    for name in ("Mood", "Plan"):
        write(vault, f"Drawings/{name}.excalidraw.md", f"## Embedded Files\nab12: [[{name}.png]]\n")
        write(vault, f"{name}.png", PICTURE + name.encode())
    assert hold_reasons(vault) == dict.fromkeys(["Drawings/Mood.excalidraw.md", "Mood.png"], Reason.UNUSED)


def test_a_drawing_is_known_by_its_frontmatter_under_any_name(vault):
    write(vault, "Diary.md", "![[Mood]] ![[Help]] #private")
    write(vault, "Mood.md", "\ufeff---\r\n\r\nexcalidraw-plugin: parsed\r\n---\r\n# Text Elements")
    write(vault, "Help.md", "---\ntitle: Help\n---\nexcalidraw-plugin: parsed")
    assert hold_reasons(vault) == {"Mood.md": Reason.UNUSED}


def test_an_org_page_with_a_private_tag_stays(vault):
    write(vault, "pages/Diary.org", "#+title: Diary\n#+tags: health, private\n* Today")
    write(vault, "pages/Java.org", "#+tags: code\n* A private field")
    assert hold_reasons(vault) == {"pages/Diary.org": Reason.PRIVATE_FILE}


def test_all_in_the_private_folder_stays_whoever_uses_it(vault):
    write(vault, "Private/tax/2025.pdf", b"%PDF")
    write(vault, "Work/private/plan.pdf", b"%PDF-2")
    write(vault, "Public.md", "![[2025.pdf]]")
    assert hold_reasons(vault) == {"Private/tax/2025.pdf": Reason.PRIVATE_FILE}


def test_a_note_from_the_private_folder_stays_private_in_obsidians_trash(vault):
    diary = write(vault, "private/Diary.md", "Short.")
    assert gate_of(vault).check("private/Diary.md")
    (vault / ".trash").mkdir()
    diary.rename(vault / ".trash/Diary.md")
    assert gate_of(vault).check(".trash/Diary.md").reason is Reason.PRIVATE_COPY


@pytest.mark.parametrize(
    "abandon",
    [
        lambda brain: brain.update("Diary", content="No picture. #private"),
        lambda brain: brain.update("Diary", content="Public now, with no picture."),
        lambda brain: brain.delete("Diary"),
        lambda brain: brain.delete("Diary", hard=True),
    ],
)
def test_a_private_file_stays_when_its_note_lets_go_of_it(brain, vault, abandon):
    write(vault, "scan.png", PICTURE)
    write(vault, "Diary.md", "![](scan.png) #private")
    abandon(brain)
    assert hold_reasons(vault) == {"scan.png": Reason.PRIVATE_FILE}
    (vault / "scan.png").rename(vault / "renamed.png")
    assert hold_reasons(vault) == {"renamed.png": Reason.PRIVATE_FILE}
    brain.allow("renamed.png")
    assert hold_reasons(vault) == {}


def test_a_file_that_was_seen_public_is_an_ordinary_orphan(vault):
    write(vault, "scan.png", PICTURE)
    for text, stays in (("![[scan.png]] #private", True), ("", True), ("![[scan.png]]", False), ("", False)):
        write(vault, "Diary.md", text)
        assert bool(hold_reasons(vault)) == stays


def test_a_pasted_picture_waits_for_its_note_to_be_saved(vault):
    name = "Pasted image 20260301120000.png"
    write(vault, name, PICTURE)
    assert hold_reasons(vault) == {}
    write(vault, "Diary.md", "#private")
    assert hold_reasons(vault) == {name: Reason.UNUSED}
    write(vault, "Trip.md", f"![[{name}]]")
    assert hold_reasons(vault) == {}


def test_a_file_that_names_or_quotes_a_private_note_stays(brain, vault):
    write(vault, "Health/Biopsy résumé.md", f"#private\n\n{SENTENCE}\nEvery note from the template has this line.")
    write(vault, "Work/Plan.md", "Every note from the template has this line.")
    staying = {
        ".obsidian/bookmarks.json": json.dumps({"items": [{"path": "Health/Biopsy résumé.md"}]}),
        ".obsidian/plugins/recent/data.json": json.dumps({"basename": "Biopsy résumé"}),
        ".obsidian/plugins/cards/data.json": json.dumps({"preview": f"Today\n{SENTENCE[:50]}"}),
        ".makemd/list.txt": "/Users/me/vault/Health/Biopsy%20r%C3%A9sum%C3%A9.md\n",
        "All.base": 'filters:\n  and:\n    - file.hasLink("Biopsy résumé")\n',
        "Health/index.md": "# Notes\n\n* [A note](Biopsy%20résumé.md)\n",
        "Health/Biopsy.md.bak": SENTENCE,
        "Export.html": f"<p>{SENTENCE}</p>",
    }
    leaving = {
        ".obsidian/app.json": json.dumps({"folder": "Health", "file": "Work/Plan.md"}),
        ".obsidian/plugins/t/data.json": json.dumps({"text": "Every note from the template has this line."}),
        "Work/index.md": "# Notes\n\n* [Plan](Plan.md)\n",
    }
    for path, content in (staying | leaving).items():
        write(vault, path, content)
    assert hold_reasons(vault) == dict.fromkeys(staying, Reason.PRIVATE_COPY)
    brain.crypto_init()
    brain.crypto_seal()
    brain.allow("All.base")
    assert set(hold_reasons(vault)) == staying.keys() - {"All.base"}


def test_a_setting_that_only_equals_a_private_title_leaves(vault):
    for title in ("Journal", "Reading List", "Letter to my lawyer"):
        write(vault, f"private/{title}.md", "Text.")
    leaving = [{"defaultView": "Journal"}, {"noteFolder": "Reading List"}, {"columns": ["Done", "Journal"]}]
    staying = [
        {"lastNote": "Journal"},
        {"view": "Journal", "recentFiles": ["Other", "Journal"]},
        {"Reading List": {"words": 12}},
        {"view": "Letter to my lawyer"},
        {"view": "private/Journal.md"},
    ]
    for number, settings in enumerate(staying + leaving):
        write(vault, f".obsidian/plugins/{number}/data.json", json.dumps(settings, indent=2))
    write(vault, "All.base", "views:\n  - type: table\n    name: Journal\n")
    assert set(hold_reasons(vault)) == {f".obsidian/plugins/{number}/data.json" for number in range(len(staying))}


def test_a_file_that_a_private_note_quotes_leaves_and_a_copy_of_the_note_stays(vault):
    terms = [f"Clause {number} binds both of the parties for good." for number in range(30)]
    licence = "Permission is granted to anyone to use this software."
    own = "Nobody at work may hear about any of this."
    write(vault, "private/Diary.md", f"{SENTENCE}\n{own}\n{terms[0]}\n\n> {' '.join(terms[10:])}")
    write(vault, "private/Pasted.md", licence)
    leaving = {"Terms.txt": "\n".join(terms), "Clause.txt": terms[11], "LICENSE": licence}
    staying = {
        "Export.html": "\n".join([SENTENCE, *terms[1:10]]),
        "Excerpt.txt": own,
        "chat.json": json.dumps([own, *terms[1:10]], indent=2),
        ".obsidian/cards.txt": terms[11],
    }
    for path, content in (staying | leaving).items():
        write(vault, path, content)
    assert hold_reasons(vault) == dict.fromkeys(staying, Reason.PRIVATE_COPY)


def test_a_private_name_stays_private_after_its_note_is_gone(brain, vault):
    write(vault, "Health/Biopsy.md", "#private")
    write(vault, ".obsidian/bookmarks.json", '{"path": "Health/Biopsy.md"}')
    brain.delete("Biopsy", hard=True)
    assert hold_reasons(vault) == {".obsidian/bookmarks.json": Reason.PRIVATE_COPY}
    write(vault, "Health/Biopsy.md", "Public now.")
    assert hold_reasons(vault) == {}


def test_an_export_leaves_out_what_the_gate_holds(brain, vault, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "INDEXED_OF_A_KIND", 10)  # last.png is linked only past this limit
    write(vault, "Deploy.md", f"Use {TOKEN}")
    write(vault, "Talk.md", "[[Talk.key]] [[run.sh]] [[Board.canvas]] " + "[[a]]" * 11 + "![[last.png]]")
    write(vault, "Talk.key", b"PK\x03\x04")
    write(vault, "run.sh", f"curl -H {TOKEN}")
    write(vault, "Board.canvas", canvas("card.png"))
    write(vault, "card.png", PICTURE)
    write(vault, "last.png", PICTURE)
    warnings = " ".join(brain.export(tmp_path / "out").warnings)
    assert set(tree(tmp_path / "out")) == {"Talk.md", "Talk.key", "Board.canvas", "card.png", "last.png"}
    assert "Deploy.md was left out" in warnings
    assert "run.sh was left out" in warnings
