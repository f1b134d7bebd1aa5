"""Spare a short-lived process the housekeeping that Python does for a long-lived one."""

import gc
import os
import sys
from typing import NoReturn

# We make many objects and few cycles, so the collector would mostly look in vain.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_garbage_rarely() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def exit_at_once(status: int) -> NoReturn:
    """End the process without freeing each object first. Every file that was written must be closed already."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except (AttributeError, OSError, ValueError):  # it is missing or closed, or no one is reading it
            continue
    os._exit(status)
