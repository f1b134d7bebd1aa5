"""Merge two sets of files that come from one. Nothing here knows of git, and nothing writes."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ..bundle import layout
from ..digest import content_hash
from ..errors import RefusedError
from ..names import NOTE_SUFFIXES, fold, folder_of, join, name_of
from ..okf import edit, merge
from ..okf.document import Document
from ..store.plan import Change
from .versions import Version, successors, twins


class Outcome(NamedTuple):
    changes: list[Change]  # that turn my files into the result
    merged: int
    conflicts: list[str]  # the parked files; a private one is an empty text


class _Result(NamedTuple):
    """A file of the merged tree: `source` as it is stored, or else `data`."""

    path: str
    source: Version | None
    data: bytes = b""
    private: bool = False
    is_parked: bool = False


class _Note(NamedTuple):
    base: Version | None
    mine: Version | None
    theirs: Version | None


def merge_trees(
    base: Sequence[Version], mine: Sequence[Version], theirs: Sequence[Version], is_taken: Callable[[str], bool]
) -> Outcome:
    """The three need hold only the files that differ. `is_taken` says whether one of my other files has a path."""
    notes = _matched(base, mine, theirs)
    results = [(note, result) for note in notes for result in _merged(note)]
    sides = [{version.path for version in side} for side in (mine, theirs)]
    made = {version.file: Change(version.file, None, None, version.private) for version in mine}
    changes, conflicts = [], []
    for note, result in _placed(results, sides, is_taken):
        if result.source and result.source is note.mine and result.path == note.mine.path:
            del made[note.mine.file]
            continue
        origin = note.mine.file if note.mine and not result.is_parked else None
        changes.append(Change(*_stored(result), result.private, origin))
        if result.is_parked and not layout.is_trashed(result.path):
            conflicts.append("" if result.private else result.path)
    changes += [made[version.file]._replace(old=version.load()) for version in mine if version.file in made]
    both_changed = sum(1 for note in notes if _both_changed(note))
    return Outcome(changes, both_changed - sum(result.is_parked for _, result in results), conflicts)


def _stored(result: _Result) -> tuple[str, None, bytes]:
    source = result.source
    if source is None:
        return result.path, None, result.data
    if result.path == source.path:
        return source.file, None, source.load()
    return result.path, None, source.note.data if source.note else source.load()


def _matched(base: Sequence[Version], mine: Sequence[Version], theirs: Sequence[Version]) -> list[_Note]:
    mine_of, theirs_of = successors(base, mine), successors(base, theirs)
    notes = [_Note(old, mine_of.get(old.file), theirs_of.get(old.file)) for old in base]
    my_new, their_new = _others(mine, mine_of), _others(theirs, theirs_of)
    twin_of = twins(my_new, their_new)
    notes += [_Note(None, version, twin_of.get(version.file)) for version in my_new]
    return notes + [_Note(None, None, version) for version in _others(their_new, twin_of)]


def _others(versions: Sequence[Version], pairs: dict[str, Version]) -> list[Version]:
    paired = {version.file for version in pairs.values()}
    return [version for version in versions if version.file not in paired]


def _both_changed(note: _Note) -> bool:
    base, mine, theirs = note
    return bool(mine and theirs and not (mine.is_like(base) or theirs.is_like(base) or mine.is_like(theirs)))


def _as_it_is(version: Version) -> _Result:
    return _Result(version.path, version, private=version.private)


def _merged(note: _Note) -> list[_Result]:
    base, mine, theirs = note
    if not (mine and theirs):  # an edit beats a deletion
        return [_as_it_is(left) for left in (mine, theirs) if left and not left.is_like(base)]
    if mine.is_like(theirs):  # they may still differ in how they are encrypted
        newer = [version for version in (theirs, mine) if not base or version[:2] != base[:2]] or [mine]
        best = max(newer, key=lambda version: (version.sealed, version.digest))
        return [_as_it_is(mine if best[:2] == mine[:2] else best)]
    if not _both_changed(note):
        return [_as_it_is(theirs if mine.is_like(base) else mine)]
    if mine.note and theirs.note:
        return _merged_notes(base and base.note, mine.note, theirs.note)
    return _merged_files(base, mine, theirs)


def _merged_notes(base: Document | None, one: Document, other: Document) -> list[_Result]:
    earlier, later = merge.in_order(one, other)
    if base is None and one.path == other.path == "index.md" and layout.ROOT_LISTING in (one.data, other.data):
        base = one if one.data == layout.ROOT_LISTING else other
    winner, parked = merge.merge(base, one, other)
    if one.is_private or other.is_private:  # one may only have moved, to a name that is meant to be private
        winner = merge.as_private(winner)
    path = later.path
    if not (layout.is_trashed(one.path) and layout.is_trashed(other.path)):
        path = _merged_path(*(layout.path_before_trash(note.path) for note in (base or earlier, earlier, later)))
        if layout.is_trashed(one.path) or layout.is_trashed(other.path):
            winner, parked = _undeleted(winner), parked and _undeleted(parked)
    results = [_Result(path, None, winner.data, winner.is_private)]
    if parked:
        results.append(_Result(layout.conflict_path(path, parked.hash), None, parked.data, parked.is_private, True))
    return results


def _merged_path(base: str, earlier: str, later: str) -> str:
    """One side may move a note to another folder while the other renames it."""
    folder, name = (part(earlier) if part(later) == part(base) else part(later) for part in (folder_of, name_of))
    return join(folder, name)


def _undeleted(note: Document) -> Document:
    try:
        return edit.with_fields(note, {"sb_deleted": None})
    except RefusedError:
        return note


def _merged_files(base: Version | None, one: Version, other: Version) -> list[_Result]:
    """Attachments, and notes that this device cannot read. Neither version can be merged, so both are kept."""
    loser, winner = sorted((one, other), key=lambda version: (version.sealed, version.digest))
    if name_of(winner.file) in (".gitignore", ".gitattributes"):
        old, first, second = (version.load().splitlines() if version else [] for version in (base, loser, winner))
        rules = [line for line in first if line in second or line not in old]
        rules += [line for line in second if line not in first and line not in old]
        return [_Result(winner.path, None, b"".join(line + b"\n" for line in rules))]
    if loser.note:
        kept = merge.as_private(loser.note) if winner.private else loser.note
        parked = _Result(_parked_path(loser.path, kept.hash), None, kept.data, kept.is_private, True)
    else:
        parked = _Result(_parked_path(loser.file, loser.digest), None, loser.load(), loser.private, True)
    return [_as_it_is(winner), parked]


def _parked_path(path: str, digest: str) -> str:
    """An attachment keeps its suffix, so that it still opens."""
    stem, suffix = posixpath.splitext(path)
    if suffix.lower() in NOTE_SUFFIXES:
        return layout.conflict_path(path, digest)
    return layout.conflict_path(f"{stem}.md", digest).removesuffix(".md") + suffix


def _placed(
    results: list[tuple[_Note, _Result]], sides: list[set[str]], is_taken: Callable[[str], bool]
) -> Iterator[tuple[_Note, _Result]]:
    """Give each result a path of its own. Names that differ only in case clash, unless one side has them both."""

    def claim(pair: tuple[_Note, _Result]) -> tuple[bool, bool, str, str]:
        note, result = pair
        digest = result.source.digest if result.source else content_hash(result.data)
        return result.private, not (note.base and note.base.path == result.path), result.path, digest

    holders: dict[str, list[str]] = {}
    displaced = []
    for note, result in sorted(results, key=claim):
        held = holders.setdefault(fold(result.path), [])
        clashes = any(path == result.path or not any({path, result.path} <= side for side in sides) for path in held)
        if clashes or (result.path not in sides[0] and is_taken(result.path)):
            displaced.append((note, result))
        else:
            held.append(result.path)
            yield note, result
    for note, result in displaced:
        path = next(path for path in other_paths(result.path) if fold(path) not in holders and not is_taken(path))
        holders[fold(path)] = [path]
        yield note, result._replace(path=path)


def other_paths(path: str) -> Iterator[str]:
    stem, suffix = posixpath.splitext(path)
    for copy in count(2):
        if winner := layout.conflict_of(path):
            yield layout.conflict_path(f"{winner}.md", content_hash(f"{path}{copy}".encode()))
        elif layout.is_trashed(path):
            yield layout.trash_path(layout.path_before_trash(path), copy)
        else:
            yield f"{stem} ({copy}){suffix}"
