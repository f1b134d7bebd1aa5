"""Many requests at once, in a short run of the serving benchmark. Only its counts are checked."""

import subprocess
import sys

import pytest

from support import ROOT


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the benchmarks need Linux or macOS")
@pytest.mark.parametrize("server", ["built-in", "gunicorn"])
def test_many_clients_get_no_failure_and_lose_no_write(server):
    if server == "gunicorn":
        pytest.importorskip("gunicorn")
    options = ["--server", server, "--notes", "20", "--clients", "32", "--seconds", "0.5"]
    done = subprocess.run(
        [sys.executable, ROOT / "tests/benchmarks/serving.py", *options], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    writes, failed, lost = done.stdout.strip("| \n").split(" | ")[-3:]
    assert (int(writes) >= 32, failed, lost) == (True, "0", "0")
