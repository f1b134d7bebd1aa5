#!/usr/bin/env python3
"""Run every check: lint, format, types and the tests."""

import sys

if __name__ == "__main__":
    sys.dont_write_bytecode = True  # the imports would leave caches in the checkout
    __import__("secondbrain")  # first, as it tells a Python that is too old so
    from dev.checks import run_gate

    sys.exit(run_gate())
