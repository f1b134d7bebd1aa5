"""An import does not bring back a note that was hard-deleted, or that is encrypted and cannot be read."""

import shutil

import pytest

from secondbrain import Brain
from support import holds, paths, write


@pytest.mark.parametrize("form", ["markdown", "okf", "json", "csv"])
@pytest.mark.parametrize("is_ours", [True, False])
def test_a_first_merge_leaves_out_a_hard_deleted_note(brain, vault, tmp_path, form, is_ours):
    out = tmp_path / f"out.{form}"
    brain.add("Kept", "Stays.")
    if is_ours:
        brain.add("Zebra", "Stripes.")
    else:
        write(vault, "Zebra.md", "Stripes.\n")
    brain.export(out, format=form)
    brain.append("Zebra", "Edited since.")
    brain.delete("Zebra", hard=True)
    for _ in range(2):
        assert ("Zebra.md", "it was deleted here for good; import without --merge brings it back") in (
            brain.import_(out, merge=True).skipped_files
        )
    assert not holds(vault, "Zebra")
    brain.import_(out)
    assert brain.show("Zebra").content == "Stripes."


def test_so_does_a_merge_of_a_plain_copy_with_its_attachment(brain, vault, tmp_path, out):
    brain.ingest(write(tmp_path, "a.png", b"\x89PNG\r\n\x1a\n"), description="A zebra")
    write(vault, "Hand.md", "By hand.\n")
    shutil.copytree(vault, out)
    brain.delete("Hand")
    for title in ("a", "Hand"):
        brain.delete(title, hard=True)
    assert brain.import_(out, merge=True).added == 0


def test_another_note_at_its_path_still_comes_in(brain, vault, source):
    write(vault, "Zebra.md", "Stripes.\n")
    brain.delete("Zebra", hard=True)
    write(source, "Zebra.md", "A crossing.\n")
    assert brain.import_(source, merge=True).added == 1


def test_a_lost_bundle_comes_back_whole_from_its_export(brain, vault, out):
    brain.add("Kept", "Stays.")
    brain.export(out)
    brain.close()
    shutil.rmtree(vault)
    vault.mkdir()
    with Brain(vault) as new:
        assert new.import_(out, merge=True).added == 1


def test_with_no_key_neither_import_nor_ingest_makes_a_public_copy(brain, vault, source, tmp_path, home):
    pytest.importorskip("cryptography")
    brain.crypto_init()
    paper = write(tmp_path, "paper.txt", "Zebra")
    write(source, "Diary.md", "Zebra")
    brain.ingest(paper, private=True)
    brain.import_(source)
    brain.update("Diary", private=True)
    [key] = home.rglob("*.key")
    key.unlink()
    for report in (brain.ingest(paper), brain.import_(source)):
        assert "no key here opens" in report.skipped_files[0].reason
    assert not holds(vault, "Zebra")
    assert brain.ingest(paper, private=True).added == 1
    assert paths(brain.list()) == []
    assert brain.ingest(write(tmp_path, "manual.txt", "Okapi"), public=True).added == 1
    assert paths(brain.list()) == ["Sources/manual.md"]
