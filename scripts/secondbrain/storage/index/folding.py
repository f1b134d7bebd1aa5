"""Fold the letters and spellings that people type for one another, so that any of them finds the others."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator

from secondbrain.core.named_tuple import NamedTuple

_NOT_ASCII = r"[^\x00-\x7f][^A-Za-z]*"
_NOTHING = "\u200d"  # the zero-width joiner, which folds to no character
_VIRAMAS = "\u094d\u09cd\u0a4d\u0acd\u0b4d\u0bcd\u0c4d\u0ccd\u0d4d\u0dca"


def _map_letters(letters: str, folded: str) -> dict[str, str]:
    """Map each letter to the space-separated replacement at the same position."""
    return dict(zip(letters, folded.split(), strict=True))


_LETTERS = {
    **_map_letters("øłđðħıŧŋəßæœþ", "o l d d h i t n e ss ae oe th"),
    **_map_letters("ØŁĐÐĦŦŊƏẞÆŒÞ", "O L D D H T N E SS Ae Oe Th"),
    **dict.fromkeys("ʼʻʽʹ", " "),  # apostrophes that Unicode counts as letters
    **_map_letters("ςёѐѝґ", "σ е е и г"),
    **_map_letters("ךםןףץװױײ", "כ מ נ פ צ וו וי יי"),
    **dict.fromkeys("أإآٱٲٳ", "ا"),
    **dict.fromkeys("ىیئےۓۍې", "ي"),
    **dict.fromkeys("ةۀہۂۃھە", "ه"),
    **_map_letters("ؤکڪ", "و ك ك"),
    **dict.fromkeys(f"{_NOTHING}\u093c\u09bc\u0a3c\u0abc\u0b3c\u0cbc", ""),  # the nuktas of Indic scripts
    **_map_letters("\u0901\u0949\u0911\u0929\u0931\u0934", "\u0902 \u093e \u0906 \u0928 \u0930 \u0933"),  # Devanagari
    **_map_letters("\u0a70\u09ce", "\u0a02 \u09a4\u09cd"),  # Gurmukhi's two nasal signs; Bengali's final t
    **{chillu: f"{letter}\u0d4d" for chillu, letter in zip("ൺൻർൽൾൿ", "ണനരലളക", strict=True)},  # Malayalam
    **_map_letters("\u0e33\u0eb3", "\u0e33 \u0eb3"),  # Thai and Lao `am` stays one letter
    **_map_letters("ヵヶ", "カ ケ"),
}
# A second spelling, which cannot take the place of the first: `ü` is typed both as `u` and as `ue`.
_SPELT_OUT = _map_letters("äöüøåÄÖÜØÅ", "ae oe ue oe aa Ae Oe Ue Oe Aa") | dict.fromkeys("\u200c\u05f3\u05f4", "")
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


def _simplify(han: str) -> str:
    """Return the simplified form of a Chinese character."""
    from .han_variants import SIMPLIFIED, TRADITIONAL

    position = TRADITIONAL.find(han)
    return han if position < 0 else SIMPLIFIED[position]


def _fold_character(char: str) -> str:
    if char.isascii() or char in _LETTERS:
        return _LETTERS.get(char, char)
    if "\u3400" <= char <= "\u9fff":
        return _simplify(char)
    category = unicodedata.category(char)
    if category[0] not in "LNM" or "\ufe00" <= char <= "\ufe0f":
        return " "
    if category == "Nd":
        return str(unicodedata.decimal(char))
    if category == "Mn" and char < "\u0900":  # vowel marks, which few people type
        return ""
    base = unicodedata.normalize("NFD", char)[0]
    # Try in turn: the standard width and shape, a Latin or Greek letter without its accents, and lower case.
    for simpler in (unicodedata.normalize("NFKC", char), base if base < "\u0400" else char, char.lower()):
        if simpler != char:
            return "".join(map(_fold_character, simpler))
    return char


_FOLDED = Table(_fold_character)
_FOLDED_SPELT_OUT = Table(lambda char: _SPELT_OUT.get(char, _FOLDED[ord(char)]))


def _fold_sequence(found: re.Match[str]) -> str:
    """Return the one letter that a sequence was typed for, padded to the length of the sequence."""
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


def _fold_sequences(text: str) -> str:
    return text if text.isascii() else re.sub(_SEQUENCES, _fold_sequence, text)


def fold_letters(tidied: str) -> str:
    """Fold the text's letters, and turn punctuation outside ASCII into spaces. ASCII keeps its case."""
    return _FOLDED.apply(_fold_sequences(tidied))


def spell_out(tidied: str) -> str:
    """Fold the text into its second spelling: `Mueller` for `Müller`, and a Persian word without its half space."""
    return _FOLDED_SPELT_OUT.apply(_fold_sequences(tidied))


def find_words_with_two_spellings(tidied: str) -> list[str]:
    """Return the words, as written, that have two different folded spellings."""
    if tidied.isascii():
        return []
    two_ways = re.compile(_TWO_WAYS)
    if not two_ways.search(tidied):
        return []
    return list(filter(two_ways.search, re.findall(_WORD_OF_TWO_WAYS, tidied)))


def to_hiragana(text: str) -> str:
    """Replace katakana with hiragana. This is a separate step, since a query weighs the two differently."""
    return text if text.isascii() else re.sub("[\u30a1-\u30f6]+", lambda run: run[0].translate(_HIRAGANA), text)


class Spelling(NamedTuple):
    """A folded text, and the way back to the text that it was folded from."""

    text: str
    uneven: list[tuple[int, int]]  # (folded offset, original offset) after each character that changed length

    def source_offset(self, offset: int) -> int:
        """Convert an offset in the folded text to one in the original."""
        if not self.uneven:
            return offset
        from bisect import bisect_left

        following = bisect_left(self.uneven, (offset + 1, 0))
        folded_start, source_start = self.uneven[following - 1] if following else (0, 0)
        source = source_start + offset - folded_start
        if following < len(self.uneven):  # the offset may lie within the letters that one character became
            return min(source, self.uneven[following][1])
        return source


def list_spellings(tidied: str) -> Iterator[Spelling]:
    """Yield the text as the index holds its words: folded, and then in its second spelling if it has one."""
    if tidied.isascii():
        yield Spelling(tidied, [])
        return
    text = _fold_sequences(tidied)
    tables = [_FOLDED]
    if re.search(_TWO_WAYS, text):
        tables.append(_FOLDED_SPELT_OUT)
    for table in tables:
        uneven = []
        growth = 0
        if characters := "".join(sorted(char for char in set(text) if len(table[ord(char)]) != 1)):
            for found in re.finditer(f"[{characters}]", text):
                growth += len(table[ord(found[0])]) - 1
                uneven.append((found.end() + growth, found.end()))
        yield Spelling(to_hiragana(table.apply(text)), uneven)
