"""Run `brain` as `python -m secondbrain`."""

from .cli.main import main

main()
