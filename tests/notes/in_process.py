"""Run the command line in this process, where a real one would prove nothing more."""

import io
import json
import os
from contextlib import redirect_stdout

from secondbrain.cli.main import run


def printed(*arguments):
    """Run a command, and return its standard output."""
    with io.TextIOWrapper(io.BytesIO(), encoding="utf-8") as output, redirect_stdout(output):
        run([str(argument) for argument in arguments])
        output.flush()
        return output.buffer.getvalue().decode().replace(os.linesep, "\n")


def printed_json(*arguments):
    return json.loads(printed("--json", *arguments))
