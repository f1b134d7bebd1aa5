"""Merge two sets of files that come from one. Nothing here knows of git, and nothing writes."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from secondbrain.core.errors import RefusedError
from secondbrain.core.hashing import content_hash
from secondbrain.core.paths import fold, folder_of, join, name_of
from secondbrain.storage.bundle import layout
from secondbrain.storage.commits.outside_edits import parked_path
from secondbrain.storage.commits.plan import Change, dated, states_its_time
from secondbrain.storage.okf import edit, merge
from secondbrain.storage.okf.document import Document

from .privacy import Privacy
from .private_files import PrivateFiles
from .relinking import Neighbours, follow_moves
from .sides import Result, Sides
from .versions import Version, successors, twins


class Outcome(NamedTuple):
    changes: list[Change]  # that turn my files into the result
    merged: int
    conflicts: list[str]  # the parked files; a private one is an empty text


class Device(NamedTuple):
    """What a sync knows of this device, beyond the files that differ."""

    is_held: Callable[[str], bool]  # whether my file may not leave
    neighbours: Neighbours
    privacy: Privacy
    private_files: PrivateFiles


def merge_trees(
    base: Sequence[Version],
    mine: Sequence[Version],
    theirs: Sequence[Version],
    is_taken: Callable[[str], bool],
    device: Device | None = None,
) -> Outcome:
    """The three need hold only the files that differ. `is_taken` says whether one of my other files has a path.

    With a `device`, links follow the notes that moved, and no private note turns public.
    """
    pairs = _matched(base, mine, theirs)
    paths = [{version.path for version in side} for side in (mine, theirs)]
    if device:
        privacy = device.privacy
        pairs = device.private_files.separate(privacy.prepare(pairs))
        results = [privacy.flag(result) for sides in pairs for result in _merged(sides, device.is_held)]
        results = [device.private_files.rename(result) for result in results]
        results = [privacy.flag_place(result) for result in _placed(results, paths, is_taken)]
        results = [privacy.mark(result) for result in follow_moves(results, mine, theirs, device.neighbours)]
    else:
        results = [result for sides in pairs for result in _merged(sides, lambda file: False)]
        results = list(_placed(results, paths, is_taken))
    parked = [result for result in results if result.is_parked]
    conflicts = ["" if result.private else result.path for result in parked if not layout.is_trashed(result.path)]
    return Outcome(_changes(mine, results), sum(map(_both_changed, pairs)) - len(parked), conflicts)


def _changes(mine: Sequence[Version], results: list[Result]) -> list[Change]:
    changes, staying = [], set()
    for result in results:
        own = result.sides.mine
        if own and result.source is own and result.path == own.path:
            staying.add(own.file)
        else:
            file, data = _stored(result)
            changes.append(Change(file, None, data, result.private, own.file if own and not result.is_parked else None))
    return changes + [Change(one.file, one.load(), None, one.private) for one in mine if one.file not in staying]


def _stored(result: Result) -> tuple[str, bytes]:
    source, note = result.source, result.note
    if source and (note is None or (source.sealed and result.path == source.path)):
        return source.file if result.path == source.path else result.path, source.load()
    assert note
    if states_its_time(note) or not note.modified:
        return result.path, note.data
    return result.path, dated(note.data, note.modified)


def _matched(base: Sequence[Version], mine: Sequence[Version], theirs: Sequence[Version]) -> list[Sides]:
    mine_of, theirs_of = successors(base, mine), successors(base, theirs)
    pairs = [Sides(old, mine_of.get(old.file), theirs_of.get(old.file)) for old in base]
    my_new, their_new = _others(mine, mine_of), _others(theirs, theirs_of)
    twin_of = twins(my_new, their_new)
    pairs += [Sides(None, version, twin_of.get(version.file)) for version in my_new]
    return pairs + [Sides(None, None, version) for version in _others(their_new, twin_of)]


def _others(versions: Sequence[Version], pairs: dict[str, Version]) -> list[Version]:
    paired = {version.file for version in pairs.values()}
    return [version for version in versions if version.file not in paired]


def _both_changed(sides: Sides) -> bool:
    base, mine, theirs = sides
    return bool(mine and theirs and not (mine.is_like(base) or theirs.is_like(base) or mine.is_like(theirs)))


def _as_it_is(sides: Sides, version: Version) -> Result:
    return Result(sides, version.path, version, private=version.private)


def _merged(sides: Sides, is_held: Callable[[str], bool]) -> list[Result]:
    base, mine, theirs = sides
    if not (mine and theirs):  # an edit beats a deletion
        return [_as_it_is(sides, left) for left in (mine, theirs) if left and not left.is_like(base)]
    if mine.is_like(theirs):  # they may still differ in how they are encrypted
        newer = [version for version in (theirs, mine) if not base or version[:2] != base[:2]] or [mine]
        best = max(newer, key=lambda version: (version.sealed, version.digest))
        return [_as_it_is(sides, mine if best[:2] == mine[:2] else best)]
    if not _both_changed(sides):
        return [_as_it_is(sides, theirs if mine.is_like(base) else mine)]
    if mine.note and theirs.note:
        return _merged_notes(sides, mine.note, theirs.note)
    return _merged_files(sides, mine, theirs, is_held)


def _merged_notes(sides: Sides, one: Document, other: Document) -> list[Result]:
    base = sides.base and sides.base.note
    earlier, later = merge.in_order(one, other)
    if base is None and one.path == other.path == "index.md" and layout.ROOT_LISTING in (one.data, other.data):
        base = one if one.data == layout.ROOT_LISTING else other
    winner, parked = merge.merge(base, one, other)
    path = later.path
    if not (layout.is_trashed(one.path) and layout.is_trashed(other.path)):
        path = _merged_path(*(layout.path_before_trash(note.path) for note in (base or earlier, earlier, later)))
        if layout.is_trashed(one.path) or layout.is_trashed(other.path):
            winner, parked = _undeleted(winner), parked and _undeleted(parked)

    def place(merged: Document, at: str) -> Result:
        note = Document(at, merged.data, _time_of(merged, one, other))
        if one.is_private or other.is_private:  # one may only have moved, to a name that is meant to be private
            note = merge.as_private(note)
        return Result(sides, at, None, note, note.is_private, is_parked=at != path)

    if parked:
        return [place(winner, path), place(parked, layout.conflict_path(path, parked.hash))]
    return [place(winner, path)]


def _time_of(merged: Document, *sides: Document) -> float:
    """A note keeps its date if the merge left one side's text as it was."""
    return min((note.modified for note in sides if note.data == merged.data and note.modified), default=time.time())


