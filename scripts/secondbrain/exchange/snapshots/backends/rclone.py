"""Blobs on any remote that the user's rclone is set up for."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from secondbrain.core.errors import RefusedError, RemoteError
from secondbrain.exchange.snapshots.targets import SnapshotTarget

from . import PIECE, Advance

# It must not ask, pretend, or draw on standard output. A flag set to false would not undo the user's variable.
_FORCED = {f"RCLONE_{name}": "false" for name in ("ASK_PASSWORD", "INTERACTIVE", "DRY_RUN", "PROGRESS")}
# These give way to the user's variables. With rclone's own, a remote that is down takes minutes to fail.
_DEFAULTS = {"RCLONE_CONTIMEOUT": "15s", "RCLONE_LOW_LEVEL_RETRIES": "4"}
_NO_FOLDER = 3  # an exit status


class Rclone:
    def __init__(self, target: SnapshotTarget) -> None:
        self._remote = self.place = target.place
        self._secrets: list[str] = []
        if target.may_hold_secrets:
            self.place = f"{self._remote.partition(',')[0]},..."
            values = re.findall(r"""=(?:"([^"]*)"|'([^']*)'|([^,:]*))""", self._remote)
            self._secrets = sorted(filter(None, map("".join, values)), key=len, reverse=True)
        if not (program := shutil.which("rclone")):
            raise RefusedError("That backend needs rclone, which is not on PATH. Install it from rclone.org/install.")
        self._program = program

    def list(self) -> dict[str, int]:
        arguments = ("--recursive", "--max-depth=2", "--files-only", "--no-modtime", "--no-mimetype")
        with self._started("lsjson", *arguments, "--", self._remote, stderr=subprocess.PIPE) as child:
            output, log = child.communicate()
        if child.returncode == _NO_FOLDER:
            return {}
        self._check(child, log.splitlines())
        try:
            return {item["Path"]: int(item["Size"]) for item in json.loads(output)}
        except (ValueError, KeyError, TypeError):
            raise RemoteError(f"rclone's listing of {self.place} makes no sense. Upgrade rclone.") from None

    def put(self, name: str, file: str, advance: Advance) -> None:
        # Not `rcat`, which cannot retry, and on some remotes leaves half a file under the blob's name.
        arguments = ("--ignore-times", "--no-traverse", "--stats=500ms", "--stats-log-level=NOTICE")
        log, sent = [], 0
        with self._started("copyto", *arguments, "--", file, self._path(name), stderr=subprocess.PIPE) as child:
            assert child.stderr
            for line in child.stderr:
                if stats := _record(line).get("stats"):
                    advance(stats["bytes"] - sent)
                    sent = stats["bytes"]
                else:
                    log.append(line)
        self._check(child, log)

    def get(self, name: str) -> Generator[bytes, None, None]:
        with tempfile.TemporaryFile() as log:
            with self._started("cat", "--", self._path(name), stderr=log) as child:
                assert child.stdout
                while piece := child.stdout.read(PIECE):
                    yield piece
            log.seek(0)
            self._check(child, log)

    def close(self) -> None:
        """Each call has had its own process."""

    def _path(self, name: str) -> str:
        return self._remote + name if self._remote.endswith((":", "/")) else f"{self._remote}/{name}"

    @contextmanager
    def _started(self, command: str, *arguments: str, stderr: int | IO[bytes]) -> Iterator[subprocess.Popen[bytes]]:
        with subprocess.Popen(
            [self._program, command, "--use-json-log", *arguments],
            env=_DEFAULTS | os.environ | _FORCED,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
        ) as child:
            try:
                yield child
                child.wait()
            except BaseException:
                child.kill()
                raise

    def _check(self, child: subprocess.Popen[bytes], log: Iterable[bytes]) -> None:
        if not child.returncode:
            return
        said = [text for line in log if (text := " ".join(str(_record(line).get("msg", "")).split()))]
        cause = said[-1] if said else f"it ended with status {child.returncode}"
        for secret in self._secrets:
            cause = cause.replace(secret, "...")
        raise RemoteError(
            f"rclone could not use {self.place}: {cause[:500].rstrip('.')}. "
            "Check the network and the remote's settings, which you can see with: rclone config"
        )


def _record(line: bytes) -> dict[str, Any]:
    """A line of the log. What rclone says before it has read its flags is plain text."""
    try:
        return dict(json.loads(line))
    except (ValueError, TypeError):
        return {"msg": line.decode(errors="replace")}
