"""Rank a few texts that are not notes, by the same words and stems as the index uses."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing

from . import words

_MAX_WORDS = 100


def rank_texts(texts: Sequence[tuple[str, str]], question: str, ignoring: Collection[str]) -> list[int]:
    """Return the positions of the (title, text) pairs that hold a word of `question`, the best first."""
    query_words = [word for word in re.findall(r"[^\W_]+", _to_searchable(question).lower()) if word not in ignoring]
    if not query_words:
        return []
    match = " OR ".join(f'"{word}"' for word in [*dict.fromkeys(query_words)][:_MAX_WORDS])
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE texts USING fts5 (title, text, tokenize='porter ascii')")
        db.executemany("INSERT INTO texts VALUES (?, ?)", [tuple(map(_to_searchable, pair)) for pair in texts])
        sql = "SELECT rowid - 1 FROM texts WHERE texts MATCH ? ORDER BY bm25(texts, 4, 1), rowid"
        return [position for (position,) in db.execute(sql, (match,))]


def _to_searchable(text: str) -> str:
    return words.make_searchable(words.tidy(text))
