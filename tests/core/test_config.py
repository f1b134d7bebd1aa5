import codecs
import json
import os
from pathlib import Path

import pytest

from secondbrain.core.config import Config
from secondbrain.core.errors import InvalidError
from support import write
from system.faults.checks import posix_only

FILE = ".secondbrain/config.json"


def located(paired=None, **flags):
    bundle, db, named = Config(**flags).locate(lambda db: paired)
    return Path(bundle), Path(db), named


def test_a_flag_beats_the_environment_which_beats_the_file(monkeypatch):
    assert Config().get("lock_timeout") == 30
    Config().save("lock_timeout", "0.00001")
    assert Config().get("lock_timeout") == 0.00001
    monkeypatch.setenv("SECONDBRAIN_LOCK_TIMEOUT", "2")
    assert Config().get("lock_timeout") == 2
    assert Config(lock_timeout="3").get("lock_timeout") == 3


def test_by_default_all_is_in_the_home_and_looking_makes_nothing(home, monkeypatch):
    assert located() == (home / ".secondbrain/okf", home / ".secondbrain/brain.db", False)
    monkeypatch.setenv("SECONDBRAIN_HOME", "~/moved")
    assert located() == located(bundle="~/moved/okf") == (home / "moved/okf", home / "moved/brain.db", False)
    assert list(home.iterdir()) == []


def test_each_other_bundle_has_an_index_of_its_own(home):
    first, again, second = (located(bundle=path)[1] for path in ("~/a/Notes", "~/b/../a/Notes/", "~/b/Notes"))
    assert first == again != second
    assert first.parent == home / ".secondbrain/indexes"


def test_an_index_named_alone_finds_its_bundle_or_takes_a_sibling(home):
    assert located(db="~/x.db") == (home / "x.okf", home / "x.db", True)
    assert located(str(home / "paired"), db="~/x.db")[0] == home / "paired"


def test_a_saved_half_is_not_paired_with_a_half_named_for_one_run(home):
    Config().save("bundle", "~/saved")
    Config().save("db", "~/saved.db")
    assert located() == (home / "saved", home / "saved.db", True)
    assert located(bundle="~/other")[1].parent.name == "indexes"
    assert located(db="~/other.db")[0] == home / "other.okf"


@pytest.mark.parametrize(("saved", "meant"), [("notes", ".secondbrain/notes"), ("~/notes", "notes")])
def test_a_path_in_the_file_does_not_depend_on_the_working_folder(home, saved, meant):
    write(home, FILE, json.dumps({"bundle": saved}))
    assert located()[0] == home / meant


def test_saving_and_removing_keep_unknown_keys(home):
    file = write(home, FILE, '{"later": [1], "lock_timeout": 5}')
    Config().save("require_encryption", "Yes ")
    Config().save("lock_timeout", None)
    assert json.loads(file.read_bytes()) == {"later": [1], "require_encryption": True}


@posix_only
def test_saving_through_a_link_keeps_the_link(home):
    kept = write(home, "dotfiles/brain.json", "{}")
    (home / FILE).parent.mkdir()
    (home / FILE).symlink_to(kept)
    Config().save("recall", "no")
    assert ((home / FILE).is_symlink(), json.loads(kept.read_bytes())) == (True, {"recall": False})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(("text", "seconds"), [('{"lock_timeout": "5"}\r\n', 5), ("\t\n", 30)])
def test_the_file_is_read_as_windows_saves_it(home, encoding, text, seconds):
    write(home, FILE, codecs.encode("\ufeff" + text, encoding))
    assert Config().get("lock_timeout") == seconds


@pytest.mark.parametrize("data", [b"{", b"[]", b'{"bundle": "caf\xe9"}', b'{"bundle": ["a"]}', b'{"bundle": ""}'])
def test_a_bad_file_is_named(home, data):
    write(home, FILE, data)
    with pytest.raises(InvalidError, match=r"config\.json"):
        located()


@pytest.mark.parametrize(
    ("key", "text", "advice"),
    [
        *(("lock_timeout", text, "seconds") for text in ("-1", "nan", "1e999", "soon")),
        ("require_encryption", "maybe", "true or false"),
        ("bundel", "x", "Did you mean bundle"),
    ],
)
def test_a_bad_setting_is_refused_and_not_saved(home, key, text, advice):
    with pytest.raises(InvalidError, match=advice):
        Config().save(key, text)
    assert not (home / FILE).exists()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize(("before", "after"), [(None, 0o700), (0o755, 0o700), (0o1777, 0o1777)])
def test_the_home_is_private_unless_it_is_shared_on_purpose(home, before, after):
    folder = home / ".secondbrain"
    if before:
        folder.mkdir()
        folder.chmod(before)
    Config().save("lock_timeout", "1")
    assert (folder.stat().st_mode & 0o1777, (home / FILE).stat().st_mode & 0o777) == (after, 0o600)
