"""The files that setting up would change. All is decided here first, so a dry run is the same plan, not carried out."""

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
    path: str  # with links followed, so that a dotfile stays a link
    old: bytes | None
    new: bytes | None
    mode: int  # if it is created
    backed_up: bool
    part_of: str  # what a person is told has changed: the file, or the skill that holds it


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


def _missing_folders(path: str) -> Iterator[str]:
    """The folders above `path` that do not exist, the deepest first."""
    while not os.path.exists(path := os.path.dirname(path)) and path != os.path.dirname(path):
        yield path


def _put(path: str, data: bytes | None, mode: int) -> None:
    if data is None:
        return files.remove(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    temporary, exists = f"{path}.{os.urandom(4).hex()}.tmp", os.path.exists(path)
    try:
        files.write_new(temporary, data, mode=0o600 if exists else mode)
        if exists:
            files.copy_access(path, temporary)
        return files.replace(temporary, path)
    finally:
        files.remove(temporary)


class InstallPlan:
    """`made` names each file, folder and empty object that we added, as only those are ours to take away."""

    def __init__(self, config: Config) -> None:
        self.home, self._config = config.home, config
        self._record = os.path.join(config.home, "installed.json")
        self._recorded = _read(self._record)
        try:
            self.made = {name for name in json.loads(self._recorded or b"")["made"] if isinstance(name, str)}
        except (ValueError, LookupError, TypeError):  # without it, uninstalling leaves a few empty things behind
            self.made = set()
        self._changes: dict[str, FileEdit] = {}

    @property
    def changes(self) -> list[FileEdit]:
        return [change for change in self._changes.values() if change.old != change.new]

    def read(self, path: str) -> bytes | None:
        """A file as it will be."""
        path = os.path.realpath(path)
        return self._changes[path].new if path in self._changes else _read(path)

    def write(
        self, path: str, data: bytes | None, mode: int = 0o666, backed_up: bool = True, part_of: str = ""
    ) -> None:
        """None removes the file."""
        if data == self.read(path):
            return
        real = os.path.realpath(path)
        old = self._changes[real].old if real in self._changes else _read(real)
        missing = list(_missing_folders(real))
        for place in [os.path.dirname((missing or [real])[-1])] + [real] * (old is not None):
            if not os.access(place, os.W_OK):
                raise RefusedError(f"{place} is read-only. Make it writable, and try again.")
        if old is None:
            self.made.update([real, *missing])
        self._changes[real] = FileEdit(real, old, data, mode, backed_up, part_of or path)

    @contextmanager
    def whole(self) -> Iterator[None]:
        """Forget what was planned inside, if it ends in an error."""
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
            with Lock(f"{self._record}.lock", wait=30):
                self._check(self._record, self._recorded)
                copies = backups.back_up(self.home, {one.path: one.old for one in changes if one.backed_up and one.old})
                self._save_record()  # first, so that what a killed run leaves is known to be ours
                self._write_all(changes)
                self._tidy([change.path for change in changes if change.new is None])
                if copies:
                    backups.prune(next(iter(copies.values())))
                return {change.part_of: copies[change.path] for change in changes if change.path in copies}
        except OSError as error:
            raise storage_error(error, f"write {error.filename2 or error.filename or 'the settings'}") from error

    @staticmethod
    def _check(path: str, expected: bytes | None) -> None:
        if _read(path) != expected:
            raise ChangedError(f"Another program changed {path} meanwhile, so nothing was changed. Try again.")

    def _write_all(self, changes: list[FileEdit]) -> None:
        done: list[FileEdit] = []
        try:
            for change in changes:
                self._check(change.path, change.old)
                _put(change.path, change.new, change.mode)
                done.append(change)
        except BaseException:
            for change in reversed(done):
                with suppress(OSError):
                    _put(change.path, change.old, change.mode)
            with suppress(OSError):
                self._tidy([change.path for change in done if change.old is None])
                _put(self._record, self._recorded, 0o600)
            raise

    def _tidy(self, removed: list[str]) -> None:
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
        _put(self._record, json.dumps({"made": sorted(self.made)}, indent=1).encode() if self.made else None, 0o600)
