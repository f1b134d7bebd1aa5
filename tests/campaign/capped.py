"""Run `brain` on a new Bundle, in a child whose memory and CPU time are capped."""

import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple

from support import CLI, write

MB = 2**20


class Caps(NamedTuple):
    megabytes: int  # of address space
    seconds: int  # of CPU


class Trial:
    """`costs` has the CPU seconds, peak megabytes and name of each command that has ended."""

    def __init__(self, folder, caps):
        self.folder, self.vault, self.costs = folder, folder / "vault", []
        self.vault.mkdir(parents=True)
        self._caps = caps
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "SECONDBRAIN_BUNDLE": str(self.vault),
            "PYTHONPYCACHEPREFIX": sys.pycache_prefix or str(folder.parent / "bytecode"),
            "MALLOC_ARENA_MAX": "1",  # or each thread would reserve 64 MB of the cap, and use none of it
        }

    def file(self, name, content):
        return write(self.folder, name, content)

    def _cap(self):
        resource.setrlimit(resource.RLIMIT_AS, (self._caps.megabytes * MB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (self._caps.seconds,) * 2)

    @contextmanager
    def started(self, *arguments, stdin=os.devnull):
        with open(stdin, "rb") as given, open(self.folder / "errors", "wb+") as errors:
            child = subprocess.Popen(
                [sys.executable, CLI, "--json", *map(str, arguments)],
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=self.env,
                cwd=self.folder,
                preexec_fn=self._cap,
            )
            try:
                yield child
            finally:
                child.stdout.close()
                _, status, usage = os.wait4(child.pid, 0)
                child.returncode = os.waitstatus_to_exitcode(status)
                self.costs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024, arguments[0]))
            errors.seek(0)
            stderr = errors.read().decode(errors="replace")
        assert "Traceback" not in stderr, f"{arguments[0]} crashed: {stderr[-300:]}"
        assert child.returncode in (0, 1, 3), f"{arguments[0]} ended with status {child.returncode}: {stderr[-300:]}"

    def brain(self, *arguments, stdin=os.devnull):
        """Returns what it printed, less the middle if that is long: a child's peak memory starts from ours."""
        with self.started(*arguments, stdin=stdin) as child:
            head, tail = child.stdout.read(MB // 4), b""
            while piece := child.stdout.read(MB // 4):
                tail = tail[-MB // 4 :] + piece
        return (head + tail).decode(errors="replace")
