"""Copy a note's attachment out of the Bundle, decrypted."""

from __future__ import annotations

import os

from .. import files
from ..bundle import attached
from ..errors import ExistsError, NotFoundError, RefusedError, storage_error
from ..names import portable
from ..notes import view
from ..reports import Attachment
from ..store.coordinator import Coordinator
from .kinds import suffix_of


def copy_out(store: Coordinator, ref: str, output: str) -> Attachment:
    bundle, note = store.bundle, store.read(lambda: view.load(store, ref))
    if (path := attached.claim_of(note)) is None:
        raise NotFoundError(f'"{note.title}" has no attachment. Only ingested pictures, recordings and scans do.')
    if os.path.isdir(output):
        output = os.path.join(output, portable(note.title) + suffix_of(path))
    if note.is_private and files.is_inside(output, bundle.root):
        raise RefusedError(f"{output} is in the Bundle, where a private file would be synced. Choose another place.")
    try:
        if (data := attached.read(bundle, path)) is None:
            if (sealed := attached.read(bundle, attached.sealed_path(path))) is None:
                raise NotFoundError(f"{path} is not in the Bundle. Sync, or ingest its source again with --force.")
            data = attached.opened(bundle, sealed)
        files.write_new(output, data, mode=0o600 if note.is_private else 0o666)
    except FileExistsError:
        raise ExistsError(f"{output} exists, and was kept. Choose another --output.") from None
    except OSError as error:
        raise storage_error(error, f"use {error.filename or output}") from error
    return Attachment(output, len(data), list(store.warnings))
