"""What one Bundle has exported to one place. It lies in the brain's home, and holds only hashes."""

from __future__ import annotations

import json
import os

from secondbrain.core import files
from secondbrain.core.config import Config
from secondbrain.core.hashing import content_hash


class Receipt:
    """`id` tells the latest export from the others, and `request` is the hash of what it was asked to hold."""

    def __init__(self, config: Config, bundle: str, place: str) -> None:
        self._config = config
        name = content_hash(os.fsencode(f"{bundle}\0{place}"))[:32]
        self._file = os.path.join(config.home, "exports", name)
        self.staging = f".export-{name}"  # the folder, at that place, in which new files wait
        try:
            with open(self._file, "rb") as file:
                saved = json.load(file)
            self.id, self.request, self.marks = str(saved["id"]), str(saved["request"]), set[str](saved["marks"])
        except (OSError, ValueError, TypeError, KeyError):
            self.id, self.request, self.marks = "", "", set()

    @staticmethod
    def mark(path: str, digest: str) -> str:
        return content_hash(os.fsencode(f"{path}\0{digest}"))[:32]

    def has(self, path: str, digest: str) -> bool:
        return bool(self.marks) and self.mark(path, digest) in self.marks

    def save(self, marks: set[str], request: str | None = None) -> None:
        """With no `request`, the export is still under way and the one before it is the latest."""
        self._config.make_home()
        files.make_private_folder(os.path.dirname(self._file))
        latest = (self.id, self.request) if request is None else (os.urandom(4).hex(), request)
        saved = {"id": latest[0], "request": latest[1], "marks": sorted(marks)}
        files.write_private(self._file, json.dumps(saved).encode())
