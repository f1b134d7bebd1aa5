#!/usr/bin/env python3
"""Run `brain`. This folder was written by `brain install`, and is removed by `brain uninstall`."""

from secondbrain.cli.main import main

main()
