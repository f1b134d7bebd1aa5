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

from . import attachments, layout, secret_files
from .export_policy import SMALL, is_exposed, is_key, is_local, may_be_note
from .file_links import is_drawing
from .folder import Bundle
from .gate_state import ALLOWED, FormerlyPrivate, MarkFile, content_mark, mark_of
from .hold_reasons import Hold, Reason, count_private, describe
from .inventory import Inventory, is_current_note, may_be_used
from .private_text import PrivateText
from .trash_origin import TrashOrigin
from .usage import Usage

__all__ = ["Gate", "Hold", "Reason", "explain"]

# Where programs list notes. In a file that the user wrote, a name is public text, as it is in a public note.
_LISTS_NOTES = r"(?i)(?:^|/)\.(?!trash/)[^/]*/|^logseq/|\.(?:canvas|base|excalidraw)$"
_PROGRAM_FILES = (
    r"(?i)(?:^|/)(?:\.git(?:ignore|attributes)|\.projects/.*|\.obsidian/.*/(?:main\.js|manifest\.json|[^/]*\.css))$"
)


class Gate:
    """Answers for one state of the Bundle, which it reads only as far as a question needs. It takes no lock."""

    def __init__(self, bundle: Bundle, config: Config, inventory: Inventory | None = None) -> None:
        self.bundle = bundle
        self.allowed = MarkFile(config, ALLOWED)
        self.trash = TrashOrigin(bundle, config)
        self._inventory = inventory or Inventory(bundle)
        self._former = FormerlyPrivate(bundle, config)

    @cached_property
    def usage(self) -> Usage:
        return Usage(self._inventory, self._former)

    @cached_property
    def _private_text(self) -> PrivateText:
        return PrivateText(self._inventory, self._former)

    def check(self, path: str, content: bytes | BinaryIO | None = None, *, private: bool = False) -> Hold | None:
        """Return why a file must stay, or None if it may leave. Without `content` it is read, which may raise OSError.

        `private` says that the user has asked for private notes and their files to go in the clear.
        """
        return next((hold for hold in self.holds(path, content, private=private) if not self.is_allowed(hold)), None)

    def private_files(self) -> set[str]:
        """The private files, other than notes, that lie in the clear and that the user has not allowed."""
        held = set()
        for path in self.usage.private:
            with suppress(OSError):
                if attachments.is_regular(self.bundle, path) and self.check(path):
                    held.add(path)
        return held

    def is_allowed(self, hold: Hold) -> bool:
        return bool(hold.marks) and hold.marks <= self.allowed.marks

    def holds(self, path: str, content: bytes | BinaryIO | None = None, *, private: bool = False) -> list[Hold]:
        """Every reason to keep a file here, whether or not the user has allowed it."""
        if is_local(path):
            return [Hold(path, Reason.LOCAL)]
        if content is None:
            with open(self.bundle.full(path), "rb") as file:
                return self.holds(path, file, private=private)
        stream = io.BytesIO(content) if isinstance(content, bytes) else content
        head = _read(stream, SMALL)
        if envelope.KEY.encode() in head[:1024] and envelope.parse(_read(stream, -1)):
            return []
        if secret_files.is_database(head):
            return [Hold(path, Reason.DATABASE)]
        if is_key(head) or self.bundle.full(path) == self.bundle.keys.path:
            return [Hold(path, Reason.KEY_FILE)]
        is_text = may_be_note(path) or secret_files.is_text(head)
        is_private_note = may_be_note(path) and self._is_private_note(path, stream)
        if is_private_note and not private:
            return [Hold(path, Reason.PRIVATE_NOTE)]
        if self._has_our_key(stream if is_text else io.BytesIO(head)):
            return [Hold(path, Reason.OUR_KEY)]
        if is_private_note:  # it is where a credential belongs
            return []
        holds = [] if private else self._by_use(path, stream)
        if secret_files.is_key_file(path, head):
            holds.append(Hold(path, Reason.KEY_FILE, self._marks(path, [content_mark(stream)])))
        elif is_text:
            holds += self._by_credentials(path, stream)
        if is_text and not private:
            holds += self._by_private_text(path, stream)
        return holds

    def _marks(self, path: str, findings: Iterable[str]) -> frozenset[str]:
        return frozenset(mark_of(self.bundle.root, path, finding) for finding in findings)

    def _is_private_note(self, path: str, stream: BinaryIO) -> bool:
        data = _read(stream, limits.NOTE_BYTES + 1)
        if is_exposed(path, data):
            if is_in_private_folder(path):  # Obsidian drops a note's folder when it moves the note to the trash
                self._former.remember_content(path)
            return True
        is_cut = len(data) > limits.NOTE_BYTES
        return is_cut and any(looks_private(text.encode()) for text in secret_files.text_pieces(stream))

    def _has_our_key(self, stream: BinaryIO) -> bool:
        keys = self.bundle.keys
        return keys.exist and any(keys.are_in(text.encode()) for text in secret_files.text_pieces(stream))

    def _by_use(self, path: str, stream: BinaryIO) -> list[Hold]:
        if is_in_private_folder(path):
            return [Hold(path, Reason.PRIVATE_FILE)]
        if is_drawing(path) and path in self.usage.private_drawings:
            return [Hold(path, Reason.UNUSED, self._marks(path, [content_mark(stream)]))]
        if not may_be_used(path):
            return []
        if self.usage.is_private(path):
            return [Hold(path, Reason.PRIVATE_FILE, self._marks(path, [content_mark(stream)]))]
        if self.usage.is_waiting(path):
            return [Hold(path, Reason.UNUSED, self._marks(path, [content_mark(stream)]))]
        return []

    def _by_credentials(self, path: str, stream: BinaryIO) -> list[Hold]:
        is_settings = secret_files.is_settings(path)
        pieces = secret_files.text_pieces(stream)
        found = {credential for text in pieces for credential in credentials_in(text, is_settings=is_settings)}
        if not found:
            return []
        marks = self._marks(path, ("".join(credential.value.split()) for credential in found))
        return [Hold(path, Reason.CREDENTIAL, marks, " and ".join(sorted({credential.kind for credential in found})))]

    def _by_private_text(self, path: str, stream: BinaryIO) -> list[Hold]:
        is_listing = _is_listing(path, stream)
        if (is_current_note(path) and not is_listing) or re.search(_PROGRAM_FILES, path):
            return []
        if layout.is_trashed(path) and self._former.includes_content(path):
            return [Hold(path, Reason.PRIVATE_COPY, self._marks(path, [content_mark(stream)]))]
        if self._private_text.is_empty:
            return []
        found: set[str] = set()
        for text in secret_files.text_pieces(stream):
            found |= self._private_text.sentences_in(text)
            if is_listing or re.search(_LISTS_NOTES, path):
                found |= self._private_text.names_in(text)
        return [Hold(path, Reason.PRIVATE_COPY, self._marks(path, found))] if found else []


def explain(holds: Iterable[Hold], gate: Gate) -> list[str]:
    """Warnings that say what stayed on this device, why, and what to do."""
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
