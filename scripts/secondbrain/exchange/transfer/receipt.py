"""Record which files a Bundle has exported to one place. The record is in the brain's home, and holds only hashes."""

from __future__ import annotations

import json
import os

from secondbrain.core import files
from secondbrain.core.config import Config
from secondbrain.core.hashing import content_hash


class Receipt:
    """The files that the latest export to a place wrote.

    `id` identifies that export, `request` is the hash of its options, and `marks` has a hash for each file.
    """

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
    def make_mark(path: str, digest: str) -> str:
        """Hash a file's path together with the hash of its content."""
        return content_hash(os.fsencode(f"{path}\0{digest}"))[:32]

    def has(self, path: str, digest: str) -> bool:
        """Tell whether an export wrote this version of this file."""
        return bool(self.marks) and self.make_mark(path, digest) in self.marks

    def save(self, marks: set[str], request: str | None = None) -> None:
        """Write the receipt.

        With no `request`, the export is unfinished, and the previous one still counts as latest.
        """
        self._config.make_home()
        files.make_private_folder(os.path.dirname(self._file))
        saved = {"id": self.id, "request": self.request, "marks": sorted(marks)}
        if request is not None:
            saved |= {"id": os.urandom(4).hex(), "request": request}
        files.write_private(self._file, json.dumps(saved).encode())
