"""Keep a pull from making a private file public.

A file is public once a public note uses it. So if one arrives that happens to embed `image.png`, and that is a private
picture here, the picture takes another name first. The links in its own notes follow as after any move.
"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable

from secondbrain.storage.bundle import attachments
from secondbrain.storage.bundle.export_policy import may_be_note
from secondbrain.storage.bundle.gate import Gate
from secondbrain.storage.bundle.inventory import summarize_private_note
from secondbrain.storage.okf.privacy import is_in_private_folder

from .sides import MergedFile, Sides


class PrivateFiles:
    """Renames the private attachments that a merge would expose. `unsent` differ from the last commit."""

    def __init__(self, gate: Gate, unsent: Iterable[str]) -> None:
        self._gate = gate
        # Notes, ingested attachments and files in the private folder stay private whoever uses them.
        paths = {
            path
            for path in unsent
            if not (may_be_note(path) or attachments.name_in(path) or is_in_private_folder(path))
        }
        self.paths = paths & gate.usage.private if paths else set()
        self._moving: set[str] = set()

    def separate(self, pairs: list[Sides]) -> list[Sides]:
        """Find my private files that the remote's notes or files would claim, and unpair each from theirs."""
        if not self.paths:
            return pairs
        arriving = (
            summarize_private_note(theirs.note, is_sealed=False)
            for base, mine, theirs in pairs
            if theirs and theirs.note and not (theirs.private or theirs.is_like(base) or (mine and mine.private))
        )
        used = self._gate.usage.used_by(arriving)
        separated = []
        for base, mine, theirs in pairs:
            is_changed = theirs and not theirs.is_like(base)
            if mine and mine.file in self.paths and (is_changed or mine.file in used) and not mine.is_like(theirs):
                self._moving.add(mine.file)
                separated.append(Sides(None, mine, None))
                if theirs:
                    separated.append(Sides(None, None, theirs))
            else:
                separated.append(Sides(base, mine, theirs))
        return separated

    def rename(self, result: MergedFile) -> MergedFile:
        """Give a file that `separate` found a name that no one can guess."""
        mine = result.sides.mine
        if not (mine and mine.file in self._moving):
            return result
        stem, suffix = posixpath.splitext(result.path)
        return result._replace(path=f"{stem}-{os.urandom(4).hex()}{suffix}", private=True)
