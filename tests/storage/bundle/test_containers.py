"""The gate searches the text of PDFs, Office documents and archives, within a bound, and only once."""

import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile
import zlib

import pytest

from devices import Device, bare, files_at
from secondbrain import Brain
from secondbrain.core.config import Config
from secondbrain.storage.bundle import content_scan, folder, scan_cache
from secondbrain.storage.bundle.containers import budget
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.bundle.gate import Gate, Reason
from secondbrain.storage.bundle.key_file import Keys
from support import tree, write

TOKEN, HARMLESS = "ghp_" + "a1B2" * 9, "nothing_to_see"
NOISE = random.Random(1).randbytes(100_000)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(text):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, data in (("photo.jpg", NOISE), ("notes.txt", text.encode())):
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def office(parts):
    return zipped({"[Content_Types].xml": "<Types/>", **parts})


def docx(text):
    runs = "".join(f"<w:r><w:rPr><w:b/></w:rPr><w:t>{run}</w:t></w:r>" for run in (text[:6], text[6:]))
    return office({"word/document.xml": f"<w:body><w:p><w:r><w:t>Title</w:t></w:r></w:p><w:p>{runs}</w:p></w:body>"})


def odt(text):
    content = f"<body><text:p>Use<text:s/><text:span>{text[:6]}</text:span>{text[6:]}</text:p></body>"
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def stream(data, entries=b""):
    return b"<< %s /Filter /FlateDecode >>\nstream\n%s\nendstream" % (entries, zlib.compress(data))


def pdf(content, font=b"<< /Type /Font >>", extra=b"null"):
    page = b"<< /Type /Page /Resources << /Font << /F1 3 0 R >> >> /Contents 2 0 R >>"
    objects = enumerate([page, stream(b"BT /F1 12 Tf %s ET" % content), font, extra], 1)
    return b"%PDF-1.7\n" + b"".join(b"%d 0 obj\n%s\nendobj\n" % numbered for numbered in objects)


def pdf_with_own_codes(text):
    """Number the letters anew and place each by itself, as a browser does."""
    letters = b" 7 0 Td ".join(b"<%04X> Tj" % (ord(letter) - 29) for letter in text)
    table = stream(b"1 beginbfrange <0003> <0061> <0020> endbfrange")
    return pdf(letters, b"<< /Subtype /Type0 /ToUnicode 4 0 R >>", table)


FORMATS = {
    "zip": lambda text: zipped({"a.png": NOISE, "b.txt": text.encode("utf-16")}),
    "tar": tarred,
    "tar.gz": lambda text: gzip.compress(tarred(text)),
    "tar.bz2": lambda text: bz2.compress(tarred(text)),
    "tar.xz": lambda text: lzma.compress(tarred(text), preset=0),
    "log.gz": lambda text: gzip.compress(text.encode()),
    "nested.zip": lambda text: zipped({"a.gz": gzip.compress(zipped({"a.docx": docx(text)}))}),
    "docx": docx,
    "odt": odt,
    "kerned.pdf": lambda text: pdf(b"[(Use)-333(%s)12(%s)] TJ" % (text[:6].encode(), text[6:].encode())),
    "browser.pdf": pdf_with_own_codes,
    "comment.pdf": lambda text: pdf(b"", extra=b"<< /Subtype /Text /Contents (%s) >>" % text.encode()),
    "attached.pdf": lambda text: pdf(b"", extra=stream(docx(text), b"/Type /EmbeddedFile")),
}


def gate_of(vault):
    config = Config()
    return Gate(Bundle(str(vault), Keys(config.key_file)), config)


def reason_for(vault, data, **options):
    hold = gate_of(vault).check("Plan.md.bin", data, **options)
    return hold and hold.reason


@pytest.mark.parametrize("make", FORMATS.values(), ids=FORMATS)
def test_a_credential_is_found_inside(vault, make):
    assert reason_for(vault, make(TOKEN)) is Reason.CREDENTIAL
    assert reason_for(vault, make(HARMLESS)) is None


@pytest.mark.parametrize("make", FORMATS.values(), ids=FORMATS)
def test_a_damaged_file_raises_nothing(vault, make):
    chance, whole = random.Random(2), make(HARMLESS)
    for _ in range(15):
        at = chance.choice([1, -1]) * chance.randrange(5, min(len(whole), 600))
        for data in (whole[:at], whole[:at] + chance.randbytes(2) + whole[at:][2:]):
            assert reason_for(vault, data) in (None, Reason.UNSEARCHED)


@pytest.mark.parametrize("module", [gzip, lzma])
def test_the_part_before_the_damage_is_searched(vault, module):
    assert reason_for(vault, module.compress(f"{TOKEN} {NOISE[:3000].hex()}".encode())[:-500]) is Reason.CREDENTIAL


@pytest.mark.parametrize(("column", "reason"), [("C", Reason.CREDENTIAL), ("B", None)])
def test_a_workbooks_cell_is_known_by_its_columns_heading(vault, column, reason):
    words = "".join(f"<si><t>{word}</t></si>" for word in ("Site", "User", "Password", "Bank", "Tr0ub4dor3"))
    rows = [{"A1": 0, "B1": 1, "C1": 2}, {"A2": 3}, {"A3": 3, f"{column}3": 4}]
    cells = ("".join(f'<c r="{cell}" t="s"><v>{word}</v></c>' for cell, word in row.items()) for row in rows)
    sheet = "".join(f"<row>{row}</row>" for row in cells)
    parts = {"xl/worksheets/sheet1.xml": f"<sheetData>{sheet}</sheetData>", "xl/sharedStrings.xml": f"<s>{words}</s>"}
    assert reason_for(vault, office(parts)) is reason


