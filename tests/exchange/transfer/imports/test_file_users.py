"""An import takes the files that only private notes use, and they stay private."""

import json

from support import holds, tree, write


def test_with_a_key_they_arrive_encrypted_and_only_once(brain, vault, source, out):
    write(source, "Diary.md", "#private ![[zebra.png]] ![[Board.canvas]]")
    write(source, "Board.canvas", json.dumps({"nodes": [{"file": "Pictures/okapi.png"}]}))
    write(source, "zebra.png", "zebra stripes")
    write(source, "Pictures/okapi.png", "okapi stripes")
    brain.crypto_init()
    assert [brain.import_(source)[:4] for _ in range(2)] == [(4, 0, 0, 0), (0, 0, 4, 0)]
    assert not any(holds(vault, word) for word in ("zebra", "okapi", "board"))
    brain.export(out, private=True)
    assert tree(out) == tree(source)


def test_with_no_key_they_stay_on_this_device(brain, vault, source, out):
    write(source, "Diary.md", "#private ![[zebra.png]]")
    write(source, "zebra.png", "stripes")
    assert brain.import_(source).added == 2
    brain.export(out, attachments_from=vault)
    assert not holds(out, "zebra")


def test_they_stay_behind_with_a_note_that_is_skipped(brain, vault, source):
    write(source, "Diary.md", b"caf\xe9 #private ![[zebra.png]]")
    write(source, "zebra.png", "stripes")
    assert brain.import_(source, all_files=True).skipped == 2
    assert tree(vault) == {}


def test_a_secret_is_told_by_what_the_file_is(brain, vault, source):
    kept = {"Talk.key": b"PK\x03\x04slides", "Mongo.db/schema.png": b"\x89PNG", "prod.env/Runbook.md": b"Restart it."}
    for path, data in (kept | {"data.bin": b"SQLite format 3\0", "prod.txt": b"API_KEY=abc123\n"}).items():
        write(source, path, data)
    brain.import_(source, all_files=True)
    assert tree(vault) == kept
