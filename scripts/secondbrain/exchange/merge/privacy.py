"""A pull can make a note private, and never makes one public. Only the user, on this device, takes a mark off."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from secondbrain.core.errors import RefusedError
from secondbrain.core.paths import fold
from secondbrain.exchange.sync.sync_state import mark_of_copy
from secondbrain.storage.okf import edit, merge
from secondbrain.storage.okf.document import Document

from .sides import Result, Sides
from .versions import Version, is_related, successors


class Notices(NamedTuple):
    """The last public versions of the files that turned private elsewhere. See `log.py` for the two kinds."""

    withdrawn: Sequence[Version] = ()
    private: Sequence[Version] = ()
    read_former: Callable[[], Sequence[Version]] = tuple  # all that were ever withdrawn


class Privacy:
    """Applies the rule to one merge. `was_private` says whether an earlier pull removed a private note from a path."""

    def __init__(self, notices: Notices, copies: Collection[str], was_private: Callable[[str], bool]) -> None:
        self._notices = notices
        self._copies = copies
        self._was_private = was_private
        self._private: set[str] = set()  # my files that must end up private
        self._places: set[str] = set()  # the folded paths of my private notes
        self._unedited: set[str] = set()  # my files that hold nothing which the remote has not had
        self.new_copies: set[str] = set()
        self.turned_private: list[str] = []
        self.kept_private: list[str] = []
        self.vacated: list[str] = []  # the paths of my private notes that the remote has removed

    def prepare(self, pairs: list[Sides]) -> list[Sides]:
        """Return the versions to merge, in which a withdrawn file is no longer a deleted one."""
        missing = [sides.base or sides.mine for sides in pairs if sides.mine and not sides.theirs]
        withdrawn = successors(filter(None, missing), self._notices.withdrawn)
        private = successors(filter(None, missing), self._notices.private)
        former = self._find_former_bases(pairs)
        prepared = []
        for base, mine, theirs in pairs:
            if mine:
                known_as = (base or mine).file
                is_copy = bool(mine.note and mine.private and mark_of_copy(mine.note) in self._copies)
                if is_copy or mine.is_like(base):
                    self._unedited.add(mine.file)
                if mine.private and mine.note:
                    self._places.add(fold(mine.path))
                if (mine.private and mine.note) or known_as in withdrawn or known_as in private:
                    self._private.add(mine.file)
                base = base or former.get(mine.file)
                if base and known_as in withdrawn:
                    theirs = withdrawn[known_as]
                if is_copy and (base or theirs) and not (theirs and theirs.is_like(base)):
                    base = mine  # its only change is our mark, which is no edit to merge or to keep it alive
                if mine.private and mine.note and not theirs and mine.is_like(base):
                    self.vacated.append(mine.path)
            prepared.append(Sides(base, mine, theirs))
        return prepared

    def _find_former_bases(self, pairs: list[Sides]) -> dict[str, Version]:
        """When a withdrawn note comes back, both versions descend from the last public one. Find it, by my file."""
        twins = {mine.file: (mine, theirs) for base, mine, theirs in pairs if mine and theirs and not base}
        mine = [one for one, other in twins.values() if one.private and not one.is_like(other)]
        found = successors(mine, self._notices.read_former()) if mine else {}
        return {file: base for file, base in found.items() if is_related(base, twins[file][1])}

    def flag(self, result: Result) -> Result:
        """Flag what becomes of a note that is private, here or on another device."""
        mine = result.sides.mine
        return result._replace(private=True) if mine and mine.file in self._private else result

    def flag_place(self, result: Result) -> Result:
        """Flag a note that arrives where a private one was. Whoever writes there still means the private one."""
        mine = result.sides.mine
        arrives = not (mine and mine.path == result.path)
        if arrives and (fold(result.path) in self._places or self._was_private(result.path)):
            return result._replace(private=True)
        return result

    def mark(self, result: Result) -> Result:
        """Give a flagged note its mark."""
        _, mine, theirs = result.sides
        note = result.note if result.private else None
        if not result.private or (note.is_private if note else result.source and result.source.sealed):
            return result
        if mine and not mine.private and mine.file in self._private:
            self.turned_private.append(result.path)
        elif note and theirs:
            self.kept_private.append(result.path)
        if note is None:
            return result
        note = _with_mark(note, mine and mine.note)
        if mine is None or mine.file in self._unedited:
            self.new_copies.add(mark_of_copy(note))
        return result.with_note(note)


def _with_mark(note: Document, model: Document | None) -> Document:
    """Use the mark that the user gave `model`, or else the usual tag, so that they can take it off as they expect."""
    if not (model and model.is_private and "sb_private" in model.fields):
        with suppress(RefusedError):
            note = edit.with_fields(note, {"tag" if "tag" in note.fields else "tags": [*note.own_tags, "private"]})
    return merge.as_private(note)
