#!/usr/bin/env python3
"""validate_skill.py [FOLDER]: check a skill folder."""

import sys

if __name__ == "__main__":
    sys.dont_write_bytecode = True  # the imports would leave caches in the checkout
    __import__("secondbrain")  # first, as it tells a Python that is too old so
    from dev.skill_rules import main

    sys.exit(main())
