#!/usr/bin/env python3
"""Run `brain` from a clone, with nothing installed."""

from secondbrain.cli.main import main

if __name__ == "__main__":
    main()
