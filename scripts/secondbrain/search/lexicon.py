"""What the full-text index knows of words: their stems, how many notes hold them, and how long notes are."""

from __future__ import annotations

import math
from collections.abc import Iterable
from sqlite3 import Connection

from secondbrain.storage.index.select import number_list

from .question import phrase_match


def _varints(data: bytes) -> list[int]:
    numbers, number = [], 0
    for byte in data:
        number = number << 7 | byte & 0x7F
        if byte < 0x80:
            numbers.append(number)
            number = 0
    return numbers


class Lexicon:
    def __init__(self, db: Connection) -> None:
        self._db = db
        self._stems: dict[str, str] = {}
        # FTS5 documents both records: here the count of rows and of words in each column, in `lengths` a row's own.
        totals = _varints(db.execute("SELECT block FROM words_data WHERE id = 1").fetchone()[0]) or [0] * 5
        self.notes = totals[0]
        self.average_lengths = [max(1.0, total / max(1, self.notes)) for total in totals[1:]]

    def lengths(self, numbers: Iterable[int]) -> dict[int, list[int]]:
        rows = self._db.execute(f"SELECT id, sz FROM words_docsize WHERE id IN ({number_list(numbers)})")
        return {number: _varints(sizes) for number, sizes in rows}

    def count(self, match: str) -> int:
        return int(self._db.execute("SELECT count(*) FROM words WHERE words MATCH ?", (match,)).fetchone()[0])

    def rarity(self, count: int) -> float:
        """Lucene's IDF, and a little more: a name that is in every note still tells one passage from another.

        FTS5's own is nothing for a word in half the notes, which in a small brain is any word.
        """
        return 0.3 + math.log(1 + (self.notes - count + 0.5) / (count + 0.5))

    def stems(self, words: Iterable[str]) -> dict[str, str]:
        """The stems of all words so far. FTS5 is asked for them, so that they cannot differ from the index's."""
        if new := [word for word in dict.fromkeys(words) if word not in self._stems]:
            db = self._db
            db.execute(
                "CREATE VIRTUAL TABLE IF NOT EXISTS temp.probe USING fts5 (word, content='', tokenize='porter ascii')"
            )
            db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.probed USING fts5vocab (probe, instance)")
            db.execute("INSERT INTO probe VALUES (?)", (" ".join(new),))
            self._stems.update({new[place]: stem for stem, place in db.execute("SELECT term, offset FROM probed")})
            db.execute("INSERT INTO probe (probe) VALUES ('delete-all')")
        return self._stems

    def is_flag(self, command: str, word: str) -> bool:
        sql = "SELECT 1 FROM words CROSS JOIN texts t ON id = words.rowid WHERE words MATCH ? AND instr(t.text, ?)"
        return bool(self._db.execute(sql, (phrase_match(f"{command} {word}"), f" -{word}")).fetchone())

    def ending_in(self, stem: str) -> dict[str, int]:
        """The longer stems that end so, with how many notes hold each. This reads the whole full-text index."""
        return dict(
            self._db.execute(f"SELECT term, doc FROM {self._vocabulary()} WHERE term GLOB '???*' || ?", (stem,))
        )

    def known(self, stems: Iterable[str]) -> dict[str, int]:
        """Those of `stems` that some note holds, with how many do."""
        sql = f"SELECT term, doc FROM {self._vocabulary()} WHERE term = ?"
        return {term: count for stem in stems for term, count in self._db.execute(sql, (stem,))}

    def _vocabulary(self) -> str:
        """The name of a table of every stem. It is made only now, as few searches need it."""
        self._db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.vocabulary USING fts5vocab (main, words, row)")
        return "temp.vocabulary"
