"""Sync refuses dangerous changes, and explains remotes that fail. Every server is the test's own, on loopback."""

import http.server
import os
import shutil
import socket
import threading

import pytest

from devices import every_object, files_at, git, settle
from exchange.sync.cases import first_by_default
from secondbrain import RefusedError, RemoteError
from secondbrain.exchange.sync.remote import Remote
from support import write


@pytest.fixture
def clone(a, remote, tmp_path):
    """Return a plain git clone of the remote, as someone who uses git by hand has."""
    a.write("Note.md", "text\n")
    a.sync()
    git(tmp_path, "clone", "-q", remote, "clone")
    return tmp_path / "clone"


def push(clone):
    git(clone, "add", "-Af")
    git(clone, "commit", "-qm", "By hand")
    git(clone, "push", "-q")


def test_a_merge_in_progress_is_refused(a, clone):
    write(clone, "Note.md", "theirs\n")
    push(clone)
    a.write("Note.md", "mine\n")
    a.git("commit", "-qam", "Mine")
    a.git("pull", "--no-rebase", check=False)
    with pytest.raises(RefusedError, match="merge --abort"):
        a.sync()
    a.git("merge", "--abort")
    assert a.sync().conflicts == 1


def test_a_detached_head_is_refused(a, clone):
    a.git("checkout", "-q", "--detach")
    with pytest.raises(RefusedError, match="no git branch"):
        a.sync()


def test_an_incoming_symbolic_link_is_refused_until_it_is_removed(a, clone):
    (clone / "Link.md").symlink_to("../outside")
    write(clone, "New.md", "new")
    push(clone)
    before = a.files()
    with pytest.raises(RefusedError, match=r"symbolic link, Link\.md.*git rm"):
        a.sync()
    assert a.files() == before
    (clone / "Link.md").unlink()
    push(clone)
    assert a.sync().pulled == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot make these")
@pytest.mark.parametrize(
    "path",
    first_by_default("LaTeX \\\\ breaks.md", "git~2/Note.md", "d/" * 201 + "x.md"),
    ids=["backslash", "short name", "deep"],
)
def test_what_other_devices_would_refuse_is_not_sent(a, b, path):
    a.write(path, "odd")
    a.write("Plan.md", "plain")
    assert any(warning.startswith(f"{path} was not sent") for warning in a.sync().warnings)
    b.sync()
    assert set(b.files()) == {".gitignore", "Plan.md"}


def test_nothing_is_pulled_into_our_own_state_or_over_a_devices_secrets(a, clone):
    a.write(".env", "PASSWORD=mine")
    write(clone, ".env", "PASSWORD=theirs")
    push(clone)
    assert (a.sync().pushed, a.read(".env")) == (0, "PASSWORD=mine")
    write(clone, ".secondbrain/journal", "x")
    push(clone)
    with pytest.raises(RefusedError, match="no place for a file"):
        a.sync()


def test_a_file_that_git_ignores_is_neither_overwritten_nor_sent(a, clone):
    write(a.vault, ".git/info/exclude", "Draft.md\n")
    a.write("Draft.md", "mine")
    write(clone, "Draft.md", "theirs")
    push(clone)
    with pytest.raises(RefusedError, match="git ignores"):
        a.sync()
    assert a.read("Draft.md") == "mine"


def test_a_file_with_a_git_filter_is_not_sent_unfiltered(a, remote):
    a.write(".gitattributes", "*.md filter=git-crypt\n")
    a.write("Note.md", "text")
    with pytest.raises(RefusedError, match="git filter"):
        a.sync()
    assert git(remote, "branch") == b""


@pytest.mark.parametrize(("notes", "deleted"), first_by_default((8, 6), (100, 21)))
def test_a_mass_deletion_is_confirmed_on_each_side(a, b, remote, notes, deleted):
    for number in range(notes):
        a.write(f"{'Gone' if number < deleted else 'Kept'}/{number}.md", f"note {number}")
    settle(a, b)
    shutil.rmtree(a.vault / "Gone")
    for device in (a, b):
        with pytest.raises(RefusedError, match=f"delete {deleted} notes.*--allow-deletions"):
            device.sync()
        assert len(b.files()) == notes + 1
        device.sync(allow_deletions=True)
    assert len(b.files()) == len(files_at(remote)) == notes - deleted + 1


@pytest.mark.slow
def test_moving_trashing_or_encrypting_many_notes_is_no_mass_deletion(a, b):
    for number in range(25):
        a.write(f"Old/{number}.md", f"note {number}")
    settle(a, b)
    (a.vault / "Old").rename(a.vault / ".trash")
    settle(a, b)
    (a.vault / ".trash").rename(a.vault / "New")
    settle(a, b)
    for number in range(25):
        a.write(f"New/{number}.md", f"note {number} #private")
    a.crypto_init()
    a.crypto_seal()
    settle(a, b)
    assert a.files() == b.files()


