"""Take a question apart. What a user typed reaches FTS5 only as quoted runs of letters and digits."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import groupby

from secondbrain.core import stopwords
from secondbrain.core.date_parsing import MONTHS, Period, mentions
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.storage.index import folding, words

WORD, LITERAL, SYMBOL, PHRASE = range(4)
_MOST_PARTS, _SPLIT_CHARACTERS = 200, 80
_FRAMING, _DATE_WORD, _COMPOUND, _ONE_CHARACTER, _KANA = 0.4, 0.3, 0.5, 0.25, 0.1
_PARTICLES = "은는이가을를에의도와과로"
_ALSO_NAMES = ("May", "Will", "Don")
_CHUNK = r'(-?)(?:"([^"]*)"|(\S+))'
_SPELT_OUT_VOWEL = r"(?i)(?<=[ao])e|(?<=[^aeq]u)e|(?<=\bu)e|(?<=a)a"  # the second letter of it
_QUOTES = str.maketrans("“”„«»", '"""""')
_NOT_WORD = dict.fromkeys((code for code in range(128) if not chr(code).isalnum()), " ")


class QuestionPart(NamedTuple):
    """One thing to look for: a WORD, a LITERAL piece of unspaced text, a SYMBOL such as `c++`, or a PHRASE."""

    text: str
    kind: int
    weight: float = 1.0
    counts: bool = True  # whether a note that lacks it is the less relevant for that
    is_name: bool = False  # it has a capital where a sentence does not ask for one
    spelt_out: str = ""  # its second spelling, such as `mueller` for `Müller`


class Question(NamedTuple):
    parts: list[QuestionPart]
    required: list[str]  # FTS5 expressions
    excluded: list[str]
    periods: list[Period]
    language: str | None


def pieces(text: str) -> list[str]:
    """The words of plain text, and its runs of unspaced characters."""
    found = text.translate(_NOT_WORD).split()
    if text.isascii():
        return found
    return ["".join(run) for word in found for _, run in groupby(word, words.is_unspaced)]


def phrase_match(text: str) -> str:
    """The FTS5 expression for these words in this order."""
    found = pieces(folding.in_one_kana(text.lower()))
    tokens = [token for piece in found for token in ([*_pairs(piece), piece[-1]] if _is_run(piece) else [piece])]
    if found and _is_run(found[-1]):  # in a note the run may go on, so its last character has a partner there
        return f'"{" ".join(tokens[:-1])}"' if len(found[-1]) > 1 else f'"{" ".join(tokens)}"*'
    return f'"{" ".join(tokens)}"'


def any_of(matches: Sequence[str]) -> str:
    return f"({' OR '.join(matches)})"


def _is_run(piece: str) -> bool:
    return words.is_unspaced(piece[0])


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def symbol_match(symbol: str) -> str:
    letters = symbol.rstrip("+#")
    return f'"{words.symbol_word(letters, symbol[len(letters) :])}"'


