"""Many requests at once, and a short run of the serving benchmark. Only its counts are checked."""

import subprocess
import sys
import threading

import pytest

from secondbrain.server.http.request_queue import UserRequestQueue
from support import ROOT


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


@pytest.mark.parametrize(("patience", "overtakes"), [(60, False), (0.01, True)])
def test_a_request_waits_for_the_one_before_but_not_for_ever(patience, overtakes):
    line, served = UserRequestQueue(patience), threading.Event()

    def second():
        with line.turn():
            served.set()

    with line.turn():
        threading.Thread(target=second).start()
        assert served.wait(30 if overtakes else 0.1) == overtakes
    assert served.wait(30)
