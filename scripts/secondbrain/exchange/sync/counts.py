"""What pulls have done. It stands apart so that a sync with nothing to pull does not load the merger."""

from __future__ import annotations

from typing import NamedTuple

from secondbrain.core.advice import advise
from secondbrain.core.formatting import counted
from secondbrain.storage.bundle import layout


class Pulled(NamedTuple):
    files: int = 0
    merged: int = 0
    conflicts: tuple[str, ...] = ()  # the parked files; a private one is an empty text

    def plus(self, other: Pulled) -> Pulled:
        return Pulled(self.files + other.files, self.merged + other.merged, self.conflicts + other.conflicts)

    @property
    def warnings(self) -> list[str]:
        files = [path for path in self.conflicts if path and not layout.conflict_of(path)]
        lines = [f"Two devices changed one file. Both are kept; the other is {path}." for path in files]
        if notes := len(self.conflicts) - len(files):
            what = counted(notes, "note was", "notes were")
            command = advise("conflicts", private="" in self.conflicts)
            lines.append(f"{what} changed in the same place on two devices. Both versions are kept. See: {command}")
        return lines
