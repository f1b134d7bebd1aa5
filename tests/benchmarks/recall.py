"""Score search on question sets, by words alone and then with meaning.

Meaning comes from the word table, or with --embedding from an endpoint.
"""

import argparse
import math
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from unittest import mock

import question_sets
from question_sets import Corpus
from tables import print_table

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))
from secondbrain import RELEVANT, Brain

DEPTH = 10
MEASURES = ("any@1", "any@5", "MRR@10", "nDCG@10", "Strong")
SIZES = (150, 1000, 10_000)


def measures(found: list[str], right: set[str]) -> tuple[float, ...]:
    def gain(marks: list[bool]) -> float:
        return sum(mark / math.log2(place + 2) for place, mark in enumerate(marks[:DEPTH]))

    marks = [name in right for name in found]
    reciprocal_rank = 1 / (marks.index(True) + 1) if any(marks) else 0
    return any(marks[:1]), any(marks[:5]), reciprocal_rank, gain(marks) / gain([True] * max(1, len(right)))


def add_embedding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--embedding", nargs=2, default=(), metavar=("URL", "MODEL"), help="an embedding endpoint")


@contextmanager
def opened(corpus: Corpus, embedding: Sequence[str]) -> Iterator[Brain]:
    with tempfile.TemporaryDirectory() as vault, tempfile.TemporaryDirectory() as home:
        os.environ["SECONDBRAIN_HOME"] = home  # so that the user's settings play no part
        url, model = embedding or ("", "")
        settings = {"EMBEDDING_URL": url, "EMBEDDING_MODEL": model, "EMBEDDING_TIMEOUT": "60", "RECALL_TIMEOUT": "180"}
        os.environ.update(
            {f"SECONDBRAIN_{key}": value for key, value in settings.items()}, SECONDBRAIN_SEND_PROMPTS="1"
        )
        for name, text in corpus.notes.items():
            Path(vault, f"{name}.md").write_bytes(text.encode())
        with Brain(vault) as brain:
            if embedding:
                brain.embed()
            yield brain


def ask(brain: Brain, corpus: Corpus) -> Iterator[tuple[float, ...]]:
    for question in corpus.questions:
        page = brain.search(question.text, limit=DEPTH)
        if failed := [warning for warning in page.warnings if "embed" in warning or "word vectors" in warning]:
            sys.exit(f"error: {failed[0]}")
        is_strong = any(hit.score >= RELEVANT for hit in page.results)
        yield *measures([Path(hit.path).stem for hit in page.results], question.right), is_strong


def score_set(name: str, corpora: Iterable[Corpus], embedding: Sequence[str]) -> list[str]:
    by_words, with_meaning = [], []
    for corpus in corpora:
        with opened(corpus, embedding) as brain:
            with_meaning += ask(brain, corpus)
            with mock.patch.dict(os.environ, SECONDBRAIN_EMBEDDING_WEIGHT="0"):
                by_words += ask(brain, corpus)
    columns = zip(zip(*by_words, strict=True), zip(*with_meaning, strict=True), strict=True)
    return [name, f"{len(by_words):,}", *(f"{100 * fmean(old):.1f} → {100 * fmean(new):.1f}" for old, new in columns)]


def list_own_sets(folder: Path) -> Iterator[tuple[str, list[Corpus]]]:
    others = question_sets.read_paragraphs(folder)
    unrelated = [
        question_sets.Question(text, set()) for text in question_sets.load(question_sets.OWN_SETS / "unrelated.json")
    ]
    for size in SIZES:
        first, second = (question_sets.own_set(f"reworded_{name}", others[: size - SIZES[0]]) for name in "ab")
        yield f"Reworded A, {len(first.notes):,} notes", [first]
        yield f"Reworded B, {len(second.notes):,} notes", [second]
        yield f"Unrelated, {len(second.notes):,} notes", [second._replace(questions=unrelated)]
    yield "Exact names and codes", [question_sets.own_set("exact", [])]


def list_sets(options: argparse.Namespace) -> Iterator[tuple[str, Iterable[Corpus]]]:
    if options.locomo:
        yield "LoCoMo", question_sets.locomo(options.locomo)
    if options.cranfield:
        yield "Cranfield", question_sets.cranfield(*options.cranfield)
    if options.prefeval:
        yield "PrefEval", question_sets.prefeval(options.prefeval)
    if options.own_sets:
        yield from list_own_sets(options.own_sets)
    if options.manuals:
        yield "Manual pages", question_sets.manuals(options.manuals)
    if options.debian_faq:
        for language in sorted({page.suffixes[-2][1:] for page in options.debian_faq.rglob("*.*.html")}):
            yield f"Debian FAQ, {language}", question_sets.debian_faq(options.debian_faq, language)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=question_sets.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--locomo", type=Path, metavar="CONVERSATIONS")
    parser.add_argument("--cranfield", type=Path, nargs=2, metavar=("ABSTRACTS", "QUESTIONS"))
    parser.add_argument("--prefeval", type=Path, metavar="PAIRS")
    parser.add_argument("--own-sets", type=Path, metavar="HTML_FOLDER")
    parser.add_argument("--manuals", type=Path, metavar="MAN_FOLDER")
    parser.add_argument("--debian-faq", type=Path, metavar="FOLDER")
    add_embedding_option(parser)
    options = parser.parse_args()
    if not (sets := list(list_sets(options))):
        parser.error("name at least one set")
    rows = (score_set(name, corpora, options.embedding) for name, corpora in sets)
    print_table("Search quality in percent, by words → with meaning", ("Set", "Questions", *MEASURES), rows)


if __name__ == "__main__":
    main()
