"""Reduce word vectors to a few bits a dimension, and lay them out as `storage/word_table/layout.py` says."""

import struct
from collections.abc import Mapping, Sequence
from zlib import crc32

import torch

from secondbrain.storage.word_table import layout

_STEP = 0.586  # the step between 8 even levels that loses least of a normal distribution, in standard deviations
_FULL_WEIGHT_QUANTILE = 0.995
_MIN_WEIGHT = 3  # a lighter word adds next to nothing, and is quicker to skip


def reduce_dimensions(vectors: torch.Tensor) -> torch.Tensor:
    """Keep the main directions, and turn them at random so that each dimension deserves the same few bits."""
    main_directions = torch.linalg.eigh((vectors.T @ vectors).double()).eigenvectors[:, -layout.DIMENSIONS :]
    rotation = torch.linalg.qr(torch.randn(layout.DIMENSIONS, layout.DIMENSIONS)).Q
    return vectors @ main_directions.float() @ rotation


def pack_rows(vectors: torch.Tensor) -> list[bytes]:
    lengths = vectors.norm(dim=1)
    weights = (
        (layout.MAX_WEIGHT * lengths / lengths.quantile(_FULL_WEIGHT_QUANTILE)).round().clamp(max=layout.MAX_WEIGHT)
    )
    weights[weights < _MIN_WEIGHT] = 0
    steps = _STEP * lengths[:, None] / layout.DIMENSIONS**0.5
    levels = (vectors / steps + (layout.MAX_LEVEL + 1) / 2).floor().clamp(0, layout.MAX_LEVEL).long()
    places = 2 ** (layout.LEVEL_BITS * torch.arange(layout.LEVELS_PER_PAIR))
    pairs = (levels.view(len(vectors), -1, layout.LEVELS_PER_PAIR) * places).sum(2)
    rows = [
        struct.pack(f"<{len(row)}HB", *row, int(weight))
        for row, weight in zip(pairs.tolist(), weights.tolist(), strict=True)
    ]
    return [row + crc32(row).to_bytes(4, "little")[: layout.CHECK_BYTES] for row in rows]


def format_table(row_of_word: Mapping[str, int], rows: Sequence[bytes]) -> bytes:
    links = dict(sorted((crc32(word.encode()), row) for word, row in row_of_word.items()))
    keys_and_links = struct.pack(f"<{len(links)}I{len(links)}H", *links, *links.values())
    joined = b"".join(rows)
    return struct.pack("<4I", len(links), len(rows), crc32(keys_and_links), crc32(joined)) + keys_and_links + joined
