"""Find the sentences of a conversation that tell what a note says, in its words or nearly so."""

from __future__ import annotations

import re
from binascii import crc32
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from math import ceil
from typing import NamedTuple

from secondbrain.core import stopwords
from secondbrain.storage.index import words
from secondbrain.storage.index.folding import in_one_kana, plain

ERASED = "[forgotten]"
_SENTENCE_END = r"(\n\s*|(?<=[.!?;])[ \t]+|(?<=[。！？；]))"
_STEM_LETTERS = 6
_SMALL = stopwords.of_english() | stopwords.FRAMING | {"user", "uses", "using", "forgotten", "redacted"}
_MANY = 4  # so many words in common are no accident, however long the note
_SHORT_NOTE = 60  # distinct stems
_SHARE = 0.6


class Statement(NamedTuple):
    """One sentence of a note, as the stems of its words."""

    stems: frozenset[Hashable]
    least: int  # of them that a sentence must share; a few words prove more of a short note than of a long one
    around: frozenset[Hashable]  # these, the title's, and in a short note those of the sentences on either side
    is_of_short_note: bool
    code_lengths: frozenset[int]  # of the numbers and identifiers among its stems

    @property
    def fewest(self) -> int:
        """How many of the stems `around` it any sentence that tells it has."""
        return min(self.least, 3) if self.is_of_short_note else self.least

    @property
    def most(self) -> int:
        """How many stems in common are enough, whatever else a sentence holds."""
        return max(self.least, min(len(self.stems), 3), ceil(len(self.stems) * 2 / 3))

    def blurred(self) -> list[object]:
        """The statement as JSON in which no word can be read."""
        stems, around = sorted(map(blur, self.stems)), sorted(map(blur, self.around))
        return [stems, self.least, around, self.is_of_short_note, sorted(self.code_lengths)]


def blur(stem: Hashable) -> int:
    """Hash a stem to so few bits that many words share each value."""
    return crc32(str(stem).encode()) & 0xFFFF


def words_in(text: str) -> list[str]:
    found = re.findall(r"[^\W_]+", words.with_pairs(in_one_kana(plain(words.tidy(text)))).lower())
    return [word for word in found if word not in _SMALL]


@lru_cache(maxsize=50_000)
def stem_of(word: str) -> str:
    if not word.isalpha():
        return word
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word[: -len(ending)][:_STEM_LETTERS]
    return word[:_STEM_LETTERS]


_EVERYDAY = frozenset(map(stem_of, stopwords.EVERYDAY))


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem_of, words_in(text)))


def _cut(text: str) -> list[str]:
    """Cut text into its sentences, with what parts them in between."""
    return re.split(_SENTENCE_END, text)


def statements_of(title: str, body: str) -> list[Statement]:
    """Cut a note into what it states. A short sentence also counts together with the title, which gives its subject."""
    small = frozenset(map(stem_of, stopwords.detect_stopwords(words_in(f"{title}\n{body[:2000]}"))[1]))
    named = _stems(title) - small
    sentences = [stems for sentence in _cut(body)[::2] if (stems := _stems(sentence) - small)]
    size = len(named.union(*sentences))
    least = min(_MANY, max(2, ceil(size / _MANY)))
    statements = set()

    def add(stems: frozenset[str], around: frozenset[str]) -> None:
        code_lengths = frozenset(len(stem) for stem in stems if _is_code(stem))
        statements.add(Statement(stems, least, around, size <= _SHORT_NOTE, code_lengths))

    for number, stems in enumerate(sentences):
        around = named.union(*sentences[max(number - 1, 0) : number + 2]) if size <= _SHORT_NOTE else named | stems
        add(stems, around)
        if len(stems) < max(3, least):
            add(stems | named, around)
    if len(named) > 2 or not sentences:
        add(named, named.union(*sentences[:1]))
    return [statement for statement in statements if len(statement.stems) >= statement.fewest]


def _is_code(stem: str) -> bool:
    """Whether a word is a number or an identifier that few others will have, which a year is not."""
    return len(stem) >= 4 and not stem.isalpha() and not re.fullmatch(r"(?:19|20)\d\d", stem)


class _Sentence(NamedTuple):
    stems: dict[Hashable, str]  # each by the form in which statements hold it
    is_question: bool = False


