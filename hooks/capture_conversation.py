#!/usr/bin/env python3
"""Run `brain hook capture` from a clone. It exits 0 whatever happens, so that it never stops the agent."""

import os
import sys

sys.path.insert(0, os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(__file__))), "scripts"))
try:
    from secondbrain.core import process, quick_imports

    quick_imports.install()
    process.collect_garbage_rarely()
    from secondbrain.agents.hooks.run import run_hook

    run_hook(["hook", "capture"] + sys.argv[1:])  # noqa: RUF005 (an old Python must get as far as being told so)
    process.exit_at_once(0)
except (Exception, SystemExit) as error:
    sys.stderr.write("second-brain: " + str(error) + "\n")
