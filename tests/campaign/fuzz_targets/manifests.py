"""An input describes a snapshot store, which is built with the right hashes and then pulled from.

A line is a file, or another blob, or damage to a blob, or the id to ask for. Any other goes into the manifest as it is.
"""

import io
import os
import re
import shutil
import tarfile
from contextlib import suppress
from hashlib import sha256

from campaign.fuzz_targets.mutation import json_lines
from secondbrain import Brain
from secondbrain.agents.history.formats import parse_json_object
from secondbrain.core.errors import BrainError
from secondbrain.exchange.snapshots import catalog, manifest, tar
from secondbrain.storage.okf.envelope import Envelope
from support import tree, write

PARSER = [f"exchange/snapshots/{name}.py" for name in ("manifest", "catalog", "unpack", "tar")]
WORDS = [
    *("/", "../", "./", "//", "\\", "..", ".git", ".GIT ", "git~1", ".secondbrain", "private/", "\u200c", ":", "\n"),
    *("a", "a/", "é", "x" * 60, "-", "9" * 20, "0", "latest", "archive", "manifest", "times", "99999999", "T", "Z"),
]


def seeds(_):
    note, folder = {"path": "a/b.md", "text": "Text", "time": "1780000000000000000"}, {"path": "empty/", "text": ""}
    sealed = {"path": "private/ab.md", "text": Envelope("ab", "fernet", "cd", b"gA==").data.decode(), "time": "1"}
    return [
        json_lines(note, folder, {"path": "é" * 60 + ".md", "text": "", "time": "0"}),
        json_lines(sealed, {"ask": "latest"}),
        json_lines(note, {"pointer": f"00000000-20260301T093000Z-{'a' * 64}-{'b' * 16}"}),
        json_lines(note, {"damage": "times", "at": 3, "cut": 1, "text": "x"}),
        json_lines(note, {"damage": "archive", "at": 512, "cut": 1, "text": "T"}, {"damage": "head", "text": ""}),
        manifest.ManifestEntry("folder/", 0, sha256().hexdigest()).line,
    ]


def _bytes(record, key):
    return str(record.get(key, "")).encode(errors="replace")


def _damaged(blob, name, records):
    for record in records:
        at, cut = (number if type(number := record.get(key)) is int else 0 for key in ("at", "cut"))
        if record.get("damage") == name:
            blob = blob[:at] + _bytes(record, "text") + blob[at + cut :]
    return blob


def _build(store, lines, records):
    """Returns the archive as it is stored."""
    listing, archive, times = [_damaged(manifest.HEAD, "head", records)], [], []
    for line, record in zip(lines, records, strict=True):
        if isinstance(path := record.get("path"), str):
            text = _bytes(record, "text")
            is_raw = "sha256" in record
            listing.append(
                line + b"\n" if is_raw else manifest.ManifestEntry(path, len(text), sha256(text).hexdigest()).line
            )
            with suppress(UnicodeEncodeError):
                archive += [tar.header(path, len(text)), text, tar.build_padding(len(text))]
            times += [] if path.endswith("/") else [_bytes(record, "time"), b"\n"]
        elif "pointer" in record:
            write(store, "pointers/" + (re.sub(r"[^0-9A-Za-z-]", "", str(record["pointer"]))[:200] or "x"), b"")
        elif line and not record:
            listing.append(line + b"\n")
    listing, archive, times = b"".join(listing), b"".join([*archive, tar.END]), b"".join(times)
    snapshot, times_id = sha256(listing).hexdigest(), sha256(times).hexdigest()[: catalog.TIMES_ID]
    write(store, catalog.manifest_name(snapshot), _damaged(listing, "manifest", records))
    write(store, catalog.times_name(times_id), _damaged(times, "times", records))
    write(store, catalog.Pointer("00000001", "20260301T093000Z", snapshot, times_id, "").name, b"")
    write(store, catalog.archive_name(snapshot), _damaged(archive, "archive", records))
    return archive


def checker(home):
    place, brain = home / "place", Brain(write(home, "vault/a.md", "A note\n").parent)
    store, dest = place / "store", place / "deep" / "dest"

    def check(data):
        shutil.rmtree(place, ignore_errors=True)
        dest.parent.mkdir(parents=True)
        lines = data.split(b"\n")
        records = [parse_json_object(line) or {} for line in lines]
        archive = _build(store, lines, records)
        wanted = next((str(record["ask"]) for record in records if "ask" in record), None)
        assert brain.snapshot_list(store=str(store)).results
        try:
            restored = brain.snapshot_pull(store=str(store), dest=dest, snapshot=wanted)
        except BrainError:
            restored = None
        assert sorted(os.listdir(place)) == ["deep", "store"]
        assert os.listdir(dest.parent) == (["dest"] if restored else [])
        if restored:
            _check_restored(dest, archive, restored.files)
        return bool(restored)

    return check


def _check_restored(dest, archive, count):
    """It is what Python's own tar reader finds in the undamaged archive, and none of it is git's or ours."""
    with tarfile.open(fileobj=io.BytesIO(archive), mode="r:") as opened:
        expected = {member.name: opened.extractfile(member).read() for member in opened if member.isfile()}
    assert tree(dest, state=True) == expected
    assert count == len(expected)
    assert not any(path.name.lower() in (".git", ".secondbrain") for path in dest.rglob("*"))
