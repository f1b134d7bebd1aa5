"""Start `brain` by this file's path. Unlike `python -m`, that never imports from the project that a host is in."""

import os
import runpy
import sys

if __name__ == "__main__":
    here = os.path.dirname(os.path.realpath(__file__))
    site = os.path.dirname(here)
    sys.path = [folder for folder in sys.path if folder != here]
    if site not in sys.path:
        sys.path.insert(0, site)
    runpy.run_module("secondbrain", run_name="__main__")
