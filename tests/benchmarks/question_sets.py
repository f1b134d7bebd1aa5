"""Load the question sets that search is scored on. No public data is in this project: you supply it.

LoCoMo (snap-research/LoCoMo, CC BY-NC 4.0) was labelled by its authors, Maharana and others. Give its JSON list of
conversations. Each becomes a vault with one dated note per sitting. Questions of categories 1 to 4 are asked; a note
is right if it holds any of the evidence.

The Cranfield collection was judged by Cyril Cleverdon's project. Give two JSON lists: the abstracts as
{id, title, text}, and the questions as {text, relevant: [id, ...]}. Each abstract becomes a note.

PrefEval (amazon-science/PrefEval, CC BY-NC 4.0) is by Zhao and others. Give a JSON list of {preference, question}. It
is dealt into five vaults of preferences, and each question is a request to which one of them applies.

The Debian FAQ, by the Debian project, comes in many languages as the packages debian-faq and debian-faq-*. Give the
folder of its HTML. Each answer becomes a note without its heading, and the heading is the question.

The sets in `questions/` are model-written and model-labelled, and their people are fictional. `reworded_*.json` asks
for a note in other words than its own, and `exact.json` by a name, code or number. For larger vaults, give a folder of
English HTML, whose paragraphs become the other notes. `manuals.json` asks about commands in everyday words: give a
folder of manual pages, each of which becomes a note. No note answers anything in `unrelated.json`.
"""

import gzip
import html
import json
import random
import re
import subprocess
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

OWN_SETS = Path(__file__).with_name("questions")


class Question(NamedTuple):
    text: str
    right: set[str]  # the names of notes


class Corpus(NamedTuple):
    notes: dict[str, str]  # by name
    questions: list[Question]


def load(path: Path) -> Any:
    return json.loads(path.read_bytes())


def note(key: str, value: object, body: str) -> str:
    return f"---\ntype: Note\n{key}: {value}\n---\n\n{body}\n"


def plain(markup: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", markup)).split())


def spoken(turn: dict[str, str]) -> str:
    photo = turn.get("blip_caption")
    return f"{turn['speaker']}: {turn['text'].strip()}" + (f" [photo: {photo}]" if photo else "")


def locomo(path: Path) -> Iterator[Corpus]:
    for sample in load(path):
        conversation, corpus = sample["conversation"], Corpus({}, [])
        for key in conversation:
            if (number := key.removeprefix("session_")).isdigit():
                held = datetime.strptime(conversation[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
                corpus.notes[f"D{number}"] = note("created", held.date(), "\n\n".join(map(spoken, conversation[key])))
        for asked in sample["qa"]:
            # Evidence is written D3:12, for sitting and turn, with a few slips such as D:3:12 and D03:12.
            cited = {f"D{number}" for number in re.findall(r"D:?0*(\d+):\d", " ".join(asked["evidence"]))}
            if asked["category"] <= 4 and (right := cited.intersection(corpus.notes)):
                corpus.questions.append(Question(asked["question"], right))
        yield corpus


def cranfield(abstracts: Path, questions: Path) -> Iterator[Corpus]:
    yield Corpus(
        {str(paper["id"]): note("title", json.dumps(paper["title"]), paper["text"]) for paper in load(abstracts)},
        [Question(asked["text"], set(map(str, asked["relevant"]))) for asked in load(questions)],
    )


def debian_faq(folder: Path, language: str) -> Iterator[Corpus]:
    corpus = Corpus({}, [])
    for page in sorted(folder.rglob(f"*.{language}.html")):
        text = page.read_text(encoding="utf-8").partition('<div class="navfooter">')[0]
        parts = re.split(r'(?s)<h[23] class="title">(.*?)</h[23]>', text)
        for heading, answer in zip(parts[1::2], parts[2::2], strict=True):
            if len(body := "\n\n".join(map(plain, answer.split("</p>"))).strip()) >= 40:
                corpus.notes[name := f"n{len(corpus.notes)}"] = body
                corpus.questions.append(Question(plain(heading).lstrip("0123456789. "), {name}))
    yield corpus


def prefeval(path: Path) -> Iterator[Corpus]:
    for start in range(5):
        pairs = dict(enumerate(load(path)[start::5]))
        yield Corpus(
            {str(number): pair["preference"] for number, pair in pairs.items()},
            [Question(pair["question"], {str(number)}) for number, pair in pairs.items()],
        )


def read_paragraphs(folder: Path) -> list[str]:
    """Return the paragraphs of all HTML pages below a folder, in a seeded random order."""
    pages = (page.read_text(encoding="utf-8", errors="replace") for page in folder.rglob("*.html"))
    found = {plain(part) for page in pages for part in re.findall(r'(?s)<p\b.*?</p>|<div class="para">.*?</div>', page)}
    paragraphs = sorted(text for text in found if 80 <= len(text) <= 1000)
    random.Random(1).shuffle(paragraphs)
    return paragraphs


def own_set(name: str, other_notes: list[str]) -> Corpus:
    items = dict(enumerate(load(OWN_SETS / f"{name}.json")))
    notes = {f"n{number}": note("title", json.dumps(item["title"]), item["text"]) for number, item in items.items()}
    return Corpus(
        notes | {f"other{number}": text for number, text in enumerate(other_notes)},
        [Question(item["question"], {f"n{number}"}) for number, item in items.items()],
    )


def manuals(folder: Path) -> Iterator[Corpus]:
    notes = {}
    for page in sorted(folder.glob("man[18]/*.gz")):
        if not page.is_symlink():
            command = ["groff", "-man", "-t", "-Tascii", "-P-cbou", "-rLL=5000n", "-rHY=0"]
            shown = subprocess.run(command, input=gzip.decompress(page.read_bytes()), capture_output=True).stdout
            lines = [" ".join(line.split()) for line in shown.decode().splitlines()[1:-1]]
            notes[page.name.rsplit(".", 2)[0]] = re.sub(r"(?m)^[A-Z][A-Z ]+$", r"## \g<0>", "\n".join(lines).strip())
    asked = (Question(item["question"], notes.keys() & item["pages"]) for item in load(OWN_SETS / "manuals.json"))
    yield Corpus(notes, [question for question in asked if question.right])
