"""Encrypt the files that private notes use, and find them again by the names that the notes give them.

Such a file lies beside the ingested ones. Half of its name is a keyed hash of its own name, so a link finds it with one
look-up, and only the key's holder can tell which it is. The other half is random, so two files never share a name.
"""

from __future__ import annotations

import hmac
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from secondbrain.core.errors import InvalidError
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import fold, name_of
from secondbrain.storage.okf import envelope
from secondbrain.storage.okf.envelope import Contents

from . import attachments, sealed
from .file_links import FileLink, FileResolver, find_canvas_targets, is_canvas
from .folder import Bundle
from .key_file import Keys

_TAG_LENGTH = len("sb-") + 16


class SealedFile(NamedTuple):
    """An encrypted file: its path in the Bundle, its stored bytes and its decrypted contents."""

    file: str
    stored: bytes
    contents: Contents


def _hash_name(key: str, name: str) -> str:
    message = b"second-brain file name\0" + fold(name).encode("utf-8", "surrogatepass")
    return f"sb-{hmac.digest(key.encode(), message, 'sha256').hex()}"[:_TAG_LENGTH]


def seal(keys: Keys, contents: Contents) -> SealedFile:
    """Encrypt a file, and choose the path to store it at."""
    name = attachments.name_in(contents.path)  # an ingested file has a random name already
    if not name:
        current_key = next(iter(keys.by_id().values()))
        name = _hash_name(current_key, name_of(contents.path)) + os.urandom(8).hex()
    return SealedFile(attachments.sealed_path(name), sealed.seal(keys, name, contents), contents)


class SealedFiles:
    """Finds and decrypts the encrypted files that a key on this device opens. Pass their paths as `files`, if known."""

    def __init__(self, bundle: Bundle, files: Iterable[str] | None = None) -> None:
        self._bundle = bundle
        self._known = files

    @cached_property
    def files(self) -> list[str]:
        return attachments.list_sealed(self._bundle) if self._known is None else list(self._known)

    @cached_property
    def _by_tag(self) -> dict[str, list[str]]:
        by_tag: dict[str, list[str]] = {}
        for file in self.files:
            by_tag.setdefault(name_of(file)[:_TAG_LENGTH], []).append(file)
        return by_tag

    def open(self, file: str) -> SealedFile | None:
        """Decrypt a file. Return None if it is missing or damaged, or if no key opens it."""
        stored = attachments.read(self._bundle, file) or b""
        if found := envelope.parse(stored):
            with suppress(InvalidError):
                return SealedFile(file, stored, sealed.decrypt_contents(self._bundle.keys, found))
        return None

    def meant(self, source: str, target: FileLink) -> list[SealedFile]:
        """List the files that a link in the note `source` means, the latest first. Several may have had one path."""
        keys = self._bundle.keys.by_id().values() if self.files else ()
        files = (file for key in keys for file in self._by_tag.get(_hash_name(key, target.name), ()))
        found = [decrypted for file in files if (decrypted := self.open(file))]
        paths = FileResolver(match.contents.path for match in found).resolve_targets(source, [target], generously=True)
        return sorted(
            (match for match in found if match.contents.path in paths), key=lambda match: -match.contents.modified
        )

    def used_by(self, source: str, targets: Iterable[FileLink]) -> Iterator[SealedFile]:
        """Yield the files that these links mean, and those that the canvases among them show."""
        waiting = [(source, target) for target in sorted(set(targets))] if self.files else []
        seen = set()
        while waiting:
            for found in self.meant(*waiting.pop()):
                if found.file not in seen:
                    seen.add(found.file)
                    yield found
                    if is_canvas(path := found.contents.path):
                        waiting += [(path, target) for target in find_canvas_targets(found.contents.data)]
