"""Run git, so that it never asks a question, never hangs, and is not cut off halfway if we are killed."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

from secondbrain.core.advice import advise
from secondbrain.core.errors import RefusedError, RemoteError, StorageError

# An agent may be running inside a git hook, where these point to another repository.
_FOREIGN = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|COMMON_DIR|NAMESPACE|PREFIX"
    r"|QUARANTINE_PATH|CEILING_DIRECTORIES|SHALLOW_FILE|GRAFT_FILE)"
)
_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_NO_REPLACE_OBJECTS": "1",
}
_SETTINGS = (
    "core.fsmonitor=false",  # it would start a daemon that keeps our lock
    "core.fileMode=false",
    "core.fsync=committed",
    "core.fsyncMethod=batch",
    "protocol.ext.allow=never",
    "fetch.unpackLimit=1",  # only a kept pack reports its progress, and without that a slow fetch looks hung
    "gc.autoPackLimit=200",
)


class GitResult(NamedTuple):
    status: int
    output: bytes
    stderr: str

    @property
    def summary(self) -> str:
        return self.stderr if len(self.stderr) <= 600 else f"{self.stderr[:600]}…"


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


class Git:
    """`lock` is a descriptor that each local command inherits, so that the next sync waits for it to end."""

    def __init__(self, folder: str, timeout: float, lock: int | None = None) -> None:
        self.folder = folder
        self.lock = lock
        self._timeout = timeout

    @contextmanager
    def started(self, *arguments: str, keeps_lock: bool = True) -> Iterator[subprocess.Popen[bytes]]:
        environment = {name: value for name, value in os.environ.items() if not _FOREIGN.fullmatch(name)}
        try:
            child = subprocess.Popen(
                ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments],
                cwd=self.folder,
                env=environment | _ENVIRONMENT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,  # with no terminal, ssh cannot ask for a password either
                pass_fds=[self.lock] if keeps_lock and self.lock is not None and os.name == "posix" else [],
            )
        except FileNotFoundError:
            raise RefusedError("Sync needs git, which is not on PATH. Install it from git-scm.com.") from None
        with suppress(BrokenPipeError), child:
            try:
                yield child
            except BaseException:
                _end(child)
                raise

    def attempt(self, *arguments: str, text: bytes = b"") -> GitResult:
        with self.started(*arguments) as child:
            output, errors = child.communicate(text)
        return GitResult(child.returncode, output, _complaint(errors))

    def run(self, *arguments: str, text: bytes = b"") -> bytes:
        return self.checked(arguments[0], self.attempt(*arguments, text=text))

    def line(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).strip()

    def feed(self, *arguments: str, chunks: Iterable[bytes]) -> bytes:
        """For a command that reads much and says little."""
        with self.started(*arguments) as child:
            assert child.stdin
            with suppress(BrokenPipeError):  # it has failed, and will say why
                child.stdin.writelines(chunks)
            output, errors = child.communicate()
        return self.checked(arguments[0], GitResult(child.returncode, output, _complaint(errors)))

    def checked(self, command: str, done: GitResult) -> bytes:
        if done.status:
            raise StorageError(f"git {command} failed in {self.folder}: {done.summary} Mend that, and sync again.")
        return done.output

    def over_network(self, *arguments: str) -> GitResult:
        """Gives up when git has said nothing for the timeout. A large transfer keeps talking, so it may take long."""
        with self.started(*arguments, keeps_lock=False) as child:  # ssh may leave a daemon behind
            assert child.stdin
            child.stdin.close()
            output, errors = _Listener(child.stdout), _Listener(child.stderr)
            while child.poll() is None:
                if time.monotonic() - max(output.heard, errors.heard) > self._timeout:
                    raise RemoteError(
                        f"The remote has not answered for {self._timeout:g} s. Check the network and sync again, "
                        f"or wait longer with: {advise('config', 'sync_timeout', 'SECONDS')}"
                    )
                output.join(0.05) if output.is_alive() else time.sleep(0.002)
            for listener in (output, errors):
                listener.join(0.5)
        return GitResult(child.returncode, b"".join(output.chunks), _complaint(b"".join(errors.chunks)))


class _Listener(threading.Thread):
    def __init__(self, stream: IO[bytes] | None) -> None:
        super().__init__(daemon=True)
        assert stream
        self._descriptor = os.dup(stream.fileno())
        self.chunks: list[bytes] = []
        self.heard = time.monotonic()
        self.start()

    def run(self) -> None:
        while chunk := os.read(self._descriptor, 2**16):
            self.chunks.append(chunk)
            self.heard = time.monotonic()
        os.close(self._descriptor)


def _end(child: subprocess.Popen[bytes]) -> None:
    """Ask first, so that git takes its lock files away."""
    if sys.platform == "win32":
        child.terminate()
    else:
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, number)
            with suppress(subprocess.TimeoutExpired):
                child.wait(2)


def _complaint(errors: bytes) -> str:
    text = re.sub(
        r"(?s)remote: error: By default, updating the current.*'refuse'\.", "", errors.decode(errors="replace")
    )
    lines = [line.strip() for line in re.split(r"[\r\n]", text)]
    noise = (
        r"hint:|(remote: )?(\w+ (objects|deltas)|Total \d|Delta compression|$)|To |From |Please make sure|and the repo"
    )
    said = [re.sub(r"^(fatal|error): ", "", line).rstrip(".") for line in lines if not re.match(noise, line)]
    return without_credentials("; ".join(dict.fromkeys(said))) + "."
