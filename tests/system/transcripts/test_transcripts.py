"""Run each `*.txt` here as one session of a new user.

A line that starts with `$ ` is a command: `brain ...`, or `cat FILE` in the Bundle. The lines below it are what it
prints, with `[status]` last if that is not 0, and `…` standing for any text within a line. `#!` starts a comment.
"""

import re
import shlex
from pathlib import Path

import pytest

from support import cli


def printed_by(command, bundle):
    program, *arguments = shlex.split(command)
    if program == "cat":
        return (bundle / arguments[0]).read_text(encoding="utf-8")
    done = cli(*arguments)
    return done.stdout + done.stderr + (f"[{done.returncode}]" if done.returncode else "")


@pytest.mark.parametrize("transcript", sorted(Path(__file__).parent.glob("*.txt")), ids=lambda path: path.stem)
def test_a_session_goes_as_written(transcript, home):
    text = re.sub(r"(?m)^#!.*\n", "", transcript.read_text(encoding="utf-8"))
    steps = re.split(r"(?m)^\$ ", text)[1:]
    assert steps
    for step in steps:
        command, _, expected = step.partition("\n")
        printed = printed_by(command, home / ".secondbrain" / "okf").strip()
        if not re.fullmatch(".*".join(map(re.escape, expected.strip().split("…"))), printed):
            assert printed == expected.strip(), command
