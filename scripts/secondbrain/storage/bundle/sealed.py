"""A note and its envelope, each from the other."""

from __future__ import annotations

import os

from secondbrain.core.errors import BrainError, InvalidError
from secondbrain.storage.okf import envelope
from secondbrain.storage.okf.document import Document, Stored
from secondbrain.storage.okf.envelope import Contents, Envelope

from . import layout
from .key_file import Keys, UnreadableError


def seal(keys: Keys, envelope_id: str, contents: Contents) -> bytes:
    return Envelope(envelope_id, envelope.SCHEME, *keys.encrypt(envelope.pack(contents))).data


def in_new_envelope(keys: Keys, contents: Contents) -> Stored:
    """The file of a note that is encrypted under a new id, and its bytes."""
    name = os.urandom(16).hex()
    return Stored(layout.envelope_path(name), seal(keys, name, contents))


def is_altered(note: Document) -> bool:
    """Whether this is an envelope that someone, or a plugin, has written in. Its text is a token, not the note."""
    return not note.envelope and envelope.KEY in note.fields


def contents_of(keys: Keys, sealed: Envelope) -> Contents:
    """Raises InvalidError, whose message reads on from the file's name."""
    try:
        if sealed.scheme != envelope.SCHEME:
            raise UnreadableError("in a way that this version does not know; upgrade second-brain")
        return envelope.unpack(keys.decrypt(sealed.key, sealed.token))
    except (UnreadableError, BrainError) as error:
        cause = str(error)
        raise InvalidError(f"{layout.LOCKED} {cause[0].lower()}{cause[1:].rstrip('.')}") from None
    except ValueError:
        raise InvalidError(f"{layout.LOCKED} holds no note; restore the file from git or a snapshot") from None


def opened(keys: Keys, file: str, data: bytes, modified: float) -> Document:
    """The note that a file holds, encrypted or not. Raises as Document does."""
    if (found := envelope.parse(data)) is None:
        return Document(file, data, modified)
    path, text, modified = contents_of(keys, found)
    # Whoever parks an envelope without its key cannot change the path inside it.
    if layout.conflict_of(file) and not layout.conflict_of(path):
        path = layout.conflict_path(path, layout.conflict_hash(file))
    return Document(path, text, modified, Stored(file, data))
