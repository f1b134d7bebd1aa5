"""What this release does with the stored formats of a later one. See docs/reference/note-format.md."""

import json
import re

import pytest

from secondbrain import Brain
from secondbrain.admin.doctor import installation
from secondbrain.admin.doctor.context import CheckContext
from secondbrain.core.config import Config
from secondbrain.core.errors import InvalidError, RefusedError
from secondbrain.storage.bundle import attachments
from support import paths, tree, write

UPGRADE = "later second-brain.*Upgrade"


@pytest.fixture(autouse=True)
def kiwi(brain):
    return brain.add("Kiwi", "green fruit")


def test_later_state_stops_writes_and_sync_but_not_reads(brain, vault):
    write(vault, ".secondbrain/format", "2\n")
    write(vault, ".secondbrain/staged-0.tmp", "what that release was writing")
    write(vault, ".git/HEAD", "ref: refs/heads/main\n")
    before = tree(vault, state=True)
    for call in (lambda: brain.add("Fig"), brain.undo, brain.sync):
        with pytest.raises(RefusedError, match=UPGRADE):
            call()
    page = brain.search("fruit")
    assert paths(page) == ["Kiwi.md"]
    assert re.search(UPGRADE, page.warnings[0])
    assert tree(vault, state=True) == before


def test_later_state_stops_a_rotation_before_the_key_changes(brain, vault):
    pytest.importorskip("cryptography")
    key = brain.crypto_init().key
    write(vault, ".secondbrain/format", "2\n")
    with pytest.raises(RefusedError, match=UPGRADE):
        brain.crypto_rotate()
    assert brain.crypto_status().key == key


def test_a_later_journal_is_left_with_its_staged_files(brain, vault):
    write(vault, ".secondbrain/journal", '{"format": 2}\n')
    write(vault, ".secondbrain/staged-0.tmp", "what that release was writing")
    before = tree(vault, state=True)
    with pytest.raises(RefusedError, match=UPGRADE):
        brain.add("Fig")
    assert re.search(UPGRADE, brain.search("fruit").warnings[0])
    assert tree(vault, state=True) == before


@pytest.mark.parametrize(
    "call",
    [Brain.log, Brain.undo, lambda b: b.delete("Kiwi", hard=True), lambda b: b.update("Kiwi", tags=["private"])],
    ids=["log", "undo", "hard delete", "encrypting"],
)
def test_what_must_read_a_later_undo_record_is_refused_before_any_change(brain, vault, call):
    brain.crypto_init()
    write(vault, ".secondbrain/undo/000000002-0000aaaa", '{"format": 2}\ngreen fruit')
    before = tree(vault, state=True)
    with pytest.raises(RefusedError, match=UPGRADE):
        call(brain)
    assert tree(vault, state=True) == before
    assert brain.add("Fig").warnings == []


def test_an_envelope_of_a_later_scheme_costs_a_warning_and_survives_a_new_key(brain, vault):
    brain.crypto_init()
    file = vault / f"private/{brain.add('Diary', 'fruit', tags=['private']).id}.md"
    file.write_bytes(later := file.read_bytes().replace(b"scheme: fernet", b"scheme: later, more: 1"))
    page = brain.search("fruit", private=True)
    assert (paths(page), "upgrade second-brain" in page.warnings[0]) == (["Kiwi.md"], True)
    assert brain.crypto_rotate().unreadable == 1
    assert file.read_bytes() == later
    with pytest.raises(InvalidError, match=r"The attachment .* upgrade second-brain"):
        attachments.decrypt_attachment(brain._store.bundle, later)


def test_a_later_kind_of_key_is_not_rotated_away(brain, home):
    brain.crypto_init()
    file = home / ".secondbrain" / "secret.key"
    file.write_bytes(later := b"later:0123\n" + file.read_bytes())
    for call in (brain.crypto_rotate, brain.crypto_init, lambda: brain.add("Diary", tags=["private"])):
        with pytest.raises(InvalidError, match=UPGRADE):
            call()
    assert file.read_bytes() == later


def test_later_server_keys_are_not_called_damaged_or_rewritten(brain, home):
    brain.keys_add()
    file = home / ".secondbrain" / "keys.json"
    saved = json.loads(file.read_bytes())
    assert saved["format"] == 1
    file.write_text(later := json.dumps(saved | {"format": 2, "groups": {}}))
    for call in (brain.keys_list, brain.keys_add):
        with pytest.raises(RefusedError, match=UPGRADE):
            call()
    assert file.read_text() == later


def test_unknown_settings_are_named(home):
    write(home, ".secondbrain/config.json", '{"require_encrytion": true, "projects": {"atlas": {"zzz": 1}}}')
    slip, later = Brain().config()["warnings"]
    assert re.search('"require_encrytion".*ignores. Did you mean require_encryption', slip)
    assert re.search('"zzz".*upgrade', later)
    found = installation.check_settings(CheckContext(Config(), lambda done, total: None, strict=False))
    assert found == ("warn", f"{slip}\n{later}")