def test_history_that_was_taken_out_of_the_remote_is_not_pushed_back(a, clone, remote):
    write(clone, "Leak.md", "zebra")
    push(clone)
    (clone / "Leak.md").unlink()
    push(clone)
    a.sync()
    git(clone, "reset", "-q", "--hard", "HEAD~2")
    git(clone, "push", "-qf")
    a.write("New.md", "new")
    with pytest.raises(RefusedError, match=r"rewritten.*--squash"):
        a.sync()
    a.sync(squash=True)
    assert b"zebra" not in git(remote, "log", "-p", "main")
    assert "New.md" in files_at(remote)
    assert a.sync().pushed == 0


def test_a_push_that_loses_a_race_is_merged_and_made_again(a, b, monkeypatch):
    a.write("Note.md", "one\n\ntwo\n")
    settle(a, b)
    a.replace("Note.md", "one", "ONE")
    b.replace("Note.md", "two", "TWO")
    real = Remote.push

    def late(remote, commit, **options):
        monkeypatch.setattr(Remote, "push", real)
        a.sync()
        return real(remote, commit, **options)

    monkeypatch.setattr(Remote, "push", late)
    assert b.sync().merged == 1
    a.sync()
    assert a.read("Note.md") == "ONE\n\nTWO\n"


def test_a_rejected_push_is_an_error_that_says_what_was_pulled(a, clone, remote):
    write(clone, "New.md", "new")
    push(clone)
    write(remote, "hooks/pre-receive", "#!/bin/sh\necho 'quota is full' >&2\nexit 1\n").chmod(0o755)
    a.write("Mine.md", "mine")
    with pytest.raises(RemoteError, match=r"merged here, but yours are not sent.*quota is full"):
        a.sync()
    (remote / "hooks/pre-receive").unlink()
    assert a.sync().pushed == 1


@pytest.fixture
def listener():
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        yield server


def sync_with(device, address, timeout="60"):
    """Sync with this address in a new process and with no proxy, expect a failure, and return its message."""
    device.write("Note.md", "text")
    device.sync()
    device.git("remote", "set-url", "origin", address)
    device.write("Note.md", "more")
    done = device.cli("sync", env={"SECONDBRAIN_SYNC_TIMEOUT": timeout, "no_proxy": "*", "NO_PROXY": "*"})
    assert (done.returncode, done.stdout, device.read("Note.md")) == (1, "", "more")
    return done.stderr


def test_being_offline_is_an_error(a, listener):
    assert "Check the address and the network" in sync_with(a, f"http://127.0.0.1:{listener.getsockname()[1]}/r.git")


@pytest.mark.parametrize("scheme", first_by_default("http", "git"))
def test_a_remote_that_hangs_is_given_up(a, listener, scheme):
    listener.listen()
    address = f"{scheme}://127.0.0.1:{listener.getsockname()[1]}/r.git"
    assert "has not answered for 0.5 s" in sync_with(a, address, timeout="0.5")


@pytest.mark.parametrize("credentials", first_by_default("me:hunter2@", ""))
def test_refused_credentials_are_never_asked_for_or_shown(a, credentials, tmp_path, monkeypatch):
    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

        def log_message(self, *_):
            pass

    password_prompt = write(tmp_path, "ask", f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    password_prompt.chmod(0o755)
    monkeypatch.setenv("GIT_ASKPASS", str(password_prompt))
    monkeypatch.setenv("SSH_ASKPASS", str(password_prompt))
    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            message = sync_with(a, f"http://{credentials}127.0.0.1:{server.server_port}/r.git")
        finally:
            server.shutdown()
    assert "credential helper" in message
    assert "hunter2" not in message
    assert not (tmp_path / "asked").exists()


@pytest.mark.parametrize("place", first_by_default("", "settings"))
def test_a_home_in_the_bundle_is_not_synced(a, remote, place):
    a.write("Note.md", "text")
    a.write(os.path.join(place, "history/Chat.md"), "what was said")
    done = a.run_command("sync", remote, env={"SECONDBRAIN_HOME": str(a.vault / place)})
    assert (done.returncode, "lies in the Bundle" in done.stderr, every_object(remote)) == (1, True, b"")
    assert a.run_command("sync", remote, env={"SECONDBRAIN_HOME": str(a.vault / ".secondbrain/home")}).returncode == 0
