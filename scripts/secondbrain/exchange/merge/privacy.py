"""Keep private notes private through a merge.

A pull can make a note private, but never public. Only the user, on this device, takes a private mark off.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from secondbrain.core.errors import RefusedError
from secondbrain.core.paths import fold
from secondbrain.storage.okf import edit, merge
from secondbrain.storage.okf.document import Document

from .sides import MergedFile, Sides
from .versions import Version, find_successors, hash_private_copy, is_related


class PrivacyNotices(NamedTuple):
    """The last public versions of files that turned private elsewhere. `sync/commit_messages.py` has the kinds."""

    withdrawn: Sequence[Version] = ()
    private: Sequence[Version] = ()
    read_former: Callable[[], Sequence[Version]] = tuple  # all that were ever withdrawn


class PrivacyGuard:
    """Keeps notes private during one merge. Call `prepare`, `flag`, `flag_by_path` and `mark`, in that order.

    `copies` is `SyncState.copies`. `was_private` says whether an earlier pull removed a private note from a path.
    """

    def __init__(self, notices: PrivacyNotices, copies: Collection[str], was_private: Callable[[str], bool]) -> None:
        self._notices = notices
        self._copies = copies
        self._was_private = was_private
        self._private: set[str] = set()  # my files that must end up private
        self._private_paths: set[str] = set()  # the folded paths of my private notes
        self._unedited: set[str] = set()  # my files that hold nothing which the remote has not had
        self.new_copies: set[str] = set()
        self.turned_private: list[str] = []
        self.kept_private: list[str] = []
        self.vacated: list[str] = []  # the paths of my private notes that the remote has removed

    def prepare(self, pairs: list[Sides]) -> list[Sides]:
        """Record which files must end up private, and return the versions to merge.

        In those, a file that the remote has withdrawn no longer looks deleted.
        """
        missing = [sides.base or sides.mine for sides in pairs if sides.mine and not sides.theirs]
        withdrawn = find_successors(filter(None, missing), self._notices.withdrawn)
        private = find_successors(filter(None, missing), self._notices.private)
        former = self._find_former_bases(pairs)
        prepared = []
        for base, mine, theirs in pairs:
            if mine:
                base_file = (base or mine).file
                is_copy = bool(mine.note and mine.private and hash_private_copy(mine.note) in self._copies)
                if is_copy or mine.is_like(base):
                    self._unedited.add(mine.file)
                is_private_note = mine.private and mine.note is not None
                if is_private_note:
                    self._private_paths.add(fold(mine.path))
                if is_private_note or base_file in withdrawn or base_file in private:
                    self._private.add(mine.file)
                base = base or former.get(mine.file)
                if base and base_file in withdrawn:
                    theirs = withdrawn[base_file]
                if is_copy and (base or theirs) and not (theirs and theirs.is_like(base)):
                    base = mine  # our private mark is not an edit, so it neither merges nor beats a deletion
                if is_private_note and not theirs and mine.is_like(base):
                    self.vacated.append(mine.path)
            prepared.append(Sides(base, mine, theirs))
        return prepared

    def _find_former_bases(self, pairs: list[Sides]) -> dict[str, Version]:
        """Find the merge base of each withdrawn note that has come back: its last public version.

        The result is keyed by the local file.
        """
        added_on_both = {mine.file: (mine, theirs) for base, mine, theirs in pairs if mine and theirs and not base}
        mine = [one for one, other in added_on_both.values() if one.private and not one.is_like(other)]
        found = find_successors(mine, self._notices.read_former()) if mine else {}
        return {file: base for file, base in found.items() if is_related(base, added_on_both[file][1])}

    def flag(self, result: MergedFile) -> MergedFile:
        """Flag the result as private if its note is private, here or on another device."""
        mine = result.sides.mine
        return result._replace(private=True) if mine and mine.file in self._private else result

    def flag_by_path(self, result: MergedFile) -> MergedFile:
        """Flag a note that arrives at a private note's path, as later writes there are meant to be private."""
        mine = result.sides.mine
        arrives = not (mine and mine.path == result.path)
        if arrives and (fold(result.path) in self._private_paths or self._was_private(result.path)):
            return result._replace(private=True)
        return result

    def mark(self, result: MergedFile) -> MergedFile:
        """Write a private mark into a flagged note that has none, and record what happened to it."""
        _, mine, theirs = result.sides
        if not result.private:
            return result
        note = result.note
        is_protected = note.is_private if note else bool(result.source and result.source.sealed)
        if is_protected:
            return result
        if mine and not mine.private and mine.file in self._private:
            self.turned_private.append(result.path)
        elif note and theirs:
            self.kept_private.append(result.path)
        if note is None:
            return result
        note = add_private_mark(note, mine and mine.note)
        if mine is None or mine.file in self._unedited:
            self.new_copies.add(hash_private_copy(note))
        return result.with_note(note)


def add_private_mark(note: Document, model: Document | None) -> Document:
    """Mark a note private in the way that `model` is, or else by tag, so that the user knows how to unmark it."""
    if not (model and model.is_private and "sb_private" in model.fields):
        with suppress(RefusedError):
            field = "tag" if "tag" in note.fields else "tags"
            note = edit.with_fields(note, {field: [*note.own_tags, "private"]})
    return merge.mark_as_private(note)
