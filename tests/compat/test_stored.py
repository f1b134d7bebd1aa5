"""What users stored with a release opens whole in every later one."""

import json
import shutil

import pytest

from compat.stored import BUNDLE, RELEASES, answer, unpack
from devices import Device
from http_client import Client, served
from secondbrain import Brain, __version__
from support import cli, tree

pytest.importorskip("cryptography")
pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
VERSIONS = sorted(path.stem for path in RELEASES.glob("*.json"))


@pytest.fixture(params=VERSIONS)
def release(request, home):
    unpack(RELEASES / f"{request.param}.tar.xz", home)
    return json.loads((RELEASES / f"{request.param}.json").read_bytes())


def cut_to(value, then):
    """`value` without the fields that were added since `then`."""
    if isinstance(value, dict) and isinstance(then, dict):
        return {name: cut_to(item, then[name]) for name, item in value.items() if name in then}
    if isinstance(value, list) and isinstance(then, list) and len(value) == len(then):
        return [cut_to(*pair) for pair in zip(value, then, strict=True)]
    return value


def files(bundle):
    return {path: data for path, data in tree(bundle).items() if not path.startswith(".git/")}


def test_this_version_is_kept():
    assert __version__ in VERSIONS, "Keep it with: python3 tests/compat/stored.py"


def test_each_command_answers_as_it_did(release, home):
    for then in release["answers"]:
        assert cut_to({"command": then["command"]} | answer(then["command"], home), then) == then


def test_a_snapshot_gives_back_every_byte(release, home):
    with Brain(home / "restored") as brain:
        brain.snapshot_pull(backend="local", store=home / "backups")
    assert files(home / "restored") == files(home / BUNDLE)


@pytest.mark.parametrize("with_index", [True, False])
def test_opening_it_finishes_the_interrupted_rename_and_changes_nothing_else(release, home, with_index):
    if not with_index:
        (home / ".secondbrain/brain.db").unlink()
    before = files(home / BUNDLE)
    with Brain() as brain:
        assert "[[Atlas storage]]" in brain.show("Diary").content
        diary = brain.show("Diary").id
    changed = {path for path, _ in before.items() ^ files(home / BUNDLE).items()}
    assert changed == {"Atlas.md", "Atlas storage.md", "Employer.md", "People/Zoe.md", f"private/{diary}.md"}


def test_the_device_syncs_on_and_a_new_one_joins(release, home, tmp_path):
    new = Device(tmp_path / "new", home / "remote.git")
    new.home.mkdir()
    shutil.copy(home / ".secondbrain/secret.key", new.key)
    new.sync()
    assert new.found("secret") == ["Diary.md"]
    new.add("Later", "From a newer version.")
    new.sync()
    with Brain() as old:
        assert (old.sync(home / "remote.git").conflicts, new.sync().conflicts) == (0, 0)
    new.close()
    assert new.files() == files(home / BUNDLE)
    assert {"Later.md", "Atlas storage.md"} <= new.files().keys()


def test_a_key_of_the_server_keeps_its_rights(release):
    with served(None) as server:
        client = Client(server.server_address[1], release["server_key"])
        assert client.get("/api/search", text="Initech").paths == ["Employer.md"]
        assert client.get("/api/show", ref="Diary").failure == (404, "not_found")
        assert client.post("/api/add", title="New").failure == (403, "forbidden")


def test_the_command_line_that_hosts_were_given_still_recalls(release, home):
    assert cli("reindex").returncode == 0
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(home), "prompt": "Where does Ada work?"}
    done = cli("hook", "recall", "--host", "claude-code", stdin=json.dumps(event).encode())
    assert "Initech" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
