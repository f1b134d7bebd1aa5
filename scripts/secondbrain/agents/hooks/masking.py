"""Keep credentials out of what a model is given unasked."""

from __future__ import annotations

import re
from sqlite3 import Connection

from secondbrain.storage.index import select

_PIECE = 8  # so many characters in a row tell a word for part of a credential


def mask_credentials(db: Connection, path: str, passage: str) -> str:
    """Mask the credentials of the note at `path` in a cited passage of it.

    They are sought in the whole note, since a passage may cut one short, or leave out the words that give it away.
    """
    from secondbrain.core.credentials.detection import credentials_in
    from secondbrain.core.credentials.redaction import REDACTED, redacted

    sql = "SELECT title, text FROM notes JOIN texts USING (id) WHERE id = ?"
    note = db.execute(sql, (select.number_at(db, path),)).fetchone() or ()
    values = {found.value for text in (path, *note) for found in credentials_in(text)}
    for value in sorted(values, key=len, reverse=True):
        passage = passage.replace(value, REDACTED)
    pieces = {piece for value in values for piece in _pieces(value)}
    if pieces:
        passage = re.sub(r"\S+", lambda word: word[0] if pieces.isdisjoint(_pieces(word[0])) else REDACTED, passage)
    return redacted(passage)


def _pieces(text: str) -> set[str]:
    return {text[start : start + _PIECE] for start in range(len(text) - _PIECE + 1)}