def parse(text: str, today: date, *, as_prose: bool = False, is_flag: Callable[[str, str], bool]) -> Question:
    """`is_flag` says whether some note has the second word as an option of the first, as in `tar -xzf`."""
    tidied = words.tidy(text).translate(_QUOTES)
    if as_prose:
        tidied = " ".join(word.lstrip("-") for word in tidied.replace('"', " ").split())
    typed = [(minus, quoted or bare, not bare) for minus, quoted, bare in re.findall(_CHUNK, tidied)]
    chunks = [(minus, folding.plain(chunk), quoted) for minus, chunk, quoted in typed]
    spelt_out = {folding.plain(chunk): folding.spelt_out(chunk) for _, chunk, _ in typed}
    # `-draft` excludes. `--force`, `-5` and `-v` are words, and so is `-rf` when there is nothing else.
    wanted: list[tuple[str, str, bool]] = []
    excluded: list[tuple[str, str, bool]] = []
    for minus, chunk, quoted in chunks:
        if pieces(chunk):
            excludes = minus and (quoted or (_can_exclude(chunk) and not (wanted and is_flag(wanted[-1][1], chunk))))
            (excluded if excludes else wanted).append((minus, chunk, quoted))
    if not wanted:
        wanted, excluded = excluded, []
    lowered = " ".join(chunk[1] for chunk in wanted).lower()
    dates = list(mentions(lowered, today))
    parts = [part for _, chunk, quoted in wanted for part in _parts(chunk, quoted)]
    language, small = stopwords.detect_stopwords([part.text for part in parts])
    names = _capitalised([chunk[1] for chunk in wanted])
    small -= {name.lower() for name in names if name.isupper() or name in _ALSO_NAMES}
    lower_names = {name.lower() for name in names}
    kept = {part.text: part._replace(is_name=part.text in lower_names) for part in parts if part.text not in small}
    if language == stopwords.ENGLISH:
        kept |= {word: kept[word]._replace(weight=_FRAMING) for word in stopwords.FRAMING.intersection(kept)}
    for _, start, end in dates:
        _set_aside_date(kept, pieces(lowered[start:end]))
    if not any(part.counts for part in kept.values()):
        if as_prose and "?" not in text:  # "do it today"
            kept, dates = {}, []
        elif not as_prose and not dates:  # "to be or not to be"
            kept = {part.text: _as_only_word(part) for part in parts}
    return Question(
        _in_every_spelling(kept, tidied)[:_MOST_PARTS],
        [_exact(chunk, spelt_out[chunk]) for _, chunk, quoted in wanted if quoted],
        [_exact(chunk, spelt_out[chunk]) for _, chunk, _ in excluded],
        [mention.period for mention in dates],
        language,
    )


def _as_only_word(part: QuestionPart) -> QuestionPart:
    """In a query of nothing else, hiragana spells a word and is not grammar."""
    return part._replace(weight=1.0, counts=True) if part.kind == LITERAL and part.weight == _KANA else part


def _in_every_spelling(parts: dict[str, QuestionPart], tidied: str) -> list[QuestionPart]:
    """The parts as the index spells them, each with any second spelling that the question's own letters suggest."""
    for word in folding.words_of_two_spellings(tidied):
        halves, whole = folding.plain(word).lower().split(), folding.spelt_out(word).lower()
        if whole.isalpha():
            parts = parts | {half: parts[half]._replace(spelt_out=whole) for half in halves if half in parts}
    return [part._replace(text=folding.in_one_kana(part.text)) for part in parts.values()]


def _set_aside_date(parts: dict[str, QuestionPart], spelt: list[str]) -> None:
    """A note may spell out `May 2023` too, but its `last week` is another week. A lone `2049` may be no year."""
    if len(spelt) > 1 or not spelt[0].isdigit():
        for word in spelt:
            parts.pop(word, None)
            if len(spelt) == 1 or word in MONTHS or word[0].isdigit():
                parts[word] = QuestionPart(word, WORD, _DATE_WORD, counts=False)


def _can_exclude(chunk: str) -> bool:
    return chunk[0].isalpha() and (len(chunk) > 1 or _is_run(chunk))


def _capitalised(chunks: list[str]) -> set[str]:
    """`Atlas`, `IT`, or the `D` of Vitamin D; but not a sentence's first word, nor any if all is shouted."""
    if all(chunk == chunk.upper() for chunk in chunks):
        return set()
    return {
        piece
        for before, chunk in zip([".", *chunks], chunks, strict=False)
        for piece in pieces(chunk)
        if piece[0].isupper() and piece not in ("I", "AND", "OR", "NOT")
        if not before.endswith((".", "?", "!", ":")) or (piece.isupper() and len(piece) > 1)
    }


def _symbols(chunk: str) -> list[str]:
    if "++" not in chunk and "#" not in chunk:
        return []
    return [words.word_before(chunk, end.start()).lower() + end[0] for end in re.finditer(words.SYMBOL_ENDING, chunk)]


