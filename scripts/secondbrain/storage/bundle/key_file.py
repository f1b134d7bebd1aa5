"""The key file: one Fernet key a line. The first encrypts, and the others are retired and only decrypt."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from secondbrain.core.advice import advise, pip_install
from secondbrain.core.errors import BrainError, InvalidError, RefusedError, storage_error

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

NO_PACKAGE = "the Python package cryptography is not installed"
_KEY = r"[\w-]{43}="


class UnreadableError(Exception):
    """A token cannot be decrypted. The message reads on from "It is encrypted, but"."""


def new_key() -> str:
    _fernet_class()
    from base64 import urlsafe_b64encode

    return urlsafe_b64encode(os.urandom(32)).decode()


def key_id(key: str) -> str:
    from secondbrain.core.hashing import content_hash

    return content_hash(b"second-brain key id\0" + key.encode())[:12]


def keys_in(data: bytes) -> list[str]:
    """The keys of a key file, or none if these are not the bytes of one."""
    # Keys travel through password managers and Notepad, so a byte-order mark and UTF-16 are read too.
    text = re.sub(r"#[^\r\n]*", "", data.replace(b"\0", b"").decode("ascii", "ignore"))
    # `cat` leaves nothing between two files if the first has no line end.
    return re.findall(_KEY, text) if re.fullmatch(rf"(?:\s*{_KEY})*\s*", text) else []


def has_package() -> bool:
    try:
        return bool(_fernet_class())
    except RefusedError:
        return False


def _fernet_class() -> type[Fernet]:
    try:
        from cryptography.fernet import Fernet
    except ImportError:
        advice = f"Install it with: {pip_install('cryptography')}"
        raise RefusedError(f"Nothing can be encrypted, as {NO_PACKAGE}. {advice}") from None
    return Fernet


class Keys:
    def __init__(self, path: str) -> None:
        self.path = path
        self._read: tuple[str, dict[str, str]] = "", {}

    @property
    def stamp(self) -> str:
        """Changes when the file does. Empty if there is none."""
        try:
            status = os.stat(self.path)
        except (FileNotFoundError, NotADirectoryError):
            return ""
        except OSError:  # there may be a key, so nothing private must be written in the clear
            return "unknown"
        return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"

    @property
    def exist(self) -> bool:
        return bool(self.stamp)

    def by_id(self) -> dict[str, str]:
        """The current key first."""
        if (stamp := self.stamp) != self._read[0]:
            self._read = stamp, {key_id(key): key for key in self._lines()} if stamp else {}
        return self._read[1]

    def _lines(self) -> list[str]:
        try:
            with open(self.path, "rb") as file:
                data = file.read(2**20)
        except OSError as error:
            raise storage_error(error, f"read the key file {self.path}") from error
        if not (keys := keys_in(data)):
            raise InvalidError(
                f"The key file {self.path} is damaged, or a later second-brain wrote it. "
                "Upgrade, or set it aside and put your copy of it in its place."
            )
        return keys

    def are_in(self, data: bytes) -> bool:
        """Whether one of them has been pasted into this text."""
        try:
            return any(key.encode() in data.replace(b"\0", b"") for key in self.by_id().values())
        except BrainError:  # a damaged key file must not stop what needs no key
            return False

    def encrypt(self, data: bytes) -> tuple[str, bytes]:
        """The current key's id, and the token. Its time is left at zero, since anyone could read it."""
        if not (keys := self.by_id()):
            raise RefusedError(
                f"There is no key at {self.path}. Put yours there, or make one with: {advise('crypto init')}"
            )
        name, key = next(iter(keys.items()))
        return name, _fernet_class()(key).encrypt_at_time(data, 0)

    def decrypt(self, name: str, token: bytes) -> bytes:
        if name not in self.by_id():
            raise UnreadableError(f"this device lacks its key {name}; add that key to {self.path}")
        if not has_package():
            raise UnreadableError(f"{NO_PACKAGE}; run: {pip_install('cryptography')}")
        from cryptography.fernet import InvalidToken

        try:
            return _fernet_class()(self.by_id()[name]).decrypt(token)
        except InvalidToken:
            raise UnreadableError("its token is damaged; restore the file from git or a snapshot") from None
