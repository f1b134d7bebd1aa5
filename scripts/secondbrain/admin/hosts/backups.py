"""Back up the files that the installer is about to change.

The copies go in our home, since settings hold API keys, and a host's folder may be in a dotfiles repository.
"""

import os
import re
import shutil
import time

from secondbrain.core import files

_RUNS_KEPT = 10
_RUN_FOLDER = re.compile(r"\d{8}-\d{6}-[0-9a-f]{4}")


def back_up(home: str, contents: dict[str, bytes]) -> dict[str, str]:
    """Save these files in a new folder. Returns where each one is."""
    folder = os.path.join(home, "backups", f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}")
    copies = {}
    for position, (path, data) in enumerate(contents.items(), 1):
        files.make_private_folder(folder)
        copies[path] = os.path.join(folder, "-".join([str(position), *path.split(os.sep)[1:][-2:]]))
        files.write_new(copies[path], data, mode=0o600)
    return copies


def prune(newest: str) -> None:
    """Keep only the last few runs' backups.

    The folder of the copy `newest` always stays, even if the clock was wrong.
    """
    parent, own = os.path.split(os.path.dirname(newest))
    earlier = sorted((name for name in os.listdir(parent) if _RUN_FOLDER.fullmatch(name) and name != own), reverse=True)
    for name in earlier[_RUNS_KEPT - 1 :]:
        shutil.rmtree(os.path.join(parent, name), ignore_errors=True)
