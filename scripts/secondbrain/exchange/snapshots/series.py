"""Tell apart the Bundles that share a store. The snapshots of one Bundle are a series."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from secondbrain.core import files
from secondbrain.core.config import Config, real_path
from secondbrain.core.hashing import content_hash

LABEL = r"[a-z0-9_]{1,40}\.[0-9a-f]{12}"


class Series(NamedTuple):
    """The identity of a Bundle in a store."""

    name: str  # of the Bundle's folder, in letters that every store takes
    place: str  # a hash of its path

    @staticmethod
    def of(config: Config, root: str) -> Series:
        """Return the series of the Bundle at `root`.

        The path is taken relative to our home or the user's, so that it is the same on a new machine.
        """
        if root == config.history.bundle:
            return HISTORY
        path = root
        for prefix, folder in (("home:", real_path(config.home)), ("user:", real_path("~"))):
            if files.is_inside(root, folder):
                path = prefix + os.path.relpath(root, folder).replace(os.sep, "/")
                break
        name = re.sub("[^a-z0-9]+", "_", os.path.basename(root).lower())[:40] or "_"
        return Series(name, content_hash(os.fsencode(path))[:12])

    @staticmethod
    def read(label: str) -> Series:
        """Parse the label in a pointer's name."""
        return Series(*label.split("."))

    @property
    def label(self) -> str:
        return f"{self.name}.{self.place}"

    @property
    def is_history(self) -> bool:
        return self == HISTORY


HISTORY = Series("history", "0" * 12)
