"""Make private scratch folders, and clear those that a killed process left behind."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from secondbrain.core.errors import BusyError
from secondbrain.core.lock import Lock

PREFIX = ".secondbrain-scratch-"


@contextmanager
def scratch(parent: str) -> Iterator[str]:
    """Yield a new private folder in `parent`, and remove it afterwards. A lock shows that it is in use."""
    for name in os.listdir(parent):
        if name.startswith(PREFIX):
            _clear_if_abandoned(os.path.join(parent, name))
    folder = os.path.join(parent, PREFIX + os.urandom(6).hex())
    os.mkdir(folder, 0o700)
    try:
        with Lock(os.path.join(folder, "lock"), 0):
            work = os.path.join(folder, "work")
            os.mkdir(work, 0o700)
            yield work
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _clear_if_abandoned(folder: str) -> None:
    # `work` is made under the lock, so a folder without it may be one whose owner is about to lock it.
    if os.path.isdir(os.path.join(folder, "work")) and not os.path.islink(folder):
        with suppress(BusyError, OSError):
            with Lock(os.path.join(folder, "lock"), 0):
                pass
            shutil.rmtree(folder)
