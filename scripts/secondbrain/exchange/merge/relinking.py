"""Repair a link that one device wrote while another device renamed or moved its target."""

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
from secondbrain.storage.okf.relink import rewrite_links
from secondbrain.storage.okf.resolve import Name, names_of
from secondbrain.storage.okf.retarget import Retargeting, with_link_aliases

from .sides import MergedFile, Sides
from .versions import Version


class BundleLookups(NamedTuple):
    """Lookups in the Bundle as it is before the merge, for the files that take no part in it."""

    names_ending: Callable[[str], Iterable[Name]]
    is_private: Callable[[str], bool]
    exists: Callable[[str], bool]


def follow_moves(
    results: list[MergedFile], mine: Sequence[Version], theirs: Sequence[Version], lookups: BundleLookups
) -> list[MergedFile]:
    """Return the results with their links repaired. Only a link that one side lacks is changed."""
    if not any(
        _is_renamed(version, result) for result in results for version in (result.sides.mine, result.sides.theirs)
    ):
        return results
    relinker = _Relinker(results, mine, theirs, lookups)
    parked = {result.sides.mine.file: result for result in results if result.is_parked and result.sides.mine}
    repaired = []
    for result in results:
        if not result.is_parked:
            local = result.sides.mine
            repaired += relinker.repair(result, parked.get(local.file) if local else None)
    return [relinker.add_aliases(result) for result in repaired]


def _is_renamed(version: Version | None, result: MergedFile) -> bool:
    if version is None or result.is_parked or (version is result.source and version.path == result.path):
        return False
    return _list_names(version.path, version.note) != _list_names(result.path, result.note)


def _list_names(path: str, note: Document | None) -> list[Name]:
    """Return the names by which a link can reach this file. Trashed and parked files have none."""
    if layout.is_trashed(path) or layout.conflict_of(path):
        return []
    return names_of(path, note.title, note.aliases, note.link_aliases) if note else names_of(path, name_of(path), ())


def _group_by_last_part(names: Iterable[Name]) -> dict[str, list[Name]]:
    found: dict[str, list[Name]] = {}
    for name in names:
        found.setdefault(name_of(name.key), []).append(name)
    return found


class _Side(NamedTuple):
    """The moves as one side sees them."""

    retargeting: Retargeting
    moved: dict[str, str]  # the old and new path of each of its files that survives, moved or not
    paths: set[str]


class _Relinker:
    """Resolves each new link as its writer saw the Bundle, and points it to where that note is after the merge."""

    def __init__(
        self, results: list[MergedFile], mine: Sequence[Version], theirs: Sequence[Version], lookups: BundleLookups
    ) -> None:
        self._lookups = lookups
        self._results = {result.path: result for result in results if _list_names(result.path, result.note)}
        self._my_paths = {version.path for version in mine}
        self._changed_names = {
            name_of(name.key)
            for result in results
            for version in (result.sides.mine, result.sides.theirs)
            if version and _is_renamed(version, result)
            for name in (*_list_names(version.path, version.note), *_list_names(result.path, result.note))
        }
        after = _group_by_last_part(
            name for path, result in self._results.items() for name in _list_names(path, result.note)
        )
        self._names_after = partial(self._find_names_ending, after)
        self._mine = self._build_side(mine, lambda sides: sides.mine)
        self._theirs = self._build_side(theirs, lambda sides: sides.theirs)

    def _build_side(self, versions: Sequence[Version], pick: Callable[[Sides], Version | None]) -> _Side:
        before = _group_by_last_part(name for version in versions for name in _list_names(version.path, version.note))
        places = {version.path: path for path, result in self._results.items() if (version := pick(result.sides))}
        retargeting = Retargeting(
            partial(self._find_names_ending, before),
            self._names_after,
            {old: new for old, new in places.items() if old != new},
            lambda path: path in self._results and self._results[path].private,
            exists=lambda path: path in self._results or self._lookups.exists(path),
        )
        return _Side(retargeting, places, {version.path for version in versions})

    def _find_names_ending(self, in_merge: dict[str, list[Name]], last: str) -> list[Name]:
        others = (name for name in self._lookups.names_ending(last) if name.path not in self._my_paths)
        return [*in_merge.get(last, ()), *others]

    def repair(self, result: MergedFile, parked: MergedFile | None) -> list[MergedFile]:
        """Repair the links of a note and its parked version. A conflict caused only by a renamed link goes away."""
        results = [result, parked] if parked else [result]
        if not (note := result.note) or layout.is_trashed(result.path):
            return results
        with suppress(BrainError):  # a note that cannot be edited keeps its links, and must not stop the sync
            retarget = self._make_retargeter(result)
            base, mine, theirs = (version and version.note for version in result.sides)
            if parked and mine and theirs:
                winner, lost = merge.merge(
                    base and rewrite_links(base, retarget),
                    rewrite_links(mine, retarget),
                    rewrite_links(theirs, retarget),
                )
                if lost is None:
                    return [result.with_note(Document(note.path, winner.data, note.modified))]
            return [each.with_note(rewrite_links(each.note, retarget)) if each.note else each for each in results]
        return results

    def _make_retargeter(self, result: MergedFile) -> Callable[[NoteLink], str | None]:
        """Return a function that gives a link in this note its new target, or None to leave it."""
        _, mine, theirs = result.sides
        in_mine = _collect_link_spellings(mine)
        in_theirs = _collect_link_spellings(theirs)

        def retarget(link: NoteLink) -> str | None:
            spelling = link.form, link.target
            if link.id:  # an id finds its note anywhere
                return None
            if (spelling in in_mine) == (spelling in in_theirs):  # not a link that only one side wrote
                return None
            side, version = (self._mine, mine) if spelling in in_mine else (self._theirs, theirs)
            return self._find_new_target(link, side, version.path, result) if version else None

        return retarget

    def _find_new_target(self, link: NoteLink, side: _Side, old_path: str, result: MergedFile) -> str | None:
        """Return the new target of a link that `side` wrote in a note at `old_path`, or None to leave it."""
        meant = side.retargeting.meant(link, old_path)
        if old_path == result.path and not (meant and name_of(meant.key) in self._changed_names):
            return None
        if meant and meant.path not in side.moved:
            is_deleted = meant.path in side.paths
            if is_deleted or (self._lookups.is_private(meant.path) and not result.private):
                return None
        return side.retargeting.target(link, old_path, result.path, is_public=not result.private)

    def add_aliases(self, result: MergedFile) -> MergedFile:
        """Let a private note answer to the old name that a public link still gives it."""
        sides = self._mine, self._theirs
        aliases = {alias for side in sides for alias in side.retargeting.link_aliases.get(result.path, ())}
        if aliases and (note := result.note):
            with suppress(BrainError):
                return result.with_note(with_link_aliases(note, sorted(aliases)))
        return result


def _collect_link_spellings(version: Version | None) -> set[tuple[str, str]]:
    return {(link.form, link.target) for link in version.note.links} if version and version.note else set()
