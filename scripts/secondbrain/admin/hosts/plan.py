"""Plan the installer's changes to files, then make all of them or none. A dry run is a plan that is not carried out."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from secondbrain.core import files
from secondbrain.core.config import Config
from secondbrain.core.errors import ChangedError, RefusedError, storage_error
from secondbrain.core.lock import Lock

from . import backups


class FileEdit(NamedTuple):
    """A planned change to one file. `old` or `new` is None if the file does not exist before or after."""

    path: str  # with links followed, so that a dotfile stays a link
    old: bytes | None
    new: bytes | None
    mode: int  # if it is created
    backed_up: bool
    part_of: str  # the path that the user is shown: the file, or the skill folder that holds it

    @property
    def action(self) -> str:
        if self.old is None:
            return "create"
        return "remove" if self.new is None else "update"


def _read(path: str) -> bytes | None:
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise RefusedError(f"{path} is not a file. Move it away, and try again.")
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise storage_error(error, f"read {path}") from error


def _find_missing_folders(path: str) -> Iterator[str]:
    """Yield the folders above `path` that do not exist, the deepest first."""
    while not os.path.exists(path := os.path.dirname(path)) and path != os.path.dirname(path):
        yield path


def _replace_file(path: str, data: bytes | None, mode: int) -> None:
    """Replace a file atomically, keeping its permissions, or remove it if `data` is None."""
    if data is None:
        return files.remove(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    exists = os.path.exists(path)
    try:
        files.write_new(temporary, data, mode=0o600 if exists else mode)
        if exists:
            files.copy_access(path, temporary)
        return files.replace(temporary, path)
    finally:
        files.remove(temporary)


class InstallPlan:
    """The pending changes to hosts' files.

    `made` names each file, folder and empty JSON object that we added, as uninstalling may remove only those.
    """

    def __init__(self, config: Config) -> None:
        self.home = config.home
        self._config = config
        self._record_path = os.path.join(config.home, "installed.json")
        self._recorded = _read(self._record_path)
        try:
            self.made = {name for name in json.loads(self._recorded or b"")["made"] if isinstance(name, str)}
        except (ValueError, LookupError, TypeError):  # without it, uninstalling leaves a few empty things behind
            self.made = set()
        self._changes: dict[str, FileEdit] = {}

    @property
    def changes(self) -> list[FileEdit]:
        return [change for change in self._changes.values() if change.old != change.new]

    def read(self, path: str) -> bytes | None:
        """Return a file's contents as they will be after the plan, or None if it will not exist."""
        path = os.path.realpath(path)
        return self._changes[path].new if path in self._changes else _read(path)

    def write(
        self, path: str, data: bytes | None, mode: int = 0o666, backed_up: bool = True, part_of: str = ""
    ) -> None:
        """Plan to write a file, or to remove it if `data` is None."""
        if data == self.read(path):
            return
        real = os.path.realpath(path)
        old = self._changes[real].old if real in self._changes else _read(real)
        missing = list(_find_missing_folders(real))
        must_be_writable = [os.path.dirname(missing[-1] if missing else real)]
        if old is not None:
            must_be_writable.append(real)
        for place in must_be_writable:
            if not os.access(place, os.W_OK):
                raise RefusedError(f"{place} is read-only. Make it writable, and try again.")
        if old is None:
            self.made.update([real, *missing])
        self._changes[real] = FileEdit(real, old, data, mode, backed_up, part_of or path)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Drop the changes that were planned inside the block, if it ends in an error."""
        before = dict(self._changes), set(self.made)
        try:
            yield
        except Exception:
            self._changes, self.made = before
            raise

    def carry_out(self) -> dict[str, str]:
        """Make every change or none. Returns where each file was backed up."""
        if not (changes := self.changes):
            return {}
        try:
            self._config.make_home()
            with Lock(f"{self._record_path}.lock", wait=30):
                self._check_unchanged(self._record_path, self._recorded)
                originals = {change.path: change.old for change in changes if change.backed_up and change.old}
                copies = backups.back_up(self.home, originals)
                self._save_record()  # first, so that what a killed run leaves is known to be ours
                self._write_all(changes)
                self._remove_empty_folders([change.path for change in changes if change.new is None])
                if copies:
                    backups.prune(next(iter(copies.values())))
                return {change.part_of: copies[change.path] for change in changes if change.path in copies}
        except OSError as error:
            raise storage_error(error, f"write {error.filename2 or error.filename or 'the settings'}") from error

    @staticmethod
    def _check_unchanged(path: str, expected: bytes | None) -> None:
        if _read(path) != expected:
            raise ChangedError(f"Another program changed {path} meanwhile, so nothing was changed. Try again.")

    def _write_all(self, changes: list[FileEdit]) -> None:
        """Write the changes. If one fails, put back those that were already made."""
        done: list[FileEdit] = []
        try:
            for change in changes:
                self._check_unchanged(change.path, change.old)
                _replace_file(change.path, change.new, change.mode)
                done.append(change)
        except BaseException:
            for change in reversed(done):
                with suppress(OSError):
                    _replace_file(change.path, change.old, change.mode)
            with suppress(OSError):
                self._remove_empty_folders([change.path for change in done if change.old is None])
                _replace_file(self._record_path, self._recorded, 0o600)
            raise

    def _remove_empty_folders(self, removed: list[str]) -> None:
        """Remove the folders that we made and that are now empty, and save the record."""
        for path in removed:
            self.made.discard(path)
            while (path := os.path.dirname(path)) in self.made or os.path.basename(path) == "__pycache__":
                try:
                    os.rmdir(path)
                except OSError:  # it holds something else
                    break
                self.made.discard(path)
        self._save_record()

    def _save_record(self) -> None:
        record = json.dumps({"made": sorted(self.made)}, indent=1).encode() if self.made else None
        _replace_file(self._record_path, record, 0o600)
