"""Fetch the Debian packages that the table is made from, and read their sentences and word lists.

Each source has a licence that lets an MIT project ship what is made from it. Credit any new one in the table's NOTICE.
"""

import gzip
import html
import random
import re
import subprocess
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

# The files of each manual, below usr/share/doc.
_MANUALS = {
    "docker-doc": ["docker-doc/**/*.md*"],
    "jargon-text": ["jargon-text/jargon.txt.gz"],
    "nodejs-doc": ["nodejs/api/*.md*"],
    "postgresql-doc-15": ["postgresql-doc-15/html/*.html"],
    "python-django-doc": ["python-django-doc/html/**/*.html"],
    "python3.11-doc": ["python3.11/html/**/*.html"],
    "rust-doc": [f"rust-doc/html/{book}/*.html" for book in ("book", "reference", "nomicon", "rustc")],
    "sqlite3-doc": ["sqlite3/*.html"],
}
_PACKAGES = ("wordnet-base", "scowl", *_MANUALS)
_SENTENCES_PER_MANUAL = 20_000
_SENTENCE_WORDS = range(5, 41)
_PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")


class Synset(NamedTuple):
    """One meaning in WordNet: the words that have it, its definition, and sentences that use it."""

    offset: str  # with its part of speech, as in `noun00001740`
    lemmas: list[str]
    definition: str
    examples: list[str]
    kind_of: list[str]  # the offsets of the classes that a noun belongs to


def fetch_packages(folder: Path) -> Path:
    """Unpack the packages into `folder`, unless they are there already, and return its `usr/share`."""
    for package in _PACKAGES:
        if not (folder / "usr/share/doc" / package).exists():
            subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
            subprocess.run(["dpkg", "-x", max(folder.glob(f"{package}_*.deb")), folder], check=True)
    return folder / "usr/share"


def read_synsets(share: Path) -> Iterator[Synset]:
    for part in _PARTS_OF_SPEECH:
        for fields, gloss in _read_wordnet_file(share, f"data.{part}"):
            lemmas = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
            yield Synset(
                part + fields[0],
                [lemma.partition("(")[0].replace("_", " ") for lemma in lemmas],
                gloss.partition('"')[0].strip("; "),
                re.findall(r'"([^"]+)"', gloss),
                [part + offset for sign, offset in pairwise(fields) if sign in ("@", "@i") and part == "noun"],
            )


def read_senses(share: Path) -> dict[str, list[list[str]]]:
    """Return the offsets of each lemma's meanings, for each part of speech, the commonest meaning first."""
    senses: dict[str, list[list[str]]] = {}
    for part in _PARTS_OF_SPEECH:
        for fields, _ in _read_wordnet_file(share, f"index.{part}"):
            senses.setdefault(fields[0], []).append([part + offset for offset in fields[-int(fields[2]) :]])
    return senses


def _read_wordnet_file(share: Path, name: str) -> Iterator[tuple[list[str], str]]:
    for line in (share / "wordnet" / name).read_text(encoding="utf-8").splitlines():
        if not line.startswith(" "):  # the licence is indented
            fields, _, gloss = line.partition(" | ")
            yield fields.split(), gloss


def read_word_list(share: Path, max_size: int) -> set[str]:
    """Return the words, names and abbreviations in SCOWL's English lists. Larger sizes have rarer words."""
    words: set[str] = set()
    for path in (share / "dict/scowl").iterdir():
        if path.name.startswith(("english-", "american-", "british-")) and int(path.suffix[1:]) <= max_size:
            words.update(path.read_text(encoding="utf-8").lower().split())
    return {word for word in words if word.isascii() and word.isalpha()}


def read_manual_sentences(share: Path, rng: random.Random) -> Iterator[str]:
    """Yield a sample of the sentences of each programmers' manual."""
    for patterns in _MANUALS.values():
        paths = sorted(path for pattern in patterns for path in (share / "doc").glob(pattern))
        sentences = sorted({sentence for path in paths for sentence in _read_sentences(path)})
        yield from rng.sample(sentences, min(len(sentences), _SENTENCES_PER_MANUAL))


def _read_sentences(path: Path) -> Iterator[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    text = data.decode(errors="replace")
    if path.suffix == ".html":
        paragraphs = [html.unescape(re.sub(r"<[^>]*>", "", part)) for part in re.findall(r"(?s)<p\b.*?</p>", text)]
    else:
        paragraphs = re.sub(r"(?s)```.*?```|<!--.*?-->", "", text).split("\n\n")
    for paragraph in paragraphs:
        for sentence in re.split(r"(?<=[a-z)][.?!]) (?=[A-Z])", " ".join(paragraph.split())):
            words = sentence.split()
            is_prose = sum(word.strip(".,").isalpha() for word in words) > 0.8 * len(words)
            if len(words) in _SENTENCE_WORDS and is_prose:
                yield sentence
