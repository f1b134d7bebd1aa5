"""Open a Bundle by its name. This is the one way to get a coordinator."""

from __future__ import annotations

from typing import Literal

from secondbrain.core.config import Config, Location
from secondbrain.core.progress import Progress, ignore_progress

from .commits.coordinator import Coordinator

MountName = Literal["notes", "history"]


class Mounts:
    """The Bundles of one brain: the user's notes, and the work history."""

    def __init__(self, config: Config, progress: Progress = ignore_progress) -> None:
        self._config = config
        self._progress = progress

    def open(self, name: MountName, *, must_be_current: bool = False) -> Coordinator:
        """Return a coordinator for the Bundle. With `must_be_current`, its reads wait for a writer."""
        location = self._config.history if name == "history" else None
        return Coordinator(self._config, self._progress, location, must_be_current=must_be_current)

    def open_at(self, location: Location) -> Coordinator:
        """Return a coordinator for a Bundle and index that were already located, as by a parent process."""
        return Coordinator(self._config, self._progress, location)
