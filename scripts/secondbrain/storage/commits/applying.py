"""Put a commit's staged files in place without losing what an editor saves meanwhile.

Editors ignore our lock, and no system call replaces a file only if it is unchanged. So a note is never overwritten or
unlinked. It is moved into the state folder and read again there, where no new save can reach it. What it has gained
is then merged or parked.
"""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from itertools import count

from secondbrain.core import files
from secondbrain.core.hashing import content_hash
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import fold, folder_of
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.okf.document import Stored

from . import outside_edits, renames
from .plan import Change
from .state import STAGED, State

_LOOKS = 4
_SAVE_SECONDS = 0.01  # for a save that has begun to end
_CLOSE_SECONDS = 1.0  # for programs to close the files that were moved


class _Displaced(NamedTuple):
    file: str  # in the state folder
    change: Change  # its `old` is what the file held when last seen


class Applier:
    """Applies `changes`, or their reverse. Call `apply`, flush the folders, then call `settle`."""

    def __init__(self, bundle: Bundle, state: State, changes: list[Change]) -> None:
        self._bundle = bundle
        self._state = state
        self._changes = changes
        self._numbers = {change.path: number for number, change in enumerate(changes)}
        self._moves = {change.origin: change for change in changes if change.origin}
        self._displaced: list[_Displaced] = []
        self._unflushed: list[str] = []
        self._folders: set[str] = set()
        self.warnings: list[str] = []

    def staged(self, change: Change) -> str:
        """Where the new bytes wait. After an exchange, the file that they replaced is there."""
        return self._state.staged(self._numbers[change.path])

    def apply(self, changes: list[Change], *, merge: bool = False, park: bool = True) -> None:
        """Apply each change. A file that someone has edited is merged with, or else kept and our version parked."""
        created = {fold(change.path): change for change in changes if change.old is None}
        for change in changes:
            found = self._bundle.bytes_at(change.path)
            if found == change.new or (found != change.old and not park):
                continue
            if change.new is not None:
                self._write(change, found, merge=merge)
                continue
            twin = created.get(fold(change.path))
            if twin and found != change.old and found == twin.new:  # the old name answers for the new, in its case
                continue
            if found == change.old or (merge and self._successor(change)):
                self._move_aside(change, 0)
            else:
                self._warn_kept(change)

    def _write(self, planned: Change, found: bytes | None, *, merge: bool) -> None:
        if found == b"":  # an editor may have emptied it in order to save it
            self._wait_for_save(planned.path)
            found = self._bundle.bytes_at(planned.path)
        change = planned if found == planned.old else self._merge_saves(planned, found) if merge else None
        if change and self._put(change):
            return
        target = outside_edits.parked_path(planned.path, content_hash(planned.new or b""))
        with suppress(FileExistsError):  # an earlier try at recovery has parked it
            self._create(self.staged(planned), target)
        self._warn_parked(planned, "The edit was kept; the write is", target)

    def _merge_saves(self, planned: Change, found: bytes | None) -> Change | None:
        """Stage the merge of our change and the file as it is now. Returns None if they clash."""
        change = None
        for _ in range(_LOOKS):
            if outside_edits.is_cut_short(planned, found):
                self._wait_for_save(planned.path)
            elif (data := outside_edits.merged(planned, found)) is None:
                break
            else:
                change = planned._replace(old=found, new=data)
                # It is flushed once it is in place: an editor could save again while we waited for the disk.
                with open(self.staged(planned), "r+b") as file:
                    file.write(data)
                    file.truncate()
            found = self._bundle.bytes_at(planned.path)
            if change and found == change.old:
                break
        if change:
            self._unflushed.append(self._bundle.full(planned.path))
        return change

    def _wait_for_save(self, path: str) -> None:
        time.sleep(_SAVE_SECONDS)
        with suppress(FileNotFoundError):
            self._stays_open(self._bundle.full(path), time.monotonic() + _CLOSE_SECONDS)

    def _put(self, change: Change) -> bool:
        """Give the staged file its name. Returns False if an editor has just made or removed a file there."""
        staged = self.staged(change)
        if change.old is None:
            return self._try_create(staged, change.path)
        try:
            if renames.exchange(staged, self._bundle.full(change.path)):
                self._displaced.append(_Displaced(staged, change))
                return True
        except FileNotFoundError:
            return False
        # With no exchange the name is free for an instant, and an editor may take it.
        for turn in range(_LOOKS):
            if not self._move_aside(change, turn) and not turn:
                return False
            if self._try_create(staged, change.path):
                return True
        return False

    def _move_aside(self, change: Change, turn: int) -> bool:
        """Move the file into the state folder. Returns False if it is gone."""
        aside = self._state.staged(f"{self._numbers[change.path]}-{turn}")
        try:
            files.replace(self._bundle.full(change.path), aside)
        except FileNotFoundError:
            return False
        self._displaced.append(_Displaced(aside, change))
        return True

    def _create(self, source: str, path: str) -> None:
        if (folder := folder_of(path)) not in self._folders:
            os.makedirs(self._bundle.full(folder), exist_ok=True)
            self._folders.add(folder)
        renames.rename_new(source, self._bundle.full(path))

    def _try_create(self, source: str, path: str) -> bool:
        try:
            self._create(source, path)
        except FileExistsError:
            return False
        return True

    def settle(self) -> None:
        """Read each displaced file again, keep what it has gained, and remove it. Safe to repeat after an error."""
        for path in self._unflushed:
            with suppress(FileNotFoundError):
                files.flush_file(path)
        deadline = time.monotonic() + _CLOSE_SECONDS
        while self._displaced:
            file, change = self._displaced[-1]
            if not self._restore_if_missing(file, change):
                is_open = self._stays_open(file, deadline)
                saved = _contents(file)
                if is_open or not (saved == change.old or self._pass_on_lines(change, saved)):
                    self._keep(file, change, saved, is_open=is_open)
                files.remove(file)
            self._displaced.pop()

    def salvage(self) -> None:
        """After a crash, keep each file in the state folder that holds text which neither journal nor Bundle has."""
        for name in sorted(self._state.leftovers()):
            match = re.fullmatch(rf"{STAGED}(\d+)(-\d+)?\.tmp", name)
            if not match or int(match[1]) >= len(self._changes):
                continue
            file, change = os.path.join(self._state.folder, name), self._changes[int(match[1])]
            if self._restore_if_missing(file, change):
                continue
            saved = _contents(file)
            known = (change.old, change.new, self._bundle.bytes_at(change.path))
            if not any(data is not None and data.startswith(saved) for data in known):  # staging may have been cut
                self._keep(file, change, saved, is_open=False)

    def _restore_if_missing(self, file: str, change: Change) -> bool:
        """Put back a file that was moved aside for a new version which never came."""
        if change.new is None or file == self.staged(change) or os.path.lexists(self._bundle.full(change.path)):
            return False
        return self._rescue(file, change.path)

    def _stays_open(self, file: str, deadline: float) -> bool:
        """Wait while a program has the file open, as its save is still to come. Returns whether it still has."""
        if not renames.is_open_for_writing(file) or not self._is_local_disk():
            return False
        while renames.is_open_for_writing(file):
            if time.monotonic() > deadline:
                return True
            time.sleep(0.001)
        return False

    def _is_local_disk(self) -> bool:
        """Network file systems, on which every file may seem open, cannot exchange two."""
        probes = [self._state.staged(f"probe-{side}") for side in "ab"]
        for probe in probes:
            files.remove(probe)
            files.write_new(probe, flush=False)
        return renames.exchange(*probes)

    def _successor(self, change: Change) -> Change | None:
        """The change that writes this file's next version. A deleted file has none, as an edit beats a deletion."""
        if change.new is not None:
            return change
        move = self._moves.get(change.path)
        if not move or layout.is_trashed(move.path) or not outside_edits.is_plain_note(change.path, change.old):
            return None
        return move

    def _pass_on_lines(self, change: Change, saved: bytes) -> bool:
        """If the editor only added lines, add them to the new version too. Returns whether they are there."""
        if (successor := self._successor(change)) is None:
            return False
        edit = successor._replace(old=change.old, private=change.private or successor.private)
        lines = outside_edits.added_lines(edit, saved)
        if lines is None or not (self._bundle.bytes_at(successor.path) or b"").startswith(successor.new or b""):
            return False
        try:
            files.append(self._bundle.full(successor.path), lines)
        except FileNotFoundError:
            return False
        time.sleep(_SAVE_SECONDS)  # an editor that read the note just before would now save it without them
        return lines in (self._bundle.bytes_at(successor.path) or b"")

    def _keep(self, file: str, change: Change, saved: bytes, *, is_open: bool) -> None:
        """Bring an editor's version back into the Bundle: in its place if it was being removed, or else parked.

        The file itself is moved where that will do, so that a program which has it open goes on writing to it.
        """
        successor = self._successor(change)
        if change.new is None and (is_open or not successor) and self._rescue(file, change.path):
            self._warn_kept(change)
            return
        beside = (successor or change).path
        target, data = outside_edits.parked_path(beside, content_hash(saved)), saved
        if not is_open:
            target, data = outside_edits.protected(self._bundle, change, Stored(target, saved), os.stat(file).st_mtime)
        source = file
        if data != saved:
            files.remove(source := self._state.staged("parked"))
            files.write_new(source, data)
            files.copy_access(file, source)
        for copy in count(1):
            if self._rescue(source, target) or (not is_open and self._bundle.bytes_at(target) == data):
                break
            target = outside_edits.parked_path(beside, content_hash(b"%d" % copy + data))
        what = "A program still has it open, and now writes" if is_open else "The write was kept; the edit is"
        self._warn_parked(change, what, target)

    def _rescue(self, file: str, path: str) -> bool:
        if not self._try_create(file, path):
            return False
        files.flush_folder(self._bundle.full(folder_of(path)))
        return True

    def _warn_kept(self, change: Change) -> None:
        name = "A private note" if change.private else change.path
        self.warnings.append(f"{name} was edited while it was being removed, so it was kept.")

    def _warn_parked(self, change: Change, what: str, target: str) -> None:
        name, place = ("A private note", "beside it") if change.private else (change.path, f"in {target}")
        self.warnings.append(f"{name} was edited during a write. {what} {place}.")


def _contents(file: str) -> bytes:
    with files.with_retry(lambda: open(file, "rb")) as opened:
        return opened.read()
