"""Write an export, and never over a file that an export did not write.

A file may be replaced or removed only while the receipt has its hash.
"""

from __future__ import annotations

import os
import shutil
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from secondbrain.core import files
from secondbrain.core.errors import ExistsError, RefusedError
from secondbrain.core.formatting import format_count, some_of
from secondbrain.core.hashing import content_hash
from secondbrain.core.paths import fold, folder_of, folders_above
from secondbrain.core.progress import Progress
from secondbrain.exchange import walk
from secondbrain.exchange.transfer.receipt import Receipt
from secondbrain.storage.bundle.folder import is_link


class Data(NamedTuple):
    """Bytes to write to an exported file."""

    data: bytes
    modified: float | None = None
    private: bool = False


class Copy(NamedTuple):
    """A file to copy into the export."""

    file: str


class Mirror(NamedTuple):
    """The rule for removing files that an earlier export wrote and this one does not have.

    If the Bundle has no copy of such a file, it is removed only when the same request is repeated.
    """

    request: str  # empty if it never counts as the same
    has_copy: Callable[[str], bool]


class Output:
    """Write `contents`, whose paths are relative to the folder `root`."""

    def __init__(self, root: str, contents: Mapping[str, Data | Copy], receipt: Receipt) -> None:
        self._root = root
        self._contents = contents
        self._receipt = receipt
        self._marks = {path: Receipt.make_mark(path, _hash_content(content)) for path, content in contents.items()}

    def _full(self, path: str) -> str:
        return os.path.join(self._root, path)

    def _read_mark(self, path: str) -> str | None:
        """Return the mark of the file at `path`: None if nothing is there, and "" if it is not a regular file."""
        full = self._full(path)
        if not os.path.lexists(full):
            return None
        digest = walk.hash_if_regular(full)
        return Receipt.make_mark(path, digest) if digest else ""

    def write(self, progress: Progress, mirror: Mirror | None) -> list[str]:
        """Write the files and return warnings. With a `mirror`, also remove an earlier export's leftover files."""
        request = mirror.request if mirror else ""
        stale, kept = self._find_stale(mirror) if mirror else ([], [])
        pending, owned = self._check(stale)
        if any(isinstance(content, Data) and content.private for content in self._contents.values()):
            files.make_private_folder(self._root)
        os.makedirs(self._root, exist_ok=True)
        warnings = []
        try:
            self._receipt.save(self._receipt.marks | owned)  # first, so that an export which is killed can be run again
        except OSError as error:
            warnings.append(f"No receipt could be kept ({error.strerror}), so a later export must go to a new place.")
        self._replace(pending, stale, progress)
        with suppress(OSError):
            self._receipt.save(owned, request)
        earlier = "that an earlier export wrote there"
        if stale:
            warnings.append(f"Removed {format_count(len(stale), 'file')} {earlier} and this one does not have.")
        if kept:
            warnings.append(
                f"Kept {format_count(len(kept), 'file')} {earlier}, as the Bundle has no copy. "
                f"Look through {self._root}, and remove what you do not need."
            )
        return warnings

    def _find_stale(self, mirror: Mirror) -> tuple[list[str], list[str]]:
        """Divide an earlier export's leftover files into those to remove and those to leave to the user."""
        if not (self._receipt.marks and os.path.isdir(self._root)):
            return [], []
        paths = (found.path for found in walk.walk(self._root) if found.kind in (walk.NOTE, walk.OTHER))
        stale = [path for path in paths if path not in self._contents and self._read_mark(path) in self._receipt.marks]
        if mirror.request and mirror.request == self._receipt.request:
            return stale, []
        kept = {path for path in stale if not mirror.has_copy(path)}
        return [path for path in stale if path not in kept], sorted(kept)

    def _check(self, stale: list[str]) -> tuple[list[str], set[str]]:
        """Return the paths to write, and the marks of the files that will be ours. Raise if a file is in the way."""
        folders = {folder for path in self._contents for folder in folders_above(path)}
        if clashing := sorted({fold(folder) for folder in folders} & {fold(path) for path in self._contents}):
            raise RefusedError(f"{some_of(clashing)} would be both a file and a folder. Rename one of them.")
        foreign = [
            folder
            for folder in sorted(folders - set(stale))
            if is_link(full := self._full(folder)) or (os.path.lexists(full) and not os.path.isdir(full))
        ]
        leaving = {fold(path): path for path in stale}
        pending, owned = [], set()
        for path, mark in self._marks.items():
            found, twin = self._read_mark(path), leaving.get(fold(path))
            if found and twin and os.path.samefile(self._full(path), self._full(twin)):  # only its case changes
                found = None
            if found is None or found in self._receipt.marks:
                owned.add(mark)
                if found != mark:
                    pending.append(path)
            elif found != mark:
                foreign.append(path)
        self._refuse_foreign(foreign)
        return pending, owned

    def _refuse_foreign(self, foreign: list[str]) -> None:
        if foreign:
            raise ExistsError(
                f"{self._root} has {some_of(foreign)}, which no export from this brain wrote, or someone has changed "
                "since. Nothing was written. Choose another --output, or move what is in the way."
            )

    def _refuse_case_clashes(self) -> None:
        """Refuse paths that differ only in case, if the disk ignores case. The staging folder is the probe."""
        if os.path.exists(self._full(self._receipt.staging.upper())):
            spellings = Counter(map(fold, self._contents))
            if twins := [path for path in self._contents if spellings[fold(path)] > 1]:
                raise RefusedError(f"{some_of(twins)} differ only in case, which that disk ignores. Rename one.")

    def _replace(self, pending: list[str], stale: list[str], progress: Progress) -> None:
        """Stage every file, then move them all into place, so that a full disk leaves the old export whole."""
        staging = self._full(self._receipt.staging)
        shutil.rmtree(staging, ignore_errors=True)  # of an export that was killed
        if not (pending or stale):
            return
        os.mkdir(staging)
        try:
            self._refuse_case_clashes()
            staged = [os.path.join(staging, str(number)) for number in range(len(pending))]
            for done, (path, file) in enumerate(zip(pending, staged, strict=True), 1):
                _stage(self._contents[path], file)
                progress(done, len(pending))
            if staged:
                files.flush_all(staged)
            # Copying may have taken minutes, and an editor may be open on this folder.
            ours = {None, *self._receipt.marks}
            twins = {fold(path) for path in stale}
            looked_at = [*stale, *(path for path in pending if fold(path) not in twins)]
            self._refuse_foreign([path for path in looked_at if self._read_mark(path) not in ours])
            self._remove(stale)
            for folder in {folder_of(path) for path in pending}:
                os.makedirs(self._full(folder), exist_ok=True)
            for path, file in zip(pending, staged, strict=True):
                files.replace(file, self._full(path))
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        for folder in {"", *(folder for path in pending for folder in folders_above(path))}:
            files.flush_folder(self._full(folder))

    def _remove(self, stale: list[str]) -> None:
        for path in stale:
            files.remove(self._full(path))
        for folder in sorted({folder for path in stale for folder in folders_above(path)}, reverse=True):
            with suppress(OSError):  # something is still in it
                os.rmdir(self._full(folder))


def _hash_content(content: Data | Copy) -> str:
    return content_hash(content.data) if isinstance(content, Data) else walk.hash_file(content.file)


def _stage(content: Data | Copy, file: str) -> None:
    if isinstance(content, Copy):
        shutil.copyfile(content.file, file)
        modified: float | None = os.path.getmtime(content.file)
    else:
        files.write_new(file, content.data, mode=0o600 if content.private else 0o666, flush=False)
        modified = content.modified
    if modified is not None:  # a note with no date of its own is dated by this
        os.utime(file, (modified, modified))
