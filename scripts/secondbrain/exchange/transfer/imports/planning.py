"""Decide what becomes of each imported file. Nothing here writes."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from secondbrain.core import clock
from secondbrain.core.errors import ChangedError
from secondbrain.core.hashing import content_hash
from secondbrain.core.paths import fold, numbered
from secondbrain.exchange import walk
from secondbrain.exchange.merge.trees import merge_trees
from secondbrain.exchange.merge.versions import Version
from secondbrain.exchange.transfer.receipt import Receipt
from secondbrain.exchange.transfer.source import ImportItem, ImportSource
from secondbrain.storage.bundle import attachments, layout, sealed, sealed_files
from secondbrain.storage.bundle.file_links import FileLink
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, dated
from secondbrain.storage.index import schema
from secondbrain.storage.okf import envelope, merge
from secondbrain.storage.okf.document import Document

from .earlier_versions import EarlierVersions
from .existing_notes import ExistingNote, ExistingNotes
from .import_state import ImportState, Seen

ADDED, UPDATED, UNCHANGED, SKIPPED, CLASH = "added", "updated", "unchanged", "skipped", "clash"
_BLANK_LISTING = content_hash(layout.ROOT_LISTING)  # it only marks a Bundle that we made
_DELETED = "it was deleted here after an earlier import; import without --merge brings it back"
_IN_TRASH = "it is in the trash here; restore it, and import again"
_UNREADABLE = "Encrypted notes were copied as they are. They stay unreadable until their key is in the key file."
_NO_BASE = "The last common version of {} is not kept, so what was removed there, or changed back, may still be here."


class ImportStep(NamedTuple):
    item: ImportItem
    result: str
    changes: Callable[[], list[Change]] = list  # called only when the step is taken, as it loads the file
    remark: str = ""  # the reason to skip it, or a warning
    conflicts: int = 0
    merged: bool = False  # the source's version is not what is here afterwards


class ImportPlanner:
    """For one state of the index. Without `merging`, whatever differs is a clash."""

    def __init__(
        self,
        store: Coordinator,
        source: ImportSource,
        ledger: ImportState,
        exported: Receipt,
        *,
        merging: bool,
        is_indexed: bool,
    ) -> None:
        self._bundle = store.bundle
        self._here = ExistingNotes(store, source.items, is_indexed=is_indexed)
        self._ledger = ledger
        self._past = EarlierVersions(store.state)
        self._exported = exported  # if the source is our own export
        self._merging = merging
        self._offered = {fold(item.path) for item in source.items}
        self._claimed: set[str] = set()
        self._vacated: set[str] = set()

    def steps(self, items: Sequence[ImportItem]) -> list[ImportStep]:
        """Notes that may move go first, since a successor takes the path of the fact that it replaces."""
        return [self._step(item) for item in sorted(items, key=lambda item: not self._is_elsewhere(item))]

    def _is_elsewhere(self, item: ImportItem) -> bool:
        return bool(self._merging and item.id and (held := self._here.partner(item)) and held.path != item.path)

    def _has_moved(self, item: ImportItem, held: ExistingNote, seen: Seen | None) -> bool:
        """Whether it was the source that gave the note another path."""
        if held.path == item.path:
            return False
        if seen:
            return seen.place != self._ledger.key(item.path)
        return self._merging and self._exported.has(held.path, held.digest)

    def _step(self, item: ImportItem) -> ImportStep:
        seen = self._ledger.seen(item) if self._merging else None
        if not item.is_note:
            return self._file(item, seen)
        if item.digest == _BLANK_LISTING:
            return ImportStep(item, UNCHANGED)
        held = self._here.partner(item)
        is_generated = item.is_index and not (held and held.digest == item.digest)
        if is_generated and self._is_as_exported(item.path, item.digest, None):
            return ImportStep(item, SKIPPED, remark="it is a listing that an export from here wrote")
        if self._merging and not held:
            held, seen = self._moved(item, seen)
        if not held:
            return self._new(item, seen)
        moved_there = self._has_moved(item, held, seen)
        taken = seen.digest if seen and seen.export == self._exported.id else ""  # a later export may have replaced it
        if held.kind == schema.PARKED or (not moved_there and item.digest in (held.digest, taken)):
            return ImportStep(item, UNCHANGED)
        if held.kind == schema.LISTING and (step := self._listing(item, held, seen)):
            return step
        if item.is_index:
            return ImportStep(item, SKIPPED, remark="it is a listing, and the Bundle has a note of that name")
        if not self._merging:
            return ImportStep(item, CLASH)
        if self._is_as_exported(item.path, item.digest, seen):
            return ImportStep(item, UNCHANGED, merged=True)
        return self._merge(item, held, seen, item.path if moved_there else held.path)

    def _is_as_exported(self, path: str, digest: str, seen: Seen | None) -> bool:
        """Whether we exported this version to the source, and have not merged from there since."""
        is_latest = not seen or seen.export != self._exported.id
        return self._merging and is_latest and self._exported.has(path, digest)

    def _moved(self, item: ImportItem, seen: Seen | None) -> tuple[ExistingNote | None, Seen | None]:
        """Follow a note with no id that was renamed, here or in the source, since it was imported."""
        if seen:
            found = (self._unoffered.get(file) for file in self._past.moves(item.path))
            return next((held for held in found if held and not (held.id and item.id)), None), seen
        for held in self._vanished.get(item.digest, [])[-1:]:
            self._vanished[item.digest].pop()
            return held, self._ledger.under(held.path)
        return None, None

    @cached_property
    def _unoffered(self) -> dict[str, ExistingNote]:
        notes = (held for held in self._here.all if held.kind == schema.NOTE)
        return {held.file: held for held in notes if held.path not in self._here.offered}

    @cached_property
    def _vanished(self) -> dict[str, list[ExistingNote]]:
        """The notes that came from a path which the source no longer has, by the hash that they had there."""
        found: dict[str, list[ExistingNote]] = {}
        for held in self._unoffered.values():
            if seen := self._ledger.under(held.path):
                found.setdefault(seen.digest, []).append(held)
        return found

    def _new(self, item: ImportItem, seen: Seen | None) -> ImportStep:
        if self._here.is_trashed(item):
            return ImportStep(item, SKIPPED, remark=_IN_TRASH)
        if seen and seen.digest == item.digest:
            return (
                ImportStep(item, UNCHANGED)
                if layout.conflict_of(item.path)
                else ImportStep(item, SKIPPED, remark=_DELETED)
            )
        if obstacle := self._here.obstacle(item.path):
            return ImportStep(item, SKIPPED, remark=obstacle)
        if not self._is_taken(item.path):
            return ImportStep(item, ADDED, partial(self._creation, item, item.path))
        if not self._merging:
            return ImportStep(item, CLASH)
        if not (item.id and self._here.at(item.path)):
            return ImportStep(item, SKIPPED, remark="another file has its path here; rename one of them")
        path = next(p for p in numbered(item.path) if not self._is_taken(p) and fold(p) not in self._offered)
        self._claimed.add(fold(path))
        remark = "" if item.private else f"Another note is at {item.path}, so the imported one is {path}."
        return ImportStep(item, ADDED, partial(self._creation, item, path), remark)

    def _is_taken(self, path: str) -> bool:
        return fold(path) in self._claimed or (path not in self._vacated and self._here.is_taken(path))

    def _creation(self, item: ImportItem, path: str) -> list[Change]:
        data, keys = _loaded(item), self._bundle.keys
        # The coordinator would encrypt it too, but as of now, and only a note of ours is sure to have its own date.
        if item.private and item.is_note and keys.exist and not _is_ours(Document(path, data, 0)):
            file, token = sealed.in_new_envelope(keys, envelope.Contents(path, data, item.modified or time.time()))
            return [Change(file, None, token, True)]
        if item.private_users and keys.exist:
            encrypted = sealed_files.seal(keys, envelope.Contents(path, data, item.modified or time.time()))
            return [Change(encrypted.file, None, encrypted.stored, True)]
        return [Change(path, None, dated(data, item.modified), item.private)]

    def _replacement(self, item: ImportItem, file: str) -> list[Change]:
        return [Change(file, self._bundle.bytes_at(file), dated(_loaded(item), item.modified), item.private)]

    def _listing(self, item: ImportItem, held: ExistingNote, seen: Seen | None) -> ImportStep | None:
        if held.digest == _BLANK_LISTING:
            return ImportStep(item, ADDED, partial(self._replacement, item, held.file))
        if not item.is_index:
            return None
        if seen and seen.digest == held.digest:
            return ImportStep(item, UPDATED, partial(self._replacement, item, held.file))
        return ImportStep(item, SKIPPED, remark="it is a listing, and the Bundle has its own")

    def _file(self, item: ImportItem, seen: Seen | None) -> ImportStep:
        """An attachment, or an envelope that cannot be opened. Neither can be merged."""
        full = self._bundle.full(item.path)
        if obstacle := self._here.obstacle(item.path):
            return ImportStep(item, SKIPPED, remark=obstacle)
        if not os.path.lexists(full):
            if item.private_users and self._has_encrypted(item):
                return ImportStep(item, UNCHANGED)
            if attachments.is_plain(item.path) and self._bundle.stamp(attachments.sealed_path(item.path)):
                return ImportStep(item, UNCHANGED)
            if seen and seen.digest == item.digest:
                return ImportStep(item, SKIPPED, remark=_DELETED)
            return ImportStep(
                item, ADDED, partial(self._creation, item, item.path), _UNREADABLE if item.private else ""
            )
        digest = walk.regular_hash(full)
        # An ingested file never changes, though each encryption of it differs.
        if item.digest in (digest, seen and seen.digest) or (digest and attachments.is_sealed(item.path)):
            return ImportStep(item, UNCHANGED)
        if self._is_as_exported(item.path, item.digest, seen):
            return ImportStep(item, UNCHANGED, merged=True)
        if (seen and seen.digest == digest) or self._is_as_exported(item.path, digest, seen):
            return ImportStep(item, UPDATED, partial(self._replacement, item, item.path))
        if not self._merging:
            return ImportStep(item, CLASH)
        if item.private:
            return ImportStep(
                item, SKIPPED, remark="it differs from the file here, and no key here opens it to merge them"
            )
        return ImportStep(
            item, SKIPPED, remark="another file has its path here, and only notes can be merged; rename one"
        )

    def _has_encrypted(self, item: ImportItem) -> bool:
        found = self._sealed_files.meant("", FileLink(item.path, False)) if self._bundle.keys.exist else []
        return any(one.contents.path == item.path and content_hash(one.contents.data) == item.digest for one in found)

    @cached_property
    def _sealed_files(self) -> sealed_files.SealedFiles:
        return sealed_files.SealedFiles(self._bundle)

    def _merge(self, item: ImportItem, held: ExistingNote, seen: Seen | None, path: str) -> ImportStep:
        mine, theirs = self._bundle.document(held.file), Document(path, _loaded(item), 0)
        base = self._base(item, mine, theirs, seen)
        if not base and self._is_known(held, theirs):
            return ImportStep(item, UNCHANGED, remark=_NO_BASE.format(item.name) if seen else "", merged=True)
        is_last = base and (not seen or base.hash == seen.digest or seen.export != self._exported.id)
        remark = _NO_BASE.format(item.name) if not is_last and (seen or self._exported.marks) else ""
        outcome = merge_trees(_side(base), _side(mine), _side(theirs), self._is_taken)
        whole = dated(theirs.data, item.modified)
        changes = [change._replace(new=whole) if change.new == whole else change for change in outcome.changes]
        written = [change for change in changes if change.new is not None]
        if [change.new for change in written] in ([], [mine.data]) and path == held.path:
            return ImportStep(item, UNCHANGED, remark=remark, merged=True)
        self._claimed.update(fold(change.path) for change in written)
        if all(change.path != held.path for change in written):
            self._vacated.add(held.path)
        is_whole = any(change.new is whole for change in written)
        remark = "" if outcome.conflicts or (is_whole and base) else remark
        return ImportStep(item, UPDATED, lambda: changes, remark, len(outcome.conflicts), merged=not is_whole)

    def _base(self, item: ImportItem, mine: Document, theirs: Document, seen: Seen | None) -> Document | None:
        """The version that both come from, if it can be found."""
        if self._is_as_exported(mine.path, mine.hash, seen):
            return mine
        at_hand = {note.hash: (note.path, note.data) for note in (mine, theirs)}
        digests = [item.base] * (item.base not in ("", item.digest)) + ([seen.digest, seen.base] if seen else [])
        digests.sort(key=lambda digest: digest != mine.hash)
        exported = list(self._exported_versions(item, mine))
        for digest in digests + exported if seen and seen.export == self._exported.id else exported + digests:
            version = at_hand.get(digest) or self._past.version(digest)
            if version and not _is_older(theirs, base := Document(mine.path, version[1], 0)):
                return base
        return None

    def _exported_versions(self, item: ImportItem, mine: Document) -> Iterator[str]:
        """The hash that the note had when we exported it to the source, if that version is still to be had."""
        paths = sorted({item.path, mine.path}) if self._exported.marks else []
        for digest in (mine.hash, *(digest for path in paths for digest in self._past.digests(path))):
            if any(self._exported.has(path, digest) for path in paths):
                yield digest

    def _is_known(self, held: ExistingNote, theirs: Document) -> bool:
        """Whether this is an earlier version of the note here, or one that is parked beside it already."""
        if (version := self._past.version(theirs.hash)) and (held.id or version[0] == held.path):
            return True
        for one in self._here.parked(held):
            parked = self._bundle.document(one.file)
            winner, loser = merge.merge(None, parked, theirs)
            if loser is None and winner.data == parked.data:
                return True
        return False


def _is_ours(note: Document) -> bool:
    return note.is_ours or bool(attachments.claim_of(note))


def _loaded(item: ImportItem) -> bytes:
    if content_hash(data := item.load()) != item.digest:
        raise ChangedError(f"The source changed while {item.name} was being imported. Import it again.")
    return data


def _side(note: Document | None) -> list[Version]:
    """The sides are known to be one note, so they share an id whatever their files say."""
    if note is None:
        return []
    file, data = note.stored
    return [Version(file, note.hash, lambda: data, note, "one", bool(note.envelope), note.is_private)]


def _is_older(theirs: Document, base: Document) -> bool:
    """An old copy of the source, put in its place, is not an edit of what was imported since."""
    one, other = (note.time("generated") or note.time("timestamp") for note in (theirs, base))
    return bool(one and other and clock.local(one) < clock.local(other))
