"""Choose the table's words, and which of them share a row."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from secondbrain.storage.word_table.table import split_words

_NEWER_WORDS = Path(__file__).with_name("newer_words.txt")
_MIN_USES_IN_MANUALS = 6
_MIN_USES_FOR_OWN_ROW = 20
# The teacher's shorter words that no dictionary has are mostly fragments, or the small words of other languages.
_MIN_UNLISTED_LETTERS = 5
# Dictionaries list these small words of other languages. Without them, such a text is not taken for English.
_FOREIGN = frozenset(
    "als auf aus che da das de dei del dem der des di du een ein el en es est et het ich il ist la las le les los mit "  # noqa: SIM905
    "na ne nel och om pas por que qui se si sie su te un una und une van von zu".split()
)
_ENDINGS = {
    "": ("s", "es", "ed", "ing", "er", "est", "ly", "ness"),
    "e": ("ed", "ing", "er", "est"),
    "y": ("ies", "ied", "ier", "iest", "ily"),
}


def tokenize(text: str) -> list[str]:
    return [word.decode(errors="replace") for word in split_words(text)]


def count_words(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in tokenize(text) if word.isascii() and word.isalpha())


def read_newer_words() -> dict[str, str]:
    """Return each of our own words with what it is, or with "" if that is not said."""
    lines = [line for line in _NEWER_WORDS.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    return {word: line.rpartition(":")[0] for line in lines for word in line.rpartition(":")[2].split()}


def choose_words(dictionary: set[str], teacher_words: Sequence[str], manuals: Sequence[str]) -> list[str]:
    technical = {word for word, uses in count_words(manuals).items() if uses >= _MIN_USES_IN_MANUALS}
    common = {word for word in teacher_words if len(word) >= _MIN_UNLISTED_LETTERS}
    return sorted((dictionary | common | technical | set(read_newer_words())) - _FOREIGN)


def find_lemma(word: str, lemmas: Container[str]) -> str | None:
    """Return the dictionary form of a word with a regular ending, such as `stop` for `stopped`."""
    bases = [
        word.removesuffix(ending) + restored
        for restored, endings in _ENDINGS.items()
        for ending in endings
        if word.endswith(ending)
    ]
    bases += [base[:-1] for base in bases if len(base) > 3 and base[-1] == base[-2]]
    found = [base for base in bases if len(base) > 2 and base in lemmas]
    return max(found, key=lambda base: (len(base), base), default=None)


def choose_row_words(words: Sequence[str], lemmas: set[str], common: set[str], uses: Counter[str]) -> dict[str, str]:
    """Map each word to the word whose row it gets: a rare form to its lemma, and any other word to itself."""
    own = lemmas | common | {word for word in words if uses[word] >= _MIN_USES_FOR_OWN_ROW}
    return {word: word if word in own else find_lemma(word, lemmas) or word for word in words}
