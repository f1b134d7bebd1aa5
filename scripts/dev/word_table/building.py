"""Put the steps together: choose the words, train their vectors, and pack them."""

import math
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch

from . import kinds, sources, training, vocabulary, writing
from .teacher import Teacher

_DICTIONARY_SIZE = 50  # SCOWL's "medium"
_LEMMAS_NAMED = 3
_MIN_KNOWN_SHARE = 0.8  # of a training sentence's words
_SENSE_SHARPNESS = 4.0
_NO_WEIGHT = 1e-3


def embed_definitions(
    words: Sequence[str],
    alone: torch.Tensor,
    senses: Mapping[str, list[list[str]]],
    synsets: Mapping[str, torch.Tensor],
) -> torch.Tensor:
    """Average each word's definitions, favouring its common senses and those that the teacher has in mind.

    The teacher knows little of a rare word by itself, but understands its definition.
    """
    vectors = []
    for word, vector in zip(words, alone, strict=True):
        if by_part := senses.get(word) or senses.get(vocabulary.find_lemma(word, senses) or ""):
            definitions = torch.stack([synsets[offset] for offsets in by_part for offset in offsets])
            commonness = torch.tensor([1 / (rank + 1) for offsets in by_part for rank in range(len(offsets))])
            vector = (commonness * torch.exp(_SENSE_SHARPNESS * definitions @ vector)) @ definitions
        vectors.append(vector)
    return torch.nn.functional.normalize(torch.stack(vectors))


def list_traits(words: Sequence[str], teacher_words: Sequence[str]) -> torch.Tensor:
    """Return what hints at each word's weight: its rank by frequency, whether it has one, and its length."""
    ranks = {word: rank for rank, word in enumerate(teacher_words)}
    rows = [[math.log(50 + ranks.get(word, 2 * len(ranks))) / 5 - 1.5, word in ranks, len(word) / 8] for word in words]
    return torch.tensor(rows)


def encode_sentences(texts: Sequence[str], row_of_word: Mapping[str, int]) -> dict[int, torch.Tensor]:
    """Return the rows of the words of each text that the table mostly knows, by the text's position."""
    encoded = {}
    for position, text in enumerate(texts):
        words = set(vocabulary.tokenize(text))
        rows = sorted(row_of_word[word] for word in words if word in row_of_word)
        if len(rows) >= max(2, _MIN_KNOWN_SHARE * len(words)):
            encoded[position] = torch.tensor(rows)
    return encoded


def build(teacher_name: str, work: Path, seed: int) -> bytes:
    """Return the bytes of the table's file."""
    torch.set_num_threads(1)  # more threads would add up in another order from run to run
    teacher, share = Teacher(teacher_name, work), sources.fetch_packages(work)
    synsets, senses = list(sources.read_synsets(share)), sources.read_senses(share)
    definitions = [f"{', '.join(synset.lemmas[:_LEMMAS_NAMED])}: {synset.definition}" for synset in synsets]
    examples = sorted({example for synset in synsets for example in synset.examples})
    manuals = list(sources.read_manual_sentences(share, random.Random(seed)))
    texts = [*definitions, *examples, *manuals]
    targets = torch.cat([teacher.embed(group) for group in (definitions, examples, manuals)])

    teacher_words = teacher.list_words()
    words = vocabulary.choose_words(sources.read_word_list(share, _DICTIONARY_SIZE), teacher_words, manuals)
    common = {*teacher_words, *vocabulary.read_newer_words()}
    row_word_of = vocabulary.choose_row_words(words, senses.keys() & words, common, vocabulary.count_words(texts))
    row_words = sorted(set(row_word_of.values()))
    rows = {word: row for row, word in enumerate(row_words)}
    row_of_word = {word: rows[row_word] for word, row_word in row_word_of.items()}

    torch.manual_seed(seed)
    alone = teacher.embed(row_words)
    by_offset = {synset.offset: target for synset, target in zip(synsets, targets, strict=False)}
    sentences = encode_sentences(texts, row_of_word)
    vectors = training.train(
        alone,
        embed_definitions(row_words, alone, senses, by_offset),
        list_traits(row_words, teacher_words),
        list(sentences.values()),
        targets[list(sentences)],
    )
    vectors = kinds.move_towards_kinds(vectors, row_words, kinds.list_kinds(senses, synsets))
    # A letter by itself is a label, as in "plan B" or "C#", and is left to the search by words.
    vectors[[rows[word] for word in row_words if len(word) == 1]] *= _NO_WEIGHT
    print(f"{len(words):,} words in {len(rows):,} rows, trained on {len(sentences):,} sentences")
    return writing.format_table(row_of_word, writing.pack_rows(writing.reduce_dimensions(vectors)))
