"""Make the row that holds a note's vectors from the word table.

A note has a vector for each piece of its text. If there are several, a vector for the whole note comes first. Each
vector is stored with a byte for each dimension, and as a "sketch" with only the sign, which is quick to scan.
"""

from __future__ import annotations

from itertools import filterfalse
from typing import Any

from secondbrain.storage.word_table import lanes
from secondbrain.storage.word_table.layout import DIMENSIONS
from secondbrain.storage.word_table.table import WordTable, split_words

from . import folding

# A sketch is followed by its note's rowid, so that the sketches of many notes can be joined and scanned at once.
SIGN_BYTES = DIMENSIONS // 8
NUMBER_BYTES = 4
SKETCH_BYTES = SIGN_BYTES + NUMBER_BYTES
# A vector is followed by the start and the end of its piece.
RECORD_BYTES = DIMENSIONS + 2 * NUMBER_BYTES

_MAX_CHARACTERS = 250_000  # the rest of a longer note is found only by its words
_TITLE_WEIGHT = 2
_MAX_TITLE_WORDS = 15
_MAX_PIECE_WORDS = lanes.MAX_SUMMED_WORDS - _TITLE_WEIGHT * _MAX_TITLE_WORDS
_TO_SIGN_DIGITS = b"0" * lanes.ZERO + b"1" * lanes.ZERO


def make_vector_row(table: WordTable, rowid: int, names: str, text: str) -> tuple[Any, ...] | None:
    """Return a note's rowid, sketches and vectors, or None if the table can say nothing about it."""
    if not table.is_english(f"{names}\n{text}"):
        return None
    from .pieces import PACKED_FOR_TABLE, cut_into_spans

    title_words = dict.fromkeys(split_words(folding.fold_letters(names)))
    title = _TITLE_WEIGHT * table.add_up(title_words, _MAX_TITLE_WORDS)
    pieces = {}
    for start, end in cut_into_spans(text[:_MAX_CHARACTERS], PACKED_FOR_TABLE):
        words = split_words(folding.fold_letters(text[start:end]))
        pieces[start, end] = table.add_up(filterfalse(title_words.__contains__, words), _MAX_PIECE_WORDS)
    sums = {span: title + total for span, total in pieces.items() if title or total}
    if len(sums) > 1:
        sums = {(0, 0): lanes.average([title, *pieces.values()]), **sums}
    sketches, records = [], []
    for (start, end), total in sums.items():
        vector = lanes.to_bytes(total)
        signs = int(vector.translate(_TO_SIGN_DIGITS)[::-1], 2)
        sketches.append((signs | rowid << DIMENSIONS).to_bytes(SKETCH_BYTES, "little"))
        records.append(vector + (start | end << 8 * NUMBER_BYTES).to_bytes(2 * NUMBER_BYTES, "little"))
    return (rowid, b"".join(sketches), b"".join(records)) if sums else None
