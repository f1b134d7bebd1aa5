"""The thread that ends a hook at its deadline."""

import subprocess
import sys

from support import ROOT

START_A_DEADLINE = """
import _thread, sys
from secondbrain.agents.hooks.run import _Deadline
sys.setswitchinterval(60)  # as on a busy machine, the new thread gets no turn unless we wait for it
_Deadline(60)
print(_thread._count())
"""


def test_the_deadline_runs_before_the_hook_can_end():
    """Python can die of a segmentation fault if a thread first runs while the process is exiting."""
    printed = subprocess.check_output([sys.executable, "-c", START_A_DEADLINE], cwd=ROOT / "scripts", timeout=30)
    assert int(printed) == 1
