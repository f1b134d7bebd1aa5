"""Tell which files in the trash may have come from the private folder.

Obsidian drops a file's folder when it moves the file to the trash, and that folder may have been its only mark.
So this device keeps the hashes of the trashed files that it knows to have been public.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from io import BytesIO
from typing import BinaryIO

from secondbrain.core.config import Config
from secondbrain.core.errors import BusyError
from secondbrain.storage.okf import envelope
from secondbrain.storage.okf.privacy import is_in_private_folder

from . import layout
from .export_policy import HEAD_BYTES
from .folder import Bundle
from .gate_state import PUBLIC_TRASH, MarkFile, hash_content


class TrashOrigin:
    """Tracks which trashed files are known to have been public."""

    def __init__(self, bundle: Bundle, config: Config) -> None:
        self._bundle = bundle
        self._public = MarkFile(config, PUBLIC_TRASH)

    @cached_property
    def _has_private_folder(self) -> bool:
        return any(is_in_private_folder(f"{name}/") for name in os.listdir(self._bundle.root))

    def may_be_private(self, path: str, stream: BinaryIO) -> bool:
        """Check whether another program may have moved this file from the private folder to the trash."""
        if not (layout.is_trashed(path) and self._has_private_folder):
            return False
        stream.seek(0)
        head = stream.read(HEAD_BYTES)
        is_ours = b"\nsb_deleted:" in head or envelope.has_marker(head)
        return not (is_ours or hash_content(stream) in self._public.marks)

    def remember_public(self, contents: Iterable[bytes]) -> None:
        """Record that files with these contents were public."""
        with suppress(OSError, BusyError):  # a home that cannot be written must not stop a write
            self._public.add(hash_content(BytesIO(data)) for data in contents)
