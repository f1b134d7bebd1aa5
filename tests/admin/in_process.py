"""Run the command line in this process, for tests in which a real process would prove nothing more."""

import io
import json
import os
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest import mock

from secondbrain.cli.main import run


def cli(*arguments, env=None):
    """Run a command as a script would, with no terminal to ask questions at."""
    words = [str(argument) for argument in arguments]
    with (
        mock.patch.dict(os.environ, env or {}),
        mock.patch("os.isatty", return_value=False),
        redirect_stdout(io.StringIO()) as stdout,
        redirect_stderr(io.StringIO()) as stderr,
    ):
        status = run(words)
    return CompletedProcess(words, status, stdout.getvalue(), stderr.getvalue())


def cli_json(*arguments, **options):
    return json.loads(cli("--json", *arguments, **options).stdout)


def succeed(*arguments, **options):
    done = cli(*arguments, "--json", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)
