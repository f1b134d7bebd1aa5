"""Run the command line and the hooks in the test's own process, which is far quicker than starting another."""

import io
import json
import sys

import pytest

from admin import in_process
from secondbrain.agents.hooks.run import _Deadline


def cli(*arguments, stdin=b"", env=None, cwd=None):
    """Run a command or a hook. Only a hook reads `stdin`, and it has no deadline, as that would end this process."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_Deadline, "__init__", lambda *_: None)
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin), encoding="utf-8"))
        if cwd:
            patch.chdir(cwd)
        return in_process.cli(*arguments, env=env)


def cli_json(*arguments, **options):
    return json.loads(cli("--json", *arguments, **options).stdout)
