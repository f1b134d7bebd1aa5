"""The quick loader runs what Python's own would, whatever state the bytecode cache is in."""

import os
import shutil
import subprocess
import sys

import pytest

from support import ROOT

PROGRAM = "import secondbrain.cli, secondbrain.sample as sample; print(sample.VALUE, type(sample.__loader__).__name__)"


@pytest.fixture
def sample(tmp_path):
    """Return a module's file in a small copy of the package."""
    for name in ("__init__.py", "cli/__init__.py", "core/__init__.py", "core/quick_imports.py"):
        (tmp_path / "secondbrain" / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / "scripts" / "secondbrain" / name, tmp_path / "secondbrain" / name)
    path = tmp_path / "secondbrain" / "sample.py"
    path.write_text("VALUE = 1\n")
    return path


def run(sample):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    command = [sys.executable, "-c", PROGRAM]
    return subprocess.check_output(command, cwd=sample.parents[1], env=environment, text=True).split()


def test_a_cached_module_is_loaded_quickly_and_an_edited_one_is_compiled_again(sample):
    assert run(sample) == ["1", "SourceFileLoader"]
    assert run(sample) == ["1", "_Loader"]
    sample.write_text("VALUE = 2\n")
    os.utime(sample, (1e9, 1e9))
    assert run(sample) == ["2", "SourceFileLoader"]
    assert run(sample) == ["2", "_Loader"]


def test_the_cache_of_a_deleted_module_is_not_run(sample):
    run(sample)
    sample.unlink()
    with pytest.raises(subprocess.CalledProcessError):
        run(sample)