def test_an_archive_stays_for_a_key_file_or_a_private_note(brain, vault):
    assert reason_for(vault, zipped({"app/.env": "PORT=80\n"})) is Reason.CREDENTIAL
    backup = zipped({"Vault/Diary.md": "Today. #private"})
    assert reason_for(vault, backup) is Reason.PRIVATE_COPY
    assert reason_for(vault, backup, private=True) is None


def test_what_cannot_be_searched_stays_until_it_is_allowed(brain, vault, monkeypatch):
    monkeypatch.setattr(budget, "_BASE_BYTES", 2**16)
    deep = b"text"
    for _ in range(20):
        deep = gzip.compress(deep)
    files = {
        "bomb.gz": gzip.compress(b" " * 2**21),
        "bomb.pdf": pdf(b" " * 2**21),
        "deep.gz": deep,
        "entities.docx": office({"word/document.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}),
        "method.zip": zipped({"a.txt": "text"}, zipfile.ZIP_BZIP2),
    }
    for path, data in files.items():
        write(vault, path, data)
        assert gate_of(vault).check(path).reason is Reason.UNSEARCHED, path
        brain.allow(path)
        assert gate_of(vault).check(path) is None


def test_a_document_with_a_credential_is_not_synced_exported_or_snapshotted(tmp_path):
    device = Device(tmp_path / "one", bare(tmp_path / "remote.git"))
    device.write("Setup.md", "[[Setup.docx]] [[Plain.docx]]")
    device.write("Setup.docx", docx(TOKEN))
    device.write("Plain.docx", docx(HARMLESS))
    assert "Setup.docx stayed on this device: it holds an API key" in " ".join(device.sync().warnings)
    assert files_at(device.remote) & {"Setup.docx", "Plain.docx"} == {"Plain.docx"}
    device.export(tmp_path / "out")
    assert set(tree(tmp_path / "out")) == {"Setup.md", "Plain.docx"}
    assert "Setup.docx" in device.snapshot_push(store=tmp_path / "store").left_out
    device.allow("Setup.docx")
    device.sync()
    assert "Setup.docx" in files_at(device.remote)


@pytest.fixture
def scans(monkeypatch):
    """The files that are searched. Every file goes through the cache, however small or new."""
    searched, run = [], content_scan.ContentScan.run
    monkeypatch.setattr(content_scan.ContentScan, "run", lambda scan: searched.append(scan) or run(scan))
    monkeypatch.setattr(scan_cache, "_FEW_FILES", 0)
    monkeypatch.setattr(scan_cache, "settled_stamp", folder.stamp_of)
    return searched


@pytest.mark.parametrize("make", [str.encode, docx, tarred])
def test_a_file_is_searched_again_only_when_it_changes(vault, home, scans, make):
    for count, (text, is_held) in enumerate([(HARMLESS, False), (TOKEN, True), (HARMLESS * 99, False)], 1):
        write(vault, "file.bin", make(text)).touch()
        first, second = gate_of(vault).check("file.bin"), gate_of(vault).check("file.bin")
        assert (bool(first), second, len(scans)) == (is_held, first, count)
    assert TOKEN not in (home / ".secondbrain/scanned").read_text()


@pytest.mark.parametrize("command", ["sync", "snapshot"])
def test_an_agent_can_write_while_large_archives_are_searched(tmp_path, monkeypatch, command):
    device = Device(tmp_path / "one", bare(tmp_path / "remote.git"))
    device.add("First", "text")
    device.config("lock_timeout", "0")
    for name, text in (("Held.zip", TOKEN), ("Plain.zip", HARMLESS)):
        device.write(name, zipped({"photo.jpg": NOISE * 11, "notes.txt": text}, zipfile.ZIP_STORED))
    written, run = [], content_scan.ContentScan._scan_members

    def write_meanwhile(scan):
        with Brain(device.vault) as agent:
            written.append(agent.add(f"Note {len(written)}", "text"))
        return run(scan)

    monkeypatch.setattr(content_scan.ContentScan, "_scan_members", write_meanwhile)
    monkeypatch.setattr(scan_cache, "settled_stamp", folder.stamp_of)
    report = device.sync() if command == "sync" else device.snapshot_push(store=tmp_path / "store")
    assert len(written) == 2
    assert [name for name in ("Held.zip", "Plain.zip") if name in " ".join(report.warnings)] == ["Held.zip"]


def test_a_list_of_certificates_with_comments_is_no_key(vault):
    entry = "\n# Issuer: CN=Root\n-----BEGIN {0}-----\nMIIDdTCCAl2gAwIBAg==\n-----END {0}-----\n"
    assert reason_for(vault, zipped({"cacert.pem": entry.format("CERTIFICATE") * 2})) is None
    assert reason_for(vault, zipped({"cacert.pem": entry.format("PRIVATE KEY")})) is Reason.CREDENTIAL


def test_a_cache_that_is_cut_short_frees_no_file(vault, home, scans):
    write(vault, "Note.md", TOKEN)
    gate_of(vault).check("Note.md")
    cache = home / ".secondbrain/scanned"
    whole = cache.read_bytes()
    for size in range(0, len(whole), 3):
        cache.write_bytes(whole[:size])
        assert gate_of(vault).check("Note.md")


def test_a_new_key_is_looked_for_in_files_that_were_searched_before(vault, home, scans):
    key = "k" * 43 + "="
    archive = zipped({"todo.txt": f"Keep {key} safe"})
    assert reason_for(vault, archive) is None
    write(home, ".secondbrain/secret.key", key)
    assert reason_for(vault, archive) is Reason.OUR_KEY
