"""Move each word towards what it is a kind of, since people save "Postgres" and ask for "the database"."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import torch
from torch.nn.functional import normalize

from . import vocabulary
from .sources import Synset

_FROM_WORDNET = 0.3
_FROM_NEWER_WORDS = 1.0  # the teacher knows next to nothing about most of these


class Kind(NamedTuple):
    word: str
    description: str
    strength: float


def list_kinds(senses: Mapping[str, list[list[str]]], synsets: Sequence[Synset]) -> Iterator[Kind]:
    """Yield what each word is. From WordNet, that is its synonyms and the two classes above its main senses."""
    by_offset = {synset.offset: synset for synset in synsets}
    for lemma, by_part in senses.items():
        strength = _FROM_WORDNET / sum(map(len, by_part)) ** 0.5  # a word of many senses is less surely meant in one
        for offsets in by_part:
            synset = by_offset[offsets[0]]
            classes = [by_offset[above] for parent in synset.kind_of for above in [parent, *by_offset[parent].kind_of]]
            description = " ".join([*synset.lemmas, *(found.lemmas[0] for found in classes)])
            yield from (Kind(form, description, strength) for form in (lemma, f"{lemma}s"))
    for word, description in vocabulary.read_newer_words().items():
        yield Kind(word, description, _FROM_NEWER_WORDS)


def move_towards_kinds(vectors: torch.Tensor, row_words: Sequence[str], kinds: Iterator[Kind]) -> torch.Tensor:
    rows = {word: row for row, word in enumerate(row_words)}
    moves = torch.zeros_like(vectors)
    for word, description, strength in kinds:
        described = [rows[other] for other in vocabulary.tokenize(description) if other in rows and other != word]
        if word in rows and described:
            moves[rows[word]] += strength * normalize(vectors[described].sum(0), dim=0)
    return normalize(normalize(vectors) + moves - moves.mean(0)) * vectors.norm(dim=1, keepdim=True)
