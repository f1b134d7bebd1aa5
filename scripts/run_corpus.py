#!/usr/bin/env python3
"""Run the tests alone. Arguments go to pytest, and paths are from the project's root."""

import sys

if __name__ == "__main__":
    sys.dont_write_bytecode = True  # the imports would leave caches in the checkout
    __import__("secondbrain")  # first, as it tells a Python that is too old so
    from dev.checks import run_tests

    sys.exit(run_tests())
