"""Combine a write with what an editor saved while it was under way. Nothing here writes."""

from __future__ import annotations

import posixpath

from secondbrain.core.errors import BrainError
from secondbrain.core.hashing import content_hash
from secondbrain.core.paths import NOTE_SUFFIXES
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.okf import envelope
from secondbrain.storage.okf.document import Document, Stored

from .plan import Change


def make_parked_path(path: str, digest: str) -> str:
    """Name a parked version of the file at `path`. An attachment keeps its suffix, so that it still opens."""
    stem, suffix = posixpath.splitext(path)
    if suffix.lower() in NOTE_SUFFIXES:
        return layout.conflict_path(path, digest)
    return layout.conflict_path(f"{stem}.md", digest).removesuffix(".md") + suffix


def is_plain_note(path: str, data: bytes | None) -> bool:
    """Tell whether `data` is a note that is not encrypted."""
    return data is not None and layout.is_note_file(path) and not envelope.parse(data)


def find_added_lines(change: Change, saved: bytes | None) -> bytes | None:
    """Return what `saved` adds to the end of the old note, if that is all it does and the new note can take it."""
    old, new = change.old or b"", change.new or b""
    if saved and saved.startswith(old) and old.endswith(b"\n") and new.endswith(b"\n") and _can_merge(change):
        return saved[len(old) :]
    return None


def merge_save(change: Change, saved: bytes | None) -> bytes | None:
    """Return the note with both the change and the editor's save, or None if they clash."""
    if saved is None or not change.old or change.new is None:  # an empty note may have been read during a save
        return None
    if (lines := find_added_lines(change, saved)) is not None:
        return change.new + lines
    if is_cut_short(change, saved) or not _can_merge(change) or envelope.parse(saved):
        return None
    from secondbrain.storage.okf.merge import merge

    try:
        result = merge(*(Document(change.path, data, 0) for data in (change.old, saved, change.new)))
    except BrainError:
        return None
    return None if result.parked else result.winner.data


def is_cut_short(change: Change, saved: bytes | None) -> bool:
    """Tell whether the file looks half saved. An editor first empties or moves a file, and then writes it."""
    return change.old is not None and saved != change.old and change.old.startswith(saved or b"")


def _can_merge(change: Change) -> bool:
    """Tell whether an editor's save may be merged. Text typed into a private note must not become public with it."""
    if not (is_plain_note(change.path, change.old) and is_plain_note(change.path, change.new)):
        return False
    return not change.private or _is_private(change.path, change.new or b"")


def _is_private(path: str, data: bytes) -> bool:
    try:
        return Document(path, data, 0).is_private
    except BrainError:
        return False


def protect_save(bundle: Bundle, change: Change, plain: Stored, modified: float) -> Stored:
    """Return the file in which to park an editor's save.

    A private note's is marked so, and encrypted if there is a key.
    """
    saved = plain.data
    if not (is_plain_note(change.path, saved) and (change.private or _is_private(change.path, saved))):
        return plain
    if envelope.parse(change.old or b""):  # someone has typed in an envelope, which is private as it stands
        return plain
    from secondbrain.storage.bundle.sealed import seal_in_new_envelope
    from secondbrain.storage.okf.merge import mark_as_private

    try:
        plain = plain._replace(data=mark_as_private(Document(plain.path, saved, modified)).data)
        if bundle.keys.exist:
            inner = make_parked_path(change.path, content_hash(saved))
            return seal_in_new_envelope(bundle.keys, envelope.Contents(inner, plain.data, modified))
    except BrainError:  # it is past a limit, or the key cannot be used; to lose the save would be worse
        pass
    return plain
