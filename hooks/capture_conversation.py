#!/usr/bin/env python3
"""Run `brain hook capture` from a clone. It exits 0 whatever happens, so that it never stops the agent."""

import gc
import os
import sys

sys.path.insert(0, os.path.join(os.path.dirname(os.path.dirname(os.path.realpath(__file__))), "scripts"))
gc.set_threshold(50000)  # we make many objects and few cycles, so the collector would mostly look in vain
try:
    from secondbrain.agents.hooks.run import run_hook

    run_hook(["hook", "capture"] + sys.argv[1:])  # noqa: RUF005 (an old Python must get as far as being told so)
    gc.freeze()  # spares the last collection, on the way out
except (Exception, SystemExit) as error:
    sys.stderr.write("second-brain: " + str(error) + "\n")
