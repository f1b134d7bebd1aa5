"""A snapshot takes the files that `ingest` keeps, but sends no private one to a remote in the clear."""

import pytest

from secondbrain import Brain, RefusedError
from support import write


@pytest.fixture
def ingested(brain, tmp_path):
    brain.add("Public", "text")
    brain.ingest(write(tmp_path, "zebra.png", "zebra pixels"), description="A zebra")


def is_in(store):
    return any(b"zebra" in store.read(name) for name in store.blobs())


def test_a_private_attachment_reaches_a_remote_only_encrypted(brain, ingested, local, remote, dest, tmp_path):
    brain.update("zebra", add_tags="private")
    with pytest.raises(RefusedError):
        brain.snapshot_push(**remote)
    brain.crypto_init()
    brain.crypto_seal()
    brain.snapshot_push(**remote)
    assert not is_in(local)
    brain.snapshot_pull(dest=dest, **local.place)
    with Brain(dest) as restored:
        restored.attachment("zebra", tmp_path / "back.png")
    assert (tmp_path / "back.png").read_text() == "zebra pixels"


def test_one_that_no_public_note_claims_leaves_only_if_allowed(brain, vault, ingested, local, remote):
    (vault / "Sources" / "zebra.md").unlink()
    assert "no public note claims" in " ".join(brain.snapshot_push(**remote).warnings)
    assert not is_in(local)
    allowed = brain.snapshot_push(allow_plaintext_private=True, **remote)
    assert is_in(local)
    assert brain.snapshot_push(**local.place).id == allowed.id


def test_a_public_attachment_is_backed_up(brain, ingested, local, remote):
    brain.snapshot_push(**remote)
    assert any(b"zebra pixels" in local.read(name) for name in local.blobs())
