"""Recognise keys, environment files and databases by their bytes, and configuration files by their names."""

from __future__ import annotations

import os
import re

from secondbrain.core.paths import name_of

from .export_policy import HEAD_BYTES, is_key, may_be_note
from .text_files import get_encoding, is_text

# SQLite's own file, its write-ahead log, its rollback journal and its shared-memory index.
_DATABASE = (
    b"SQLite format 3\0",
    b"7\x7f\x06\x82",
    b"7\x7f\x06\x83",
    b"\xd9\xd5\x05\xf9 \xa1c\xd7",
    b"\x18\xe2-\0\0\0\0\0",
)
_UNFINISHED_JOURNAL = rb"\0{12}.{8}\0\0[\x02\x04\x08\x10]\0\0[\0\x01].\0\0{484}"  # its mark is written last
_DER_LENGTH = rb"(?:\x82..|\x81.|[\x00-\x80])"
_BINARY_KEY = b"|".join(
    (
        rb"\x30" + _DER_LENGTH + rb"\x02\x01[\x00\x01\x03][\x02\x04\x30]",  # PKCS #1, #8 and #12, and SEC 1
        rb"\x30" + _DER_LENGTH + rb"\x30.\x06.\x2a\x86\x48\x86\xf7\x0d\x01[\x05\x0c]",  # PKCS #8 with a password
        rb"(?:\xfe\xed\xfe\xed|\xce\xce\xce\xce)\0\0\0",  # Java's key stores
        rb"(?:\x95..|\x94.)\x04....[\x01\x11\x13\x16]",  # OpenPGP
    )
)
_ARMOURED = r"(?:\s*#.*\n)*\s*(?:-{4,5} ?BEGIN |Bag Attributes)"  # a list of certificates starts with comments
_PRIVATE_ARMOUR = r"BEGIN [A-Z0-9 ]{0,30}(?:PRIVATE KEY|Static key)"
_KEY_NAME = r".*\.(?:key|pem|p12|pfx|jks|keystore|ppk)|id_(?:rsa|dsa|ecdsa|ed25519)"
_ENVIRONMENT_NAME = r".*\.env(?:rc)?|\.env\.(?!.*(?:example|sample|template|dist)).*"
_ASSIGNMENT = r"(?:export )?[A-Za-z_][\w.]* ?=.*"
_SECRET_VARIABLE = r"(?:export )?[A-Z\d_]{0,60}(?:KEY|SECRET|TOKEN|PASS|PASSWORD)=[\"']?(?!your|change)[^\s\"'$<{].*"
_DOCUMENTS = (b"PK\x03\x04", b"\x1f\x8b", b"%PDF", b"<?xml")  # Keynote has saved zips, gzips and XML
_SETTINGS = r"(?i)[^.]*|\.[^.]*|\.env\..*|.*\.(?:json[c5]?|ya?ml|toml|ini|conf|config|cfg|env|properties|xml|plist|edn)"


def is_database(head: bytes) -> bool:
    """Check whether a file that begins with `head` is an SQLite database or one of its side files."""
    return head.startswith(_DATABASE) or bool(re.match(_UNFINISHED_JOURNAL, head, re.DOTALL))


def is_key_file(path: str, head: bytes) -> bool:
    """Check whether a file is a key or an environment file. `head` is its first `HEAD_BYTES` bytes."""
    if is_key(head) or re.match(_BINARY_KEY, head, re.DOTALL):
        return True
    if head.startswith(_DOCUMENTS) or not head:
        return False
    name = name_of(path).lower()
    if not is_text(head):
        return len(head) < HEAD_BYTES and bool(re.fullmatch(_KEY_NAME, name))
    text = head.decode(get_encoding(head), "replace")
    if re.match(_ARMOURED, text):
        goes_on_as_note = may_be_note(path) and not text.rstrip().endswith("----")
        return bool(re.search(_PRIVATE_ARMOUR, text)) and not goes_on_as_note
    return text.startswith("PuTTY-User-Key-File-") or (not may_be_note(path) and _is_bare_secret(name, text))


def _is_bare_secret(name: str, text: str) -> bool:
    """Check for a raw key or an environment file.

    Those have no format of their own, so the file's name counts too, unless the text reads as something else.
    """
    lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    is_assignment = [bool(re.fullmatch(_ASSIGNMENT, line)) for line in lines]
    if re.fullmatch(f"{_KEY_NAME}|{_ENVIRONMENT_NAME}", name):
        return any(is_assignment) or (bool(lines) and not any(" " in line for line in lines))
    return all(is_assignment) and any(re.fullmatch(_SECRET_VARIABLE, line) for line in lines)


def is_secret_file(file: str) -> bool:
    """Check whether the file at this full path is a key, an environment file or a database. Raises OSError."""
    with open(file, "rb") as stream:
        head = stream.read(HEAD_BYTES)
    return is_database(head) or is_key_file(os.path.basename(file), head)


def is_settings(path: str) -> bool:
    """Check whether a file is a program's configuration, where the value of a name like `token` is a credential."""
    return bool(re.fullmatch(_SETTINGS, name_of(path)))
