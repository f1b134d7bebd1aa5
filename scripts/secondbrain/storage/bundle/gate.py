"""Decide which files may leave the device. Sync, snapshots and exports all ask here."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import BinaryIO

from secondbrain.core import limits
from secondbrain.core.config import Config
from secondbrain.core.credentials.detection import credentials_in
from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.core.paths import RESERVED_STEMS, name_of, without_suffix
from secondbrain.storage.okf import envelope
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.privacy import is_in_private_folder, looks_private

from . import attachments, layout, secret_files, text_files
from .export_policy import HEAD_BYTES, is_exposed, is_key, is_local, may_be_note
from .file_links import is_drawing
from .folder import Bundle
from .gate_state import ALLOWED, FormerlyPrivate, MarkFile, hash_content, mark_of
from .hold_reasons import Hold, Reason, count_private, describe
from .inventory import Inventory, is_current_note, may_be_used
from .private_folder import PrivateFolder
from .private_text import PrivateText
from .trash_origin import TrashOrigin
from .usage import Usage

__all__ = ["Gate", "Hold", "Reason", "explain"]

# Files in which programs list notes. A private note's name in any other file was made public by the user.
_LISTS_NOTES = r"(?i)(?:^|/)\.(?!trash/)[^/]*/|^logseq/|\.(?:canvas|base|excalidraw)$"
_PROGRAM_FILES = (
    r"(?i)(?:^|/)(?:\.git(?:ignore|attributes)|\.projects/.*|\.obsidian/.*/(?:main\.js|manifest\.json|[^/]*\.css))$"
)


class Gate:
    """Decides which files may leave, for one state of the Bundle. It reads only what it needs, and takes no lock."""

    def __init__(self, bundle: Bundle, config: Config, inventory: Inventory | None = None) -> None:
        self.bundle = bundle
        self.allowed = MarkFile(config, ALLOWED)
        self.trash = TrashOrigin(bundle, config)
        self._private_folder = PrivateFolder(bundle, config)
        self._inventory = inventory or Inventory(bundle, is_held=self._private_folder.is_held)
        self._formerly_private = FormerlyPrivate(bundle, config)

    @cached_property
    def usage(self) -> Usage:
        return Usage(self._inventory, self._formerly_private)

    @cached_property
    def _private_text(self) -> PrivateText:
        return PrivateText(self._inventory, self._formerly_private)

    def check(self, path: str, content: bytes | BinaryIO | None = None, *, private: bool = False) -> Hold | None:
        """Return why a file must stay, or None if it may leave. Without `content` it is read, which may raise OSError.

        `private` says that the user has asked for private notes and their files to go in the clear.
        """
        return next((hold for hold in self.holds(path, content, private=private) if not self.is_allowed(hold)), None)

    def private_files(self) -> set[str]:
        """Return the unencrypted private files, other than notes, that the user has not allowed to leave."""
        paths = set()
        for path in self.usage.private:
            with suppress(OSError):
                if attachments.is_regular(self.bundle, path) and self.check(path):
                    paths.add(path)
        return paths

    def is_allowed(self, hold: Hold) -> bool:
        """Check whether the user has overridden this hold with the `allow` command."""
        return bool(hold.marks) and hold.marks <= self.allowed.marks

    def holds(self, path: str, content: bytes | BinaryIO | None = None, *, private: bool = False) -> list[Hold]:
        """List every reason to keep a file on this device, even those that the user has overridden."""
        if is_local(path):
            return [Hold(path, Reason.LOCAL)]
        if content is None:
            with open(self.bundle.full(path), "rb") as file:
                return self.holds(path, file, private=private)
        stream = io.BytesIO(content) if isinstance(content, bytes) else content
        head = _read(stream, HEAD_BYTES)
        if envelope.has_marker(head) and envelope.parse(_read(stream, -1)):
            return []
        if secret_files.is_database(head):
            return [Hold(path, Reason.DATABASE)]
        if is_key(head) or self.bundle.full(path) == self.bundle.keys.path:
            return [Hold(path, Reason.KEY_FILE)]
        is_text = may_be_note(path) or text_files.is_text(head)
        is_private_note = may_be_note(path) and self._is_private_note(path, stream)
        if is_private_note and not private:
            return [Hold(path, Reason.PRIVATE_NOTE)]
        if self._has_our_key(stream if is_text else io.BytesIO(head)):
            return [Hold(path, Reason.OUR_KEY)]
        if is_private_note:  # a private note may hold credentials
            return []
        holds = [] if private else self._check_usage(path, stream) + self._check_origin(path, stream)
        if secret_files.is_key_file(path, head):
            holds.append(Hold(path, Reason.KEY_FILE, self._make_marks(path, [hash_content(stream)])))
        elif is_text:
            holds += self._check_credentials(path, stream)
        if is_text and not private:
            holds += self._check_private_text(path, stream)
        return holds

    def _make_marks(self, path: str, findings: Iterable[str]) -> frozenset[str]:
        return frozenset(mark_of(self.bundle.root, path, finding) for finding in findings)

    def _is_private_note(self, path: str, stream: BinaryIO) -> bool:
        data = _read(stream, limits.NOTE_BYTES + 1)
        if is_exposed(path, data):
            if is_in_private_folder(path):  # Obsidian drops a note's folder when it moves the note to the trash
                self._formerly_private.remember_content(path)
                self._private_folder.remember([(path, data)])
            return True
        is_truncated = len(data) > limits.NOTE_BYTES
        return is_truncated and any(looks_private(text.encode()) for text in text_files.read_pieces(stream))

    def _check_origin(self, path: str, stream: BinaryIO) -> list[Hold]:
        if not may_be_note(path):
            return []
        permits = self._private_folder.find_permits(path, _read(stream, limits.NOTE_BYTES + 1))
        return [Hold(path, Reason.MOVED_OUT, permits)] if permits else []

    def _has_our_key(self, stream: BinaryIO) -> bool:
        keys = self.bundle.keys
        return keys.exist and any(keys.are_in(text.encode()) for text in text_files.read_pieces(stream))

    def _check_usage(self, path: str, stream: BinaryIO) -> list[Hold]:
        if is_in_private_folder(path):
            return [Hold(path, Reason.PRIVATE_FILE)]
        if is_drawing(path) and path in self.usage.private_drawings:
            return [Hold(path, Reason.UNUSED, self._make_marks(path, [hash_content(stream)]))]
        if not may_be_used(path):
            return []
        if self.usage.is_private(path):
            return [Hold(path, Reason.PRIVATE_FILE, self._make_marks(path, [hash_content(stream)]))]
        if self.usage.is_unclaimed(path):
            return [Hold(path, Reason.UNUSED, self._make_marks(path, [hash_content(stream)]))]
        return []

    def _check_credentials(self, path: str, stream: BinaryIO) -> list[Hold]:
        is_settings = secret_files.is_settings(path)
        pieces = text_files.read_pieces(stream)
        found = {credential for text in pieces for credential in credentials_in(text, is_settings=is_settings)}
        if not found:
            return []
        marks = self._make_marks(path, ("".join(credential.value.split()) for credential in found))
        return [Hold(path, Reason.CREDENTIAL, marks, " and ".join(sorted({credential.kind for credential in found})))]

    def _check_private_text(self, path: str, stream: BinaryIO) -> list[Hold]:
        is_listing = _is_listing(path, stream)
        if (is_current_note(path) and not is_listing) or re.search(_PROGRAM_FILES, path):
            return []
        if layout.is_trashed(path) and self._formerly_private.includes_content(path):
            return [Hold(path, Reason.PRIVATE_COPY, self._make_marks(path, [hash_content(stream)]))]
        if self._private_text.is_empty:
            return []
        found: set[str] = set()
        for text in text_files.read_pieces(stream):
            found |= self._private_text.find_sentences(text)
            if is_listing or re.search(_LISTS_NOTES, path):
                found |= self._private_text.find_names(text)
        return [Hold(path, Reason.PRIVATE_COPY, self._make_marks(path, found))] if found else []


def explain(holds: Iterable[Hold], gate: Gate) -> list[str]:
    """Return warnings that say what stayed on this device, why, and what to do."""
    holds = list(holds)
    return [*count_private(holds, has_key=gate.bundle.keys.exist), *describe(holds, "stayed on this device")]


def _read(stream: BinaryIO, size: int) -> bytes:
    stream.seek(0)
    return stream.read(size)


def _is_listing(path: str, stream: BinaryIO) -> bool:
    if not layout.is_note_file(path) or without_suffix(name_of(path)).lower() not in RESERVED_STEMS:
        return False
    try:
        listing = Document(path, _read(stream, limits.NOTE_BYTES + 1), 0)
    except (InvalidError, LimitError):
        return False
    return listing.is_listing and listing.data != layout.ROOT_LISTING
