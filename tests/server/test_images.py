"""Which files /api/image gives, and to whom."""

import os
import sys

import pytest

from secondbrain import limits
from secondbrain.bundle import keys
from support import write

GIF = "GIF89a "


def test_a_link_finds_its_picture_as_it_would_a_note(owner, vault):
    for folder in ("Near", "Far/Below"):
        write(vault, f"{folder}/Map one.gif", GIF + folder)
    near = owner.get("/api/image", target="map ONE.gif", note="Near/Trip.md", form="wiki")
    assert (near.text, near.headers["Content-Type"]) == (GIF + "Near", "image/gif")
    assert owner.get("/api/image", target="../Far/Below/Map one.gif", note="Near/Trip.md").text == GIF + "Far/Below"


def test_a_key_without_private_notes_learns_nothing_of_any_picture(client_for, vault):
    write(vault, "scan.gif", GIF)
    there, absent = (client_for().get("/api/image", target=name) for name in ("scan.gif", "none.gif"))
    assert (there.failure, there.text) == ((403, "forbidden"), absent.text)


def test_only_what_has_the_bytes_of_a_picture_is_given(owner, vault):
    svg = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
    for name, content in {"a.svg": svg, "b.png": svg, "Note.md": "Text."}.items():
        write(vault, name, content)
        assert owner.get("/api/image", target=name).failure == (400, "invalid")
    os.truncate(write(vault, "large.gif", GIF), limits.MESSAGE_BYTES + 1)
    assert owner.get("/api/image", target="large.gif").failure == (413, "too_large")
    assert owner.get("/api/image", target=["a.svg", "b.png"]).failure == (400, "usage")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
def test_nothing_outside_the_bundle_or_in_a_dot_folder_is_found(owner, vault, tmp_path):
    outside = write(tmp_path, "outside/a.gif", GIF)
    write(vault, ".hidden/a.gif", GIF)
    (vault / "a.gif").symlink_to(outside)
    (vault / "linked").symlink_to(outside.parent)
    for target in ("../outside/a.gif", str(outside), ".hidden/a.gif", "a.gif", "linked/a.gif", "a\0.gif"):
        assert owner.get("/api/image", target=target).failure == (404, "not_found"), target


def test_the_encrypted_picture_of_a_private_note_is_decrypted(owner, brain, vault, tmp_path, monkeypatch):
    brain.crypto_init()
    brain.ingest(write(tmp_path, "scan.gif", GIF + "scan"), description="A scan.", private=True)
    [sealed] = vault.glob("attachments/*.sealed")
    assert owner.get("/api/image", target=f"{sealed.stem}.gif", form="wiki").text == GIF + "scan"

    monkeypatch.setattr(keys, "has_package", lambda: False)
    refusal = owner.get("/api/image", target=f"{sealed.stem}.gif", form="wiki").json["error"]["message"]
    assert ("pip install cryptography" in refusal, sys.executable in refusal) == (True, False)
