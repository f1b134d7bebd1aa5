"""Keep a link meaning its note when one device wrote the link while another renamed or moved that note."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from secondbrain.core.errors import BrainError
from secondbrain.core.paths import name_of
from secondbrain.storage.bundle import layout
from secondbrain.storage.okf import merge
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.links import NoteLink
from secondbrain.storage.okf.relink import relinked
from secondbrain.storage.okf.resolve import Name, names_of
from secondbrain.storage.okf.retarget import Retargeting, with_link_aliases

from .sides import Result, Sides
from .versions import Version


class Neighbours(NamedTuple):
    """Asks about the Bundle as it is before the merge."""

    names_ending: Callable[[str], Iterable[Name]]
    is_private: Callable[[str], bool]
    exists: Callable[[str], bool]


def follow_moves(
    results: list[Result], mine: Sequence[Version], theirs: Sequence[Version], neighbours: Neighbours
) -> list[Result]:
    """Return the results with their links mended. Only a link that one side lacks is touched."""
    if not any(_is_renamed(version, result) for result in results for version in result.sides[1:]):
        return results
    relinker = _Relinker(results, mine, theirs, neighbours)
    parked = {result.sides.mine.file: result for result in results if result.is_parked and result.sides.mine}
    mended = []
    for result in results:
        if not result.is_parked:
            mended += relinker.mend(result, result.sides.mine and parked.get(result.sides.mine.file))
    return [relinker.add_aliases(result) for result in mended]


def _is_renamed(version: Version | None, result: Result) -> bool:
    if version is None or result.is_parked or (version is result.source and version.path == result.path):
        return False
    return _names(version.path, version.note) != _names(result.path, result.note)


def _names(path: str, note: Document | None) -> list[Name]:
    if layout.is_trashed(path) or layout.conflict_of(path):
        return []
    return names_of(path, note.title, note.aliases, note.link_aliases) if note else names_of(path, name_of(path), ())


def _by_last_part(names: Iterable[Name]) -> dict[str, list[Name]]:
    found: dict[str, list[Name]] = {}
    for name in names:
        found.setdefault(name_of(name.key), []).append(name)
    return found


class _Side(NamedTuple):
    """The moves as one side sees them."""

    retargeting: Retargeting
    moved: dict[str, str]  # for each of its files that lives on, moved or not
    paths: set[str]


class _Relinker:
    def __init__(
        self, results: list[Result], mine: Sequence[Version], theirs: Sequence[Version], neighbours: Neighbours
    ) -> None:
        self._neighbours = neighbours
        self._results = {result.path: result for result in results if _names(result.path, result.note)}
        self._my_paths = {version.path for version in mine}
        self._changed_names = {
            name_of(name.key)
            for result in results
            for version in result.sides[1:]
            if version and _is_renamed(version, result)
            for name in (*_names(version.path, version.note), *_names(result.path, result.note))
        }
        after = _by_last_part(name for path, result in self._results.items() for name in _names(path, result.note))
        self._names_after = partial(self._names_ending, after)
        self._mine = self._side(mine, lambda sides: sides.mine)
        self._theirs = self._side(theirs, lambda sides: sides.theirs)

    def _side(self, versions: Sequence[Version], pick: Callable[[Sides], Version | None]) -> _Side:
        before = _by_last_part(name for version in versions for name in _names(version.path, version.note))
        places = {version.path: path for path, result in self._results.items() if (version := pick(result.sides))}
        retargeting = Retargeting(
            partial(self._names_ending, before),
            self._names_after,
            {old: new for old, new in places.items() if old != new},
            lambda path: path in self._results and self._results[path].private,
            exists=lambda path: path in self._results or self._neighbours.exists(path),
        )
        return _Side(retargeting, places, {version.path for version in versions})

    def _names_ending(self, in_merge: dict[str, list[Name]], last: str) -> list[Name]:
        others = (name for name in self._neighbours.names_ending(last) if name.path not in self._my_paths)
        return [*in_merge.get(last, ()), *others]

    def mend(self, result: Result, parked: Result | None) -> list[Result]:
        """Mend a note and its parked version. A conflict that only came from mended links is settled."""
        results = [result, parked] if parked else [result]
        if not (note := result.note) or layout.is_trashed(result.path):
            return results
        with suppress(BrainError):  # a note that cannot be edited keeps its links, and must not stop the sync
            retarget = self._retarget_for(result)
            base, mine, theirs = (version and version.note for version in result.sides)
            if parked and mine and theirs:
                winner, lost = merge.merge(
                    base and relinked(base, retarget), relinked(mine, retarget), relinked(theirs, retarget)
                )
                if lost is None:
                    return [result.with_note(Document(note.path, winner.data, note.modified))]
            return [one.with_note(relinked(one.note, retarget)) if one.note else one for one in results]
        return results

    def _retarget_for(self, result: Result) -> Callable[[NoteLink], str | None]:
        _, mine, theirs = result.sides
        in_mine, in_theirs = (_spellings_in(version) for version in (mine, theirs))

        def retarget(link: NoteLink) -> str | None:
            spelling = link.form, link.target
            if link.id or (spelling in in_mine) == (spelling in in_theirs):  # an id finds its note anywhere
                return None
            side, version = (self._mine, mine) if spelling in in_mine else (self._theirs, theirs)
            return self._target(link, side, version.path, result) if version else None

        return retarget

    def _target(self, link: NoteLink, side: _Side, was_at: str, result: Result) -> str | None:
        meant = side.retargeting.meant(link, was_at)
        if was_at == result.path and not (meant and name_of(meant.key) in self._changed_names):
            return None
        if meant and meant.path not in side.moved:
            is_deleted = meant.path in side.paths
            if is_deleted or (self._neighbours.is_private(meant.path) and not result.private):
                return None
        return side.retargeting.target(link, was_at, result.path, is_public=not result.private)

    def add_aliases(self, result: Result) -> Result:
        """Let a private note answer to the old name that a public link still gives it."""
        sides = self._mine, self._theirs
        aliases = {alias for side in sides for alias in side.retargeting.link_aliases.get(result.path, ())}
        if aliases and (note := result.note):
            with suppress(BrainError):
                return result.with_note(with_link_aliases(note, sorted(aliases)))
        return result


def _spellings_in(version: Version | None) -> set[tuple[str, str]]:
    return {(link.form, link.target) for link in version.note.links} if version and version.note else set()
