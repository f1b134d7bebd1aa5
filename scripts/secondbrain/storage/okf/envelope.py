"""The file that stands in for an encrypted note, and what its token holds. No key is used here."""

from __future__ import annotations

import json
import re

from secondbrain.core.named_tuple import NamedTuple

from . import frontmatter
from .text import plain_line_ends
from .values import field_of, text_of

KEY = "sb_encryption"
SCHEME = "fernet"
_HEAD_BYTES = 1024
_BLOCK = 256  # contents are padded to a multiple of this, so that a short secret's length does not show


class Envelope(NamedTuple):
    id: str
    scheme: str
    key: str  # the key's id
    token: bytes

    @property
    def data(self) -> bytes:
        head = f'type: EncryptedNote\nsb_id: "{self.id}"\n{KEY}: {{ scheme: {self.scheme}, key: "{self.key}" }}\n'
        return f"---\n{head}---\n\n".encode() + self.token + b"\n"


class Contents(NamedTuple):
    path: str
    data: bytes
    modified: float  # a note with no date of its own is dated by this


def parse(data: bytes) -> Envelope | None:
    """None for any other file, and for an envelope that someone has typed in, as that text is not encrypted."""
    if KEY.encode() not in data[:_HEAD_BYTES] or not data.removeprefix(b"\xef\xbb\xbf").isascii():
        return None
    text = plain_line_ends(data.decode("utf-8-sig"))
    head = frontmatter.parse(text[:_HEAD_BYTES])
    fields = {entry.key: entry.value for entry in head.entries}
    token = text[head.body_start :].strip()
    names = text_of(fields.get("sb_id")), field_of(fields.get(KEY), "scheme"), field_of(fields.get(KEY), "key")
    only_ours = fields.keys() == {"type", "sb_id", KEY} and "#" not in text[: head.body_start]
    if only_ours and all(re.fullmatch(r"[\w=-]+", part) for part in (*names, token)):
        return Envelope(*names, token.encode())
    return None


def pack(contents: Contents) -> bytes:
    header = {"path": contents.path, "modified": contents.modified, "size": len(contents.data)}
    packed = json.dumps(header).encode() + b"\n" + contents.data
    return packed + b"\n" * (-len(packed) % _BLOCK)


def unpack(packed: bytes) -> Contents:
    """Raises ValueError for what `pack` did not make."""
    line, _, rest = packed.partition(b"\n")
    try:
        header = json.loads(line)
        return Contents(str(header["path"]), rest[: header["size"]], float(header["modified"]))
    except (KeyError, TypeError) as error:
        raise ValueError from error
