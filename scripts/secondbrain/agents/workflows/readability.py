"""Measure the readability of English prose. Syllables and the passive voice are found by rule of thumb."""

from __future__ import annotations

import re
from typing import NamedTuple

from secondbrain.storage.okf import markdown

LONG = 25  # words
_CODE = "X0x0X"  # counts as one short word, and is in no one's text
_WORD = r"[^\W_]+(?:['’.,-][^\W_]+)*"
_NOT_AN_END = r"(?i)(?:\b(?:mr|mrs|ms|dr|prof|st|vs|e\.g|i\.e|cf|fig|approx)|(?-i:\b[A-HJ-Z]))\.$"
_IRREGULAR = """beaten begun bent bitten blown born bought bound broken brought built caught chosen cut dealt done drawn
    driven eaten fed felt forbidden forgiven forgotten fought found frozen given grown heard held hidden hit hung hurt
    kept known laid led left lent lost made meant met paid put read rebuilt rewritten run said seen sent set shaken
    shot shown shut sold sought spent split spoken spread stolen struck sung taken taught thought thrown told torn
    understood undone withdrawn won worn written"""
_NOT_PASSIVE = "tired excited interested bored married pleased worried scared supposed indeed speed hundred naked"
_PASSIVE = (
    r"(?i)\b(?:am|is|are|was|were|be|been|being|get|gets|got)(?:n['’]t)?"
    r"(?: (?:not|never|also|already|always|often|still|then|now|just|being|[a-z]{2,20}ly)){0,3}"
    rf" (?!(?:{'|'.join(_NOT_PASSIVE.split())})\b)(?:[a-z]{{2,30}}ed|{'|'.join(_IRREGULAR.split())})\b(?!-)"
)


class Figures(NamedTuple):
    """The readability figures of a text."""

    words: int
    sentences: int
    ease: float | None  # Flesch's; None if the text is not in Latin letters
    grade: float | None  # Flesch and Kincaid's
    long: list[tuple[int, str]]  # the longest first, with their words
    passive: list[tuple[str, str]]  # the verb, and its sentence


def split_sentences(text: str) -> list[str]:
    """Split the prose of a text into sentences, without code, headings, tables and URLs. A list item is a sentence."""
    prose = re.sub(r"(?m)^[ \t]*(?:#{1,6} .*|\|.*|\x1a+[ \t]*)$", "", markdown.blank_out_code(text))
    prose = re.sub(r"(?<=\])\([^()\s]{1,2000}\)|[*\[\]]{2}|(?m:^(?:> ?)+)", "", prose)
    prose = re.sub(r"\x1a+|https?://\S*[\w/]", _CODE, prose)
    found: list[str] = []
    for block in re.split(r"\n[ \t]*\n|(?m:^[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+)", prose):
        words: list[str] = []
        pieces = re.sub("(?<=[。！？])", " ", block).split()
        for word, following in zip(pieces, [*pieces[1:], ""], strict=False):
            words.append(word)
            ends = word.rstrip("\"'”’)*_").endswith(tuple(".!?。！？")) and not following[:1].islower()
            if not following or (ends and not re.search(_NOT_AN_END, word[-20:])):
                found.append(" ".join(words).replace(_CODE, "…"))
                words = []
    return [sentence for sentence in found if re.search(_WORD, sentence)]


def count_syllables(word: str) -> int:
    word = re.sub(
        r"(?<=[^aeiouytd])ed$|(?<=[^aeiouysxzcghl])es$|(?<=[aeiouy]l)es?$|(?<=[^aeiouyl])e$", "", word.lower()
    )
    return max(1, len(re.findall(r"[aeiouy]+", word)))


def measure(text: str) -> Figures:
    """Count a text's words and sentences, score it, and list its long and passive sentences."""
    sentences = split_sentences(text)
    sentence_words = [re.findall(_WORD, sentence) for sentence in sentences]
    words = [word for sentence in sentence_words for word in sentence]
    ease = grade = None
    if sum(word.isascii() for word in words) * 2 > len(words):
        words_per_sentence = len(words) / len(sentences)
        syllables_per_word = sum(map(count_syllables, words)) / len(words)
        ease = 206.835 - 1.015 * words_per_sentence - 84.6 * syllables_per_word
        grade = 0.39 * words_per_sentence + 11.8 * syllables_per_word - 15.59
    long = [
        (len(found), sentence) for found, sentence in zip(sentence_words, sentences, strict=True) if len(found) > LONG
    ]
    passive = [(verb[0], sentence) for sentence in sentences if (verb := re.search(_PASSIVE, sentence))]
    return Figures(len(words), len(sentences), ease, grade, sorted(long, key=lambda item: -item[0]), passive)
