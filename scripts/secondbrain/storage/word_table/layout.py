"""The layout of the word table's file. Numbers are little-endian.

| Part   | Holds |
|--------|-------|
| Header | The number of words and of rows, the CRC-32 of the keys and links, and that of the rows, in 4 bytes each |
| Keys   | The CRC-32 of each word, ascending, in 4 bytes each |
| Links  | The row of each key, in 2 bytes each. Rare forms of a word share its row |
| Rows   | A vector, its weight in 1 byte, and the low 2 bytes of the CRC-32 of both |

A vector has 3 bits for each dimension, packed five to 2 bytes. Level `n` stands for `2n - 7` times the weight.
"""

import os

PATH = os.path.join(os.path.dirname(__file__), "vectors.bin")
# The index holds vectors that were made from the table. A new table needs a new index VERSION, and this CRC-32
# of its header.
CHECKSUM = 0x21FD89A2

DIMENSIONS = 240
LEVEL_BITS = 3
MAX_LEVEL = (1 << LEVEL_BITS) - 1
LEVELS_PER_PAIR = 5
MAX_WEIGHT = 31

HEADER_BYTES = 16
KEY_BYTES = 4
LINK_BYTES = 2
VECTOR_BYTES = 2 * DIMENSIONS // LEVELS_PER_PAIR
CHECK_BYTES = 2
ROW_BYTES = VECTOR_BYTES + 1 + CHECK_BYTES
