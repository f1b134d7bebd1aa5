from subprocess import CompletedProcess

import pytest

from secondbrain.cli.main import run


@pytest.fixture
def cli(capsys):
    """Run the command line in this process, which is far cheaper than starting another."""

    def run_cli(*arguments):
        status = run([str(argument) for argument in arguments])
        return CompletedProcess(arguments, status, *capsys.readouterr())

    return run_cli
