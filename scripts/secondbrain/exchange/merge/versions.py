"""One file as one side has it, and which files of two sides are the same note."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import NamedTuple

from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.core.paths import NOTE_SUFFIXES, folder_of, folders_above, join
from secondbrain.core.query import comparable
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.export_policy import is_exposed, may_be_note
from secondbrain.storage.bundle.key_file import Keys
from secondbrain.storage.bundle.sealed import is_altered, opened
from secondbrain.storage.okf import envelope
from secondbrain.storage.okf.document import Document, derived_id

from .moved_notes import count_shared_parts, find_alike, respell_links


class Version(NamedTuple):
    file: str
    digest: str  # of the stored bytes
    load: Callable[[], bytes]  # an attachment is not kept in memory
    note: Document | None = None
    id: str = ""
    sealed: bool = False
    private: bool = False

    @property
    def path(self) -> str:
        return self.note.path if self.note else self.file

    @property
    def content(self) -> bytes | str:
        """Equal for the same text, however it is encrypted."""
        return self.note.data if self.note else self.digest

    def is_like(self, other: Version | None) -> bool:
        if other is None:
            return False
        return self[:2] == other[:2] or (self.path, self.content) == (other.path, other.content)


def version_of(
    keys: Keys, file: str, digest: str, load: Callable[[], bytes], modified: float = 0, copied_ids: Collection[str] = ()
) -> Version:
    """`modified` is 0 if it is not known. `copied_ids` are those that several files have, and so name no one note."""
    if not may_be_note(file):
        return Version(file, digest, load)
    data = load()
    sealed = envelope.parse(data)
    try:
        note = opened(keys, file, data, modified) if file.lower().endswith(NOTE_SUFFIXES) else None
    except (InvalidError, LimitError):
        note = None
    if note and is_altered(note):  # merged as text, its token would replace the note's lines
        note = None
    name = (note.field("sb_id") if note else "") or (sealed.id if sealed else "")
    if name in copied_ids or layout.conflict_of(note.path if note else file):
        name = ""
    private = bool(sealed) or (note.is_private if note else is_exposed(file, data))
    return Version(file, digest, lambda: data, note, name, bool(sealed), private)


Trait = Callable[[Version], Hashable]


def _place(version: Version) -> Hashable:
    return version.file, "" if version.sealed else version.id


def _id(version: Version) -> Hashable:
    return version.id


def _given_id(version: Version) -> Hashable:
    """A note that had none may have been given one, and have moved at the same time."""
    return version.id or (version.note and derived_id(comparable(version.path)))


def _path(version: Version) -> Hashable:
    return version.path


def _content(version: Version) -> Hashable:
    return (version.note.body.strip() and version.note.data) if version.note else version.digest


def _path_before_trash(version: Version) -> Hashable:
    return version.note and layout.path_before_trash(version.path)


def _words_between_links(version: Version) -> Hashable:
    """An editor that renames many notes changes the links in each."""
    text = respell_links(version.note, lambda _: "") if version.note else ""
    return any(map(str.isalnum, text)) and text


def successors(old: Iterable[Version], new: Iterable[Version]) -> dict[str, Version]:
    """What became of each old file, through edits, renames, the trash and encryption."""
    pairing = _Pairing(old, new)
    pairing.by(_place, _id, _given_id, _content, _path, _path_before_trash)
    pairing.by_likeness()
    pairing.by_moved_folders()
    pairing.by(_words_between_links)
    return pairing.pairs


def is_related(one: Version, other: Version) -> bool:
    """Whether two versions are of one note by more than their path."""
    if one.id and other.id:
        return one.id == other.id
    return bool(one.note and other.note and any(find_alike({"": one.note}, {"": other.note})))


def twins(some: Iterable[Version], others: Iterable[Version]) -> dict[str, Version]:
    """Of the files that two sides have each added, those that are one note. Two ids at one path are two notes."""
    pairing = _Pairing(some, others)
    pairing.by(_place, _id, _path)
    return pairing.pairs


class _Pairing:
    def __init__(self, old: Iterable[Version], new: Iterable[Version]) -> None:
        self._old = {version.file: version for version in old}
        self._new = {version.file: version for version in new}
        self.pairs: dict[str, Version] = {}

    def _pair(self, old: Version, new: Version) -> None:
        self.pairs[self._old.pop(old.file).file] = self._new.pop(new.file)

    def by(self, *traits: Trait) -> None:
        for trait in traits:
            if not (self._old and self._new):
                return
            old, new = _unique(self._old.values(), trait), _unique(self._new.values(), trait)
            for value in old.keys() & new.keys():
                if trait is _place or _may_be_one(old[value], new[value]):
                    self._pair(old[value], new[value])

    def by_likeness(self) -> None:
        """A note with no id that was both renamed and edited is known by the lines that it kept."""
        old = {file: version.note for file, version in self._old.items() if version.note and not version.id}
        new = {file: version.note for file, version in self._new.items() if version.note}
        for before, after in find_alike(old, new) if old and new else ():
            if before in self._old and after in self._new:
                self._pair(self._old[before], self._new[after])

    def by_moved_folders(self) -> None:
        """A note that is gone from a folder whose other notes have moved is the new note of that name among them."""
        went_to: dict[str, set[str]] = {}
        for before, version in self.pairs.items():
            if before != version.file and not version.sealed:
                old, new = before, version.file
                for _ in range(count_shared_parts(before, version.file)):
                    old, new = folder_of(old), folder_of(new)
                    went_to.setdefault(old, set()).add(new)
        only_place = {old: places.pop() for old, places in went_to.items() if len(places) == 1}
        for file, version in sorted(self._old.items()):
            folder = next((above for above in folders_above(file) if above in only_place), None)
            moved = folder and self._new.get(join(only_place[folder], file[len(folder) + 1 :]))
            if moved and bool(version.note) == bool(moved.note) and _may_be_one(version, moved):
                self._pair(version, moved)


def _unique(versions: Iterable[Version], trait: Trait) -> dict[Hashable, Version]:
    marked = [(value, version) for version in versions if (value := trait(version))]
    counts = Counter(value for value, _ in marked)
    return {value: version for value, version in marked if counts[value] == 1}


def _may_be_one(one: Version, other: Version) -> bool:
    return one.id == other.id or not (one.id and other.id)