def _merged_path(base: str, earlier: str, later: str) -> str:
    """One side may move a note to another folder while the other renames it."""
    folder, name = (part(earlier) if part(later) == part(base) else part(later) for part in (folder_of, name_of))
    return join(folder, name)


def _undeleted(note: Document) -> Document:
    try:
        return edit.with_fields(note, {"sb_deleted": None})
    except RefusedError:
        return note


def _merged_files(sides: Sides, mine: Version, theirs: Version, is_held: Callable[[str], bool]) -> list[Result]:
    """Attachments, and notes that this device cannot read. If both have other bytes than before, both are kept."""
    base = sides.base
    loser, winner = sorted((mine, theirs), key=lambda version: (version.sealed, version.digest, version.path))
    if base and not (winner.sealed or base.sealed) and base.digest in (mine.digest, theirs.digest):
        paths = (layout.path_before_trash(version.path) for version in (base, loser, winner))
        return [_as_it_is(sides, loser if winner.digest == base.digest else winner)._replace(path=_merged_path(*paths))]
    if name_of(winner.file) in (".gitignore", ".gitattributes"):
        old, first, second = (version.load().splitlines() if version else [] for version in (base, loser, winner))
        rules = [line for line in first if line in second or line not in old]
        rules += [line for line in second if line not in first and line not in old]
        data = b"".join(line + b"\n" for line in rules)
        return [_as_it_is(sides, Version(winner.file, content_hash(data), lambda: data))]
    if loser is mine and not (winner.sealed or mine.note) and is_held(mine.file):
        loser, winner = theirs, mine  # it keeps its name, which is part of why it is held, and its program goes on
    if loser.note:
        kept = merge.as_private(loser.note) if winner.private else loser.note
        parked = Result(sides, parked_path(loser.path, kept.hash), None, kept, kept.is_private, is_parked=True)
    else:
        parked = Result(sides, parked_path(loser.file, loser.digest), loser, None, loser.private, is_parked=True)
    return [_as_it_is(sides, winner), parked]


def _placed(results: list[Result], paths: list[set[str]], is_taken: Callable[[str], bool]) -> Iterator[Result]:
    """Give each result a path of its own. Names that differ only in case clash, unless one side has them both.

    A private note keeps its path, or what is next written there would be public.
    """

    def claim(result: Result) -> tuple[bool, bool, str, str]:
        base = result.sides.base
        digest = result.edited.hash if result.edited else result.source.digest if result.source else ""
        return not result.private, not (base and base.path == result.path), result.path, digest

    holders: dict[str, list[str]] = {}
    displaced = []
    for result in sorted(results, key=claim):
        held = holders.setdefault(fold(result.path), [])
        clashes = any(path == result.path or not any({path, result.path} <= side for side in paths) for path in held)
        if clashes or (result.path not in paths[0] and is_taken(result.path)):
            displaced.append(result)
        else:
            held.append(result.path)
            yield result
    for result in displaced:
        path = next(path for path in other_paths(result.path) if fold(path) not in holders and not is_taken(path))
        holders[fold(path)] = [path]
        yield result._replace(path=path)


def other_paths(path: str) -> Iterator[str]:
    stem, suffix = posixpath.splitext(path)
    for copy in count(2):
        if winner := layout.conflict_of(path):
            yield layout.conflict_path(f"{winner}.md", content_hash(f"{path}{copy}".encode()))
        elif layout.is_trashed(path):
            yield layout.trash_path(layout.path_before_trash(path), copy)
        else:
            yield f"{stem} ({copy}){suffix}"
