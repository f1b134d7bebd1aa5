"""Fold the letters and spellings that people type for one another, so that any of them finds the others."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator

from secondbrain.core.named_tuple import NamedTuple

_NOT_ASCII = r"[^\x00-\x7f][^A-Za-z]*"
_NOTHING = "\u200d"  # the zero-width joiner, which folds to no character
_VIRAMAS = "\u094d\u09cd\u0a4d\u0acd\u0b4d\u0bcd\u0c4d\u0ccd\u0d4d\u0dca"


def _each(letters: str, folded: str) -> dict[str, str]:
    return dict(zip(letters, folded.split(), strict=True))


_LETTERS = {
    **_each("øłđðħıŧŋəßæœþ", "o l d d h i t n e ss ae oe th"),
    **_each("ØŁĐÐĦŦŊƏẞÆŒÞ", "O L D D H T N E SS Ae Oe Th"),
    **dict.fromkeys("ʼʻʽʹ", " "),  # apostrophes that Unicode counts as letters
    **_each("ςёѐѝґ", "σ е е и г"),
    **_each("ךםןףץװױײ", "כ מ נ פ צ וו וי יי"),
    **dict.fromkeys("أإآٱٲٳ", "ا"),
    **dict.fromkeys("ىیئےۓۍې", "ي"),
    **dict.fromkeys("ةۀہۂۃھە", "ه"),
    **_each("ؤکڪ", "و ك ك"),
    **dict.fromkeys(f"{_NOTHING}\u093c\u09bc\u0a3c\u0abc\u0b3c\u0cbc", ""),  # the nuktas of Indic scripts
    **_each("\u0901\u0949\u0911\u0929\u0931\u0934", "\u0902 \u093e \u0906 \u0928 \u0930 \u0933"),  # Devanagari
    **_each("\u0a70\u09ce", "\u0a02 \u09a4\u09cd"),  # Gurmukhi's two nasal signs; Bengali's final t
    **{chillu: f"{letter}\u0d4d" for chillu, letter in zip("ൺൻർൽൾൿ", "ണനരലളക", strict=True)},  # Malayalam
    **_each("\u0e33\u0eb3", "\u0e33 \u0eb3"),  # Thai and Lao `am` stays one letter
    **_each("ヵヶ", "カ ケ"),
}
# A second spelling, which cannot take the place of the first: `ü` is typed both as `u` and as `ue`.
_SPELT_OUT = _each("äöüøåÄÖÜØÅ", "ae oe ue oe aa Ae Oe Ue Oe Aa") | dict.fromkeys("\u200c\u05f3\u05f4", "")
_TWO_WAYS = f"[{''.join(_SPELT_OUT)}]"
_WORD_OF_TWO_WAYS = r"[A-Za-z\u00c0-\u024f\u05d0-\u05f4\u0620-\u06ff\u200c]{2,}"
_SEQUENCES = (
    r"[\u0919\u091e\u0923\u0928\u092e]\u094d(?=[\u0915-\u0918\u091a-\u091d\u091f-\u0922\u0924-\u0927\u092a-\u092d])"
    rf"|[{_VIRAMAS}]\u200c"
    r"|\u0e40\u0e40|\u0e4d[\u0e48-\u0e4b]?\u0e32"
    r"|[\uff66-\uff9d][\uff9e\uff9f]|ヴ[ァィェォ]?"
)
_SHORTER = {"\u0e40\u0e40": "\u0e41", "ヴァ": "バ", "ヴィ": "ビ", "ヴェ": "ベ", "ヴォ": "ボ", "ヴ": "ブ"}
_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}


class Table(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        self[code] = converted = self._convert(chr(code))
        return converted

    def apply(self, text: str) -> str:
        return text if text.isascii() else re.sub(_NOT_ASCII, lambda run: run[0].translate(self), text)


def _fold_character(char: str) -> str:
    if char.isascii() or char in _LETTERS:
        return _LETTERS.get(char, char)
    category = unicodedata.category(char)
    if category[0] not in "LNM" or "\ufe00" <= char <= "\ufe0f":
        return " "
    if category == "Nd":
        return str(unicodedata.decimal(char))
    if category == "Mn" and char < "\u0900":  # vowel marks, which few people type
        return ""
    base = unicodedata.normalize("NFD", char)[0]
    # Another width or shape; a Latin or Greek letter without its accents; the small letter.
    for simpler in (unicodedata.normalize("NFKC", char), base if base < "\u0400" else char, char.lower()):
        if simpler != char:
            return "".join(map(_fold_character, simpler))
    return char


_FOLDED = Table(_fold_character)
_FOLDED_SPELT_OUT = Table(lambda char: _SPELT_OUT.get(char, _FOLDED[ord(char)]))


def _fold_sequence(found: re.Match[str]) -> str:
    """One letter for the several that were typed in its place, padded to their length."""
    typed = found[0]
    if typed[-1] == "\u200c":
        folded = typed[0]
    elif typed[-1] == "\u094d":  # Devanagari writes a nasal before a stop as a letter or as a dot
        folded = "\u0902"
    elif typed[-1] == "\u0e32":  # Thai `am` in two parts, around any tone mark
        folded = typed[1:-1] + "\u0e33"
    else:
        folded = _SHORTER.get(typed) or unicodedata.normalize("NFKC", typed)
    return folded.ljust(len(typed), _NOTHING)


def _with_sequences_folded(text: str) -> str:
    return text if text.isascii() else re.sub(_SEQUENCES, _fold_sequence, text)


def plain(tidied: str) -> str:
    """The text with its letters folded, and with any punctuation outside ASCII as a space. ASCII keeps its case."""
    return _FOLDED.apply(_with_sequences_folded(tidied))


def spelt_out(tidied: str) -> str:
    """The same in the second spelling: `Mueller` for `Müller`, and a Persian word without its half space."""
    return _FOLDED_SPELT_OUT.apply(_with_sequences_folded(tidied))


def words_of_two_spellings(tidied: str) -> list[str]:
    """The words, as written, that `plain` and `spelt_out` fold differently."""
    if tidied.isascii() or not (two_ways := re.compile(_TWO_WAYS)).search(tidied):
        return []
    return list(filter(two_ways.search, re.findall(_WORD_OF_TWO_WAYS, tidied)))


def in_one_kana(text: str) -> str:
    """The text with hiragana for its katakana. It is a step of its own, since a question weighs the two differently."""
    return text if text.isascii() else re.sub("[\u30a1-\u30f6]+", lambda run: run[0].translate(_HIRAGANA), text)


class Spelling(NamedTuple):
    """A folded text, and the way back to the text that it was folded from."""

    text: str
    uneven: list[tuple[int, int]]  # after each character that changed length: the offset here, and the offset there

    def source_offset(self, offset: int) -> int:
        if not self.uneven:
            return offset
        from bisect import bisect_left

        following = bisect_left(self.uneven, (offset + 1, 0))
        here, there = self.uneven[following - 1] if following else (0, 0)
        # An offset may lie within the letters that one character became.
        return min([there + offset - here, *(limit for _, limit in self.uneven[following : following + 1])])


def spellings(tidied: str) -> Iterator[Spelling]:
    """The text as the index holds its words: folded, and then spelt out too if that differs."""
    if tidied.isascii():
        yield Spelling(tidied, [])
        return
    text = _with_sequences_folded(tidied)
    for table in (_FOLDED, _FOLDED_SPELT_OUT) if re.search(_TWO_WAYS, text) else (_FOLDED,):
        uneven, growth = [], 0
        if characters := "".join(sorted(char for char in set(text) if len(table[ord(char)]) != 1)):
            for found in re.finditer(f"[{characters}]", text):
                growth += len(table[ord(found[0])]) - 1
                uneven.append((found.end() + growth, found.end()))
        yield Spelling(in_one_kana(table.apply(text)), uneven)
