#!/usr/bin/env python3
"""Build the table of word vectors from a teacher model, and write it into the package.

It needs Debian 12's apt-get and dpkg, and the dependency group `table`. docs/development/internals.md has the method.
"""

import argparse
import math
import random
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from zlib import crc32

import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from dev.word_table import kinds, sources, training, vocabulary, writing
from dev.word_table.teacher import Teacher
from secondbrain.storage.word_table import layout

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


def build(teacher: Teacher, share: Path, seed: int) -> bytes:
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the downloads and the teacher's answers")
    parser.add_argument("--teacher", default="sentence-transformers/all-MiniLM-L6-v2", help="its name on Hugging Face")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)  # more threads would add up in another order from run to run
    table = build(Teacher(options.teacher, work), sources.fetch_packages(work), options.seed)
    Path(layout.PATH).write_bytes(table)
    print(f"Wrote {len(table):,} bytes. In layout.py, set CHECKSUM = 0x{crc32(table[: layout.HEADER_BYTES]):08X}")


if __name__ == "__main__":
    main()
