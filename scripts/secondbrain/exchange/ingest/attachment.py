"""Copy the files that a note uses out of the Bundle, decrypted."""

from __future__ import annotations

import os
from typing import NamedTuple

from secondbrain.core import files
from secondbrain.core.advice import option
from secondbrain.core.errors import ExistsError, NotFoundError, RefusedError, UsageError, storage_error
from secondbrain.core.paths import name_of, portable
from secondbrain.notes import view
from secondbrain.storage.bundle import attachments
from secondbrain.storage.bundle.file_links import Attachments, FileLink, numbered_paths, targets_of
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.bundle.inventory import Inventory
from secondbrain.storage.bundle.sealed_files import SealedFiles
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.okf.document import Document

from .kinds import suffix_of
from .results import Attachment


class _File(NamedTuple):
    name: str
    data: bytes


def copy_out(store: Coordinator, ref: str, output: str) -> Attachment:
    """`ref` names a note, or one encrypted file by the name or path that it had."""
    bundle = store.bundle
    try:
        sealed = SealedFiles(bundle).meant("", FileLink(ref, False))
        found, is_private = [_File(name_of(one.contents.path), one.contents.data) for one in sealed], True
        if not found:
            note = store.read(lambda: view.load(store, ref))
            found, is_private = _files_of(bundle, note), note.is_private
        if is_private and files.is_inside(output, bundle.root):
            raise RefusedError(
                f"{output} is in the Bundle, where a private file would lie in the clear. Choose another place."
            )
        places = _places(found, output)
        if taken := next(filter(os.path.lexists, places), None):
            raise ExistsError(f"{taken} exists, and was kept. Choose another {option('output')}.")
        for place, file in zip(places, found, strict=True):
            files.write_new(place, file.data, mode=0o600 if is_private else 0o666)
    except OSError as error:
        raise storage_error(error, f"use {error.filename or output}") from error
    size = sum(len(file.data) for file in found)
    return Attachment(places[0] if len(places) == 1 else output, size, list(store.warnings))


def _files_of(bundle: Bundle, note: Document) -> list[_File]:
    if path := attachments.claim_of(note):
        return [_File(portable(note.title) + suffix_of(path), _ingested_file(bundle, path))]
    sealed = SealedFiles(bundle).used_by(note.path, targets_of(note)) if note.is_private else ()
    contents = [(one.contents.path, one.contents.data) for one in sealed]
    for path in sorted(Attachments(Inventory(bundle).other_files).used_by(note) - {path for path, _ in contents}):
        if (data := attachments.read(bundle, path)) is not None:
            contents.append((path, data))
    if not contents:
        raise NotFoundError(f'"{note.title}" has no attachment in this Bundle. If another device has one, sync both.')
    return [_File(name_of(path), data) for path, data in contents]


def _ingested_file(bundle: Bundle, path: str) -> bytes:
    if (data := attachments.read(bundle, path)) is not None:
        return data
    if (sealed := attachments.read(bundle, attachments.sealed_path(path))) is None:
        raise NotFoundError(f"{path} is not in the Bundle. Sync, or ingest its source again with {option('force')}.")
    return attachments.opened(bundle, sealed)


def _places(found: list[_File], output: str) -> list[str]:
    if not os.path.isdir(output):
        if len(found) > 1:
            raise UsageError(f"There are {len(found):,} files. Give {option('output')} a folder that exists.")
        return [output]
    names: dict[str, str] = {}
    for file in found:
        name = next(name for name in numbered_paths(portable(file.name)) if name.lower() not in names)
        names[name.lower()] = name
    return [os.path.join(output, name) for name in names.values()]
