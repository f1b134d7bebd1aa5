"""Find the file that a link names, from cached folder listings, so that a server need not walk the Bundle each time."""

from __future__ import annotations

import os
import time
from threading import Lock

from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import folder_of, join

from . import attachments, layout
from .file_links import FileLink, FileResolver
from .folder import Bundle, is_link

_CACHE_SECONDS = 5.0  # how long a new, nearer file of the same name in another folder may go unnoticed
_MAX_BUNDLES = 64


class _Folder(NamedTuple):
    stamp: int
    files: list[str]
    folders: list[str]


class FileFinder:
    """Keeps each folder's listing, and lists a folder again only when it has changed."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._lock = Lock()
        self._folders: dict[str, _Folder] = {}
        self._files = FileResolver(())
        self._sealed: list[str] = []
        self._sealed_stamps: list[int] = []
        self._checked_at = float("-inf")

    def find(self, source: str, target: FileLink) -> str | None:
        """Return the path of the file that a link in the note `source` means, or None."""
        with self._lock:
            path = self._files.meant(source, target.text, relative=target.is_relative)
            is_recent = time.monotonic() - self._checked_at < _CACHE_SECONDS
            if not (path and is_recent and all(map(self._is_current, ("", folder_of(source), folder_of(path))))):
                self._refresh()
                path = self._files.meant(source, target.text, relative=target.is_relative)
        return path if path and attachments.is_regular(self._bundle, path) else None

    def sealed_files(self) -> list[str]:
        """List the paths of the encrypted attachments."""
        with self._lock:
            folders = [folder for folder in attachments.FOLDERS if self._bundle.stamp(folder)]
            if [self._bundle.stamp(folder) for folder in folders] != self._sealed_stamps:
                self._sealed_stamps = [self._bundle.folder_stamp(folder) for folder in folders]
                self._sealed = attachments.list_sealed(self._bundle)
            return self._sealed

    def _is_current(self, folder: str) -> bool:
        known = self._folders.get(folder)
        return known is None or known.stamp == self._bundle.stamp(folder)

    def _refresh(self) -> None:
        folders = {}
        waiting = [""]
        has_changed = False
        while waiting:
            path = waiting.pop()
            known = self._folders.get(path)
            folder = known if known and self._is_current(path) else self._list(path)
            folders[path] = folder
            has_changed |= known is None or known.files != folder.files
            waiting += folder.folders
        if has_changed or len(folders) != len(self._folders):
            self._files = FileResolver(file for folder in folders.values() for file in folder.files)
        self._folders, self._checked_at = folders, time.monotonic()

    def _list(self, path: str) -> _Folder:
        try:
            folder = _Folder(self._bundle.folder_stamp(path), [], [])
            with os.scandir(self._bundle.full(path)) as entries:
                for entry in entries:
                    child = join(path, entry.name)
                    if entry.is_file(follow_symlinks=False):
                        folder.files.append(child)
                    elif entry.is_dir() and _is_searched(entry, child):
                        folder.folders.append(child)
        except OSError:
            return _Folder(0, [], [])
        return folder


def _is_searched(folder: os.DirEntry[str], path: str) -> bool:
    return not (folder.name[0] == "." or is_link(folder.path) or layout.is_too_deep(path))


_finders: dict[str, FileFinder] = {}
_finders_lock = Lock()


def get_finder(bundle: Bundle) -> FileFinder:
    """Return the finder that all of this process's requests share for a Bundle."""
    with _finders_lock:
        finder = _finders.pop(bundle.root, None) or FileFinder(bundle)
        _finders[bundle.root] = finder  # now last, so that the least recently used is dropped first
        if len(_finders) > _MAX_BUNDLES:
            del _finders[next(iter(_finders))]
        return finder