def _exact(chunk: str, spelt_out: str) -> str:
    """The FTS5 expression for just these words in this order, in either spelling."""
    phrases = [phrase_match(text) for text in dict.fromkeys([chunk, spelt_out])]
    # A phrase in a note has only the first spelling, so the second is looked for anywhere in that note.
    for first, second_words in _first_spellings(chunk):
        phrases.append("(" + " AND ".join(map(phrase_match, [first, *second_words])) + ")")
    return "(" + " AND ".join([any_of(phrases), *map(symbol_match, _symbols(chunk))]) + ")"


def _first_spellings(chunk: str) -> Iterator[tuple[str, list[str]]]:
    """Each text that `chunk` may be the second spelling of, with the words of `chunk` that differ from it."""
    if long_words := [word for word in pieces(chunk) if re.search(_SPELT_OUT_VOWEL, word)]:
        yield re.sub(_SPELT_OUT_VOWEL, "", chunk), long_words
    if not chunk.isascii() and len(chunk) <= _SPLIT_CHARACTERS:
        for word in re.finditer("[\u05d0-\u06d3]+", chunk):  # Hebrew or Persian, which may have lost a mark within
            yield from ((f"{chunk[:at]} {chunk[at:]}", [word[0]]) for at in range(word.start() + 1, word.end()))


def _parts(chunk: str, quoted: bool) -> Iterator[QuestionPart]:
    symbols = _symbols(chunk)
    yield from (QuestionPart(symbol, SYMBOL) for symbol in symbols)
    found = [piece for piece in pieces(chunk) if not any(piece.lower() == name.rstrip("+#") for name in symbols)]
    for piece in found:
        if _is_run(piece):
            yield from _run_parts(piece)
        elif not piece[1:].islower() and len(humps := words.split_humps(piece)) > 1:
            yield QuestionPart(piece.lower(), WORD)
            yield QuestionPart(" ".join(humps).lower(), PHRASE, 1.0, counts=False)
            yield from (QuestionPart(hump.lower(), WORD, _COMPOUND, counts=False) for hump in humps if len(humps) > 2)
        else:
            yield QuestionPart(piece.lower(), WORD)
    # `pay-api` and `node.js` are one thing, which notes also spell `payApi` and `nodejs`. `Anna's` is not.
    joined = not quoted and re.search(r"[A-Za-z0-9][-_./:@][A-Za-z0-9]", chunk) and chunk.isascii()
    if 1 < len(found) <= 12 and (quoted or joined):
        yield QuestionPart(" ".join(found).lower(), PHRASE, 1.0 if quoted else _COMPOUND, counts=False)
        if joined and all(map(str.isalpha, found)):
            yield QuestionPart("".join(found).lower(), WORD, counts=False)


def _run_parts(run: str) -> Iterator[QuestionPart]:
    """Pairs carry the meaning, unless they are hiragana, which is mostly grammar. A Han character has some alone."""
    if len(run) > 1 and run[-1] in _PARTICLES:  # Korean glues these to a noun, which a note may have with another
        yield QuestionPart(run[-2:], LITERAL, _ONE_CHARACTER if len(run) > 2 else 1.0, counts=False)
        run = run[:-1]
    if len(run) == 1:
        yield QuestionPart(run, LITERAL, _KANA if _is_hiragana(run) else 1.0)
    for pair in _pairs(run):
        kana = sum(map(_is_hiragana, pair))
        yield QuestionPart(pair, LITERAL, (1.0, _ONE_CHARACTER, _KANA)[kana], counts=not kana or kana == len(run))
    if len(run) > 2:
        yield from (
            QuestionPart(char, LITERAL, _ONE_CHARACTER, counts=False) for char in run if "\u3400" <= char <= "\u9fff"
        )


def _is_hiragana(char: str) -> bool:
    return "\u3040" <= char <= "\u309f"
