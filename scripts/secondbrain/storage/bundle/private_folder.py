"""Recognise a note that another program has moved out of the private folder, which was its only private mark.

This device keeps a fingerprint of each such note that the indexer or the gate has seen. Like the gate's other records,
fingerprints are hashes, and are stored in the home.
"""

from __future__ import annotations

import heapq
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from zlib import crc32

from secondbrain.core.config import Config
from secondbrain.core.decoding import decode
from secondbrain.core.errors import BusyError
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import name_of
from secondbrain.storage.okf import envelope
from secondbrain.storage.okf.privacy import is_in_private_folder

from . import layout
from .export_policy import is_exposed
from .folder import Bundle
from .gate_state import ALLOWED, MarkFile
from .note_traits import hash_trait, read_traits

_SAMPLE_SIZE = 24


class _Fingerprint(NamedTuple):
    """The hashes by which a note is recognised after a move, a rename or an edit."""

    bundle: str
    place: str  # of its path in the private folder; empty once it has been found elsewhere
    permit: str  # the mark that allowing the note records
    name: str
    inode: str
    content: str
    sample: str  # the lowest hashes of its pairs of words, joined by commas

    @property
    def traits(self) -> tuple[str, str, str]:
        return self.name, self.inode, self.content

    def is_repeated_in(self, pairs: set[str]) -> bool:
        """Tell whether a text with these pairs of words has at least half of this note's."""
        sample = self.sample.split(",")
        return 2 * len(pairs.intersection(sample)) >= len(sample)


class PrivateFolder:
    """Tracks the notes that are private only because they are in the private folder."""

    def __init__(self, bundle: Bundle, config: Config) -> None:
        self._bundle = bundle
        self._bundle_mark = self._hash("bundle", "")
        self._file = MarkFile(config, layout.PRIVATE_FOLDER_RECORD)
        self._allowed = MarkFile(config, ALLOWED)

    @cached_property
    def _known(self) -> list[_Fingerprint]:
        rows = (mark.split(":") for mark in self._file.marks if mark.startswith(self._bundle_mark))
        return [_Fingerprint(*row) for row in rows if len(row) == len(_Fingerprint._fields)]

    @cached_property
    def _by_place(self) -> dict[str, _Fingerprint]:
        return {known.place: known for known in self._known}

    @cached_property
    def _by_trait(self) -> dict[str, list[_Fingerprint]]:
        by_trait: dict[str, list[_Fingerprint]] = {}
        for known in self._known:
            for trait in known.traits:
                by_trait.setdefault(trait, []).append(known)
        return by_trait

    @cached_property
    def _taken_places(self) -> set[str]:
        return {self._hash("place", path) for path in self._list_files()}

    def _list_files(self) -> Iterable[str]:
        root = self._bundle.root
        for top in (name for name in os.listdir(root) if is_in_private_folder(f"{name}/")):
            for folder, _, names in os.walk(self._bundle.full(top)):
                inside = os.path.relpath(folder, root).replace(os.sep, "/")
                yield from (f"{inside}/{name}" for name in names)

    def remember(self, notes: Iterable[tuple[str, bytes]]) -> None:
        """Record the paths and bytes of notes in the private folder. A note with a mark of its own needs no record."""
        added, removed = [], []
        for path, data in notes:
            if layout.is_trashed(path) or not is_in_private_folder(path):
                continue
            place, traits = self._hash("place", path), read_traits(self._bundle, path, data)
            if known := self._by_place.get(place):
                if known.traits == traits:
                    continue
                removed.append(known)
            if not (envelope.parse(data) or is_exposed(name_of(path), data)) and (pairs := _hash_pairs(data)):
                added.append(_Fingerprint(self._bundle_mark, place, os.urandom(8).hex(), *traits, _sample(pairs)))
        self._save(added, removed)

    def forget(self, paths: Iterable[str]) -> None:
        """Drop the records of notes that one of our own writes has moved, encrypted or deleted."""
        places = (self._hash("place", path) for path in paths)
        self._save([], [self._by_place[place] for place in places if place in self._by_place])

    def find_permits(self, path: str, data: bytes) -> frozenset[str]:
        """Return the marks that allowing this note would record, or none if it did not come from the private folder.

        A note came from there if it has the name, the inode or the bytes of a missing one, and half of its words.
        """
        if not self._known or layout.is_trashed(path) or is_in_private_folder(path):
            return frozenset()
        traits = read_traits(self._bundle, path, data)
        alike = {known for trait in traits for known in self._by_trait.get(trait, ())}
        candidates = [known for known in alike if known.place not in self._taken_places]
        pairs = _hash_pairs(data) if candidates else set()
        origins = [known for known in candidates if known.is_repeated_in(pairs)]
        permits = frozenset(known.permit for known in origins)
        if not permits <= self._allowed.marks:  # follow the note through further renames and edits
            moved = [known._replace(place="") for known in origins]
            latest = [_Fingerprint(self._bundle_mark, "", permit, *traits, _sample(pairs)) for permit in permits]
            self._save(moved + latest, [known for known in origins if known.place])
        return permits

    def is_held(self, path: str, data: bytes) -> bool:
        """Tell whether this note came from the private folder, and the user has not allowed it to leave."""
        permits = self.find_permits(path, data)
        return bool(permits) and not permits <= self._allowed.marks

    def _hash(self, kind: str, value: str) -> str:
        return hash_trait(self._bundle, kind, value)

    def _save(self, added: list[_Fingerprint], removed: list[_Fingerprint]) -> None:
        with suppress(OSError, BusyError):  # a home that cannot be written, as in a sandbox, must not stop a command
            self._file.add(map(":".join, added))
            self._file.remove(map(":".join, removed))


def _hash_pairs(data: bytes) -> set[str]:
    """Hash each two words that follow each other. The first word is paired with nothing, so one word is enough."""
    words = re.findall(r"\w+", decode(data, errors="replace"))
    return {f"{crc32(f'{one} {other}'.encode()):08x}" for one, other in pairwise(["", *words])}


def _sample(pairs: set[str]) -> str:
    return ",".join(heapq.nsmallest(_SAMPLE_SIZE, pairs))