class Facts:
    """`spelling` turns the stem of a word into the form that the statements hold."""

    def __init__(self, statements: Iterable[Statement], spelling: Callable[[str], Hashable] = str) -> None:
        self._spelling = spelling
        self._statements = list(set(statements))
        self._holders: dict[Hashable, list[int]] = {}  # the statements that have each stem around them
        for number, statement in enumerate(self._statements):
            for stem in statement.around:
                self._holders.setdefault(stem, []).append(number)
        self._fewest = [statement.fewest for statement in self._statements]

    def erased_from(self, turn: Sequence[str], used: Iterable[Statement] = ()) -> list[str]:
        """Return a turn's messages, with each sentence that tells a fact or takes it up replaced.

        `used` are the statements of a note that the turn is known to have used.
        """
        if not self._holders:
            return list(turn)
        messages = [_cut(message) for message in turn]
        sentences = [[self._read(text) for text in pieces[::2]] for pieces in messages]
        told = {*used, *self._told_in(sentences)}
        if not told:
            return list(turn)
        topic = frozenset().union(*(statement.around for statement in told))
        for pieces, own in zip(messages, sentences, strict=True):
            for number, sentence in enumerate(own):
                if _takes_up(sentence, topic):
                    pieces[2 * number] = ERASED
        return ["".join(pieces) for pieces in messages]

    def _read(self, text: str) -> _Sentence:
        return _Sentence({self._spelling(stem): stem for stem in _stems(text)}, text.rstrip().endswith(("?", "？")))

    def _told_in(self, turn: list[list[_Sentence]]) -> Iterator[Statement]:
        everything = {stem for message in turn for sentence in message for stem in sentence.stems}
        for message in turn:
            for before, sentence in pairwise([_Sentence({}), *message]):
                # Counting is cheap, and spares most statements the test.
                stems = sentence.stems.keys() | before.stems.keys()
                counts = Counter(chain.from_iterable(self._holders.get(stem, ()) for stem in stems))
                near = (self._statements[number] for number, count in counts.items() if count >= self._fewest[number])
                yield from (statement for statement in near if _tells(sentence, before, statement, everything))


def _tells(sentence: _Sentence, before: _Sentence, statement: Statement, turn: set[Hashable]) -> bool:
    """`turn` holds the stems of all that was said with the sentence."""
    shared = statement.stems & sentence.stems.keys()
    if not shared:
        return False
    if len(shared) >= statement.least and any(_is_code(sentence.stems[stem]) for stem in shared):
        return True
    if _has_another_value(sentence, statement, turn):
        return False
    if shared != statement.stems and _EVERYDAY.issuperset(sentence.stems[stem] for stem in shared):
        return False
    if sentence.is_question and len(shared) < max(3, statement.most) and (statement.stems - shared).isdisjoint(turn):
        return False  # it only asks about the subject, and no answer gives the rest
    if len(shared | (statement.stems & before.stems.keys())) >= statement.most:
        return True
    # A short note is mostly an agent's wording of what was said, so there a sentence made of its words is enough.
    near = len(statement.around & sentence.stems.keys())
    if statement.is_of_short_note and near >= max(3, len(sentence.stems) * _SHARE):
        return True
    is_half = len(shared) >= max(statement.least, len(statement.stems) / 2)
    return is_half and near == len(sentence.stems)


def _has_another_value(sentence: _Sentence, statement: Statement, turn: set[Hashable]) -> bool:
    """Whether it is only worded alike, as "runs on port 9090" is beside "runs on port 3000"."""
    if not statement.code_lengths or statement.stems <= turn:
        return False
    codes = {key for key, stem in sentence.stems.items() if len(stem) in statement.code_lengths and _is_code(stem)}
    return bool(codes) and codes.isdisjoint(statement.around)


def _takes_up(sentence: _Sentence, topic: frozenset[Hashable]) -> bool:
    """In a turn that tells a fact, a sentence may share one short word with it and stay, or two everyday ones."""
    shared = [sentence.stems[stem] for stem in sentence.stems if stem in topic]
    if _EVERYDAY.issuperset(shared) and len(shared) < min(3, len(sentence.stems)):
        return False
    if len(shared) != 1:
        return bool(shared)
    return len(sentence.stems) <= 2 or len(shared[0]) >= _STEM_LETTERS or not shared[0].isalpha()
