"""The pages of the manual, and the examples on them."""

import re
import shlex
from typing import NamedTuple

from support import ROOT

PAGES = sorted(path for pattern in ("*.md", "docs/**/*.md", "references/**/*.md") for path in ROOT.glob(pattern))
# A pattern that missed a folder would leave its pages unchecked, and every test would still pass.
assert len(PAGES) >= 55, f"Only {len(PAGES)} pages were found."


class Example(NamedTuple):
    command: str
    shows: str  # what its comment says that it prints, after an arrow


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    """Return the language and the text of each fenced block, in order."""
    found = re.findall(r"(?ms)^( *)```(\w*)\n(.*?)^\1```", page.read_text(encoding="utf-8"))
    return [(language, re.sub(f"(?m)^{margin}", "", text)) for margin, language, text in found]


def outside_blocks(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def shell_examples(page):
    lines = "".join(text for language, text in blocks(page) if language == "sh").replace("\\\n", "").splitlines()
    parts = (f" {line}".partition(" # ") for line in lines)
    return [Example(command.strip(), comment.partition("→ ")[2]) for command, _, comment in parts if command.strip()]


def python_blocks(page):
    """Return a page's Python examples, less the new command that `test_adding.py` runs in a copy of the package."""
    return [text for language, text in blocks(page) if language == "python" and "COMMANDS +=" not in text]


def programs(command):
    """Return the words of each program that a command starts, without the variables that are set for it."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    found = [[]]
    for word in lexer:
        if word in ("&&", "||", "|", ";", "&", "(", ")"):
            found.append([])
        elif found[-1] or not re.match(r"[A-Z_]+=", word):
            found[-1].append(word)
    return [words for words in found if words]


def brain_arguments(words):
    """Return the arguments that a program gives to `brain`, or None if it is another program."""
    for start, implied in ((["brain"], []), (["python3", "scripts/brain_cli.py"], []), (["./install.sh"], ["install"])):
        if words[: len(start)] == start:
            return implied + words[len(start) :]
    return None
