"""The Bundle's files, and git's, as versions to compare."""

from __future__ import annotations

import os
import stat
import unicodedata
from collections.abc import Collection
from functools import cache, partial

from secondbrain.core.errors import ChangedError
from secondbrain.core.paths import folder_of, folders_above, name_of
from secondbrain.exchange.merge.versions import Version, version_of
from secondbrain.storage.bundle.export_policy import may_be_note
from secondbrain.storage.bundle.folder import Bundle, is_link

from .repository import Repository, TreeEntry


class NotAFileError(Exception):
    """A symbolic link, a device, or a repository of its own. The message says which."""


class Files:
    def __init__(self, bundle: Bundle, repository: Repository, copied_ids: Collection[str] = ()) -> None:
        self._bundle = bundle
        self._repository = repository
        self._version = partial(version_of, bundle.keys, copied_ids=copied_ids)
        self._is_link = cache(lambda folder: is_link(bundle.full(folder)))

    def in_git(self, path: str, entry: TreeEntry, modified: float | None = None) -> Version:
        return self._version(path, entry.blob, lambda: self._repository.read(entry.blob), modified or 0)

    def on_disk(self, path: str) -> Version | None:
        if path.endswith("/"):
            raise NotAFileError("is a git repository of its own")
        full = self._bundle.full(path)
        if is_link(full) or any(map(self._is_link, folders_above(path))):
            raise NotAFileError("is a symbolic link, or lies behind one")
        try:
            mode = os.lstat(full).st_mode
            if stat.S_ISDIR(mode):
                return None
            if not stat.S_ISREG(mode):
                raise NotAFileError("is not a regular file")
            with open(full, "rb") as file:
                if may_be_note(path):
                    data = file.read()
                    return self._version(path, self.blob_id(data), lambda: data, os.fstat(file.fileno()).st_mtime)
                blob = self._repository.blob_id(os.fstat(file.fileno()).st_size, iter(lambda: file.read(2**20), b""))
        except (FileNotFoundError, NotADirectoryError):
            return None
        return self._version(path, blob, lambda: self._read_again(path, blob))

    def is_spelt_so(self, path: str) -> bool:
        """False if a disk that ignores case has answered with another file."""
        names = os.listdir(self._bundle.full(folder_of(path)))
        return unicodedata.normalize("NFC", name_of(path)) in {unicodedata.normalize("NFC", name) for name in names}

    def is_checkout_of(self, version: Version, blob: str) -> bool:
        """Whether a file is this blob, perhaps with the line ends that git gives it on Windows."""
        return version.digest == blob or self.blob_id(version.load().replace(b"\r\n", b"\n")) == blob

    def blob_id(self, data: bytes) -> str:
        return self._repository.blob_id(len(data), [data])

    def _read_again(self, path: str, blob: str) -> bytes:
        data = self._bundle.bytes_at(path)
        if data is None or self.blob_id(data) != blob:
            raise ChangedError(f"{path} changed while it was being synced. Sync again.")
        return data
