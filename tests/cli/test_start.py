"""Start-up is most of a command's time, so the everyday ones load only what they use."""

import json
import re
from importlib.util import find_spec

import pytest

from support import cli

_COSTLY = {"argparse", "asyncio", "dataclasses", "logging", "subprocess", "urllib.request"}
_UNUSED = ("brain", "exchange", "admin", "server", "agents.workflows", "core.results", "notes.results")


@pytest.mark.parametrize("line", ["search canonical", "add Plan Text", "show Atlas", "hook recall"])
def test_an_everyday_command_loads_no_other_feature(line):
    cli("add", "Atlas", "Markdown is canonical.")
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Is Markdown canonical?"}).encode()
    done = cli(*line.split(), stdin=event, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = set(re.findall(r"(?m)\| +(\S+)$", done.stderr.partition("| site\n")[2]))
    assert done.stdout
    assert all(find_spec(f"secondbrain.{name}") for name in _UNUSED)
    assert "secondbrain.core.records" in loaded
    assert loaded & {*_COSTLY, *(f"secondbrain.{name}" for name in _UNUSED)} == set()
