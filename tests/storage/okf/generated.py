"""Generate seeded values, YAML as people type it, and whole notes."""

import json
import os

import pytest

TRICKY = [
    "",
    " ",
    "007",
    "no",
    "Yes",
    "null",
    "~",
    "1e3",
    "1_000",
    "0x1F",
    "0o7",
    "12:30",
    "2031-02-03",
    ".5",
    ".inf",
    "2031-02-03 10:00:00",
    "-",
    "- a",
    "---",
    "...",
    "a: b",
    "a:",
    "a #b",
    "#a",
    "[[Home]]",
    "{{date}}",
    "a, b",
    "it's",
    '"q"',
    "back\\slash",
    "*a",
    "&a",
    "!a",
    "|",
    ">",
    "%",
    "@",
    "`",
    "?",
    "=",
    "<<",
    "a?",
    "a:b",
    "/a",
    "two\nlines",
    "end\n",
    "\n\nx\n\n",
    " lead",
    "trail ",
    "a\tb",
    "a\rb",
    "\x1b",
    "\x85",
    "\xa0a",
    "\u2028",
    "\ufeff",
    "Привет",
    "会議",
    "😀",
    "\u3000a",
    "word",
    "some longer words that fold",
    "https://x.test/a#b?c=d",
]
_WORDS = ["alpha", "b2", "Café", "it's", "a:b", "a#b", "x-y", "007", "no", "-1", "a/b.md", 'say"so', "1.5", "~"]
_GARBAGE = [
    *(bytes([byte]) for byte in b"[]{}\"'#:-|>&*!?,\\`\t\r\n \0\xff\xe9"),
    b"\n---\n",
    b": ",
    b"\n  ",
    b"- ",
    b"\n- ",
]
_PARAGRAPHS = [
    "Plain words.",
    "See [[Home#Top|home]] and [it](../a%20b.md).",
    "- one\n- two",
    "| a |\n| - |",
    "Café #tag",
    "```\n# not a heading\n```",
    "> quoted `code`",
    "trailing spaces  ",
    "[ref]: other.md",
]


def seeds(count):
    """Return `count` seeds. Set TEST_SEEDS=100 for a run a hundred times as long."""
    return range(count * int(os.environ.get("TEST_SEEDS", "1")))


def over_seeds(count):
    """Give a test a `seed_range`: a fifth of the seeds in every run, and the rest with --full."""
    every = seeds(count)
    split = len(every) // 5
    ranges = [pytest.param(every[:split], id="quick"), pytest.param(every[split:], id="rest", marks=pytest.mark.slow)]
    return pytest.mark.parametrize("seed_range", ranges)


def some_text(rng):
    return rng.choice(["", " ", "\n"]).join(rng.choices(TRICKY, k=rng.choice([1, 1, 2, 4])))


def some_value(rng, depth=0):
    kind = rng.randrange(8 if depth < 2 else 5)
    if kind < 4:
        return some_text(rng)
    if kind == 4:
        return rng.choice([None, True, False, 0, -7, 0.25, 1.5e-7, 1e22, 10**12])
    if kind == 5:
        return some_mapping(rng, depth + 1)
    return [some_value(rng, depth + 1) for _ in range(rng.randrange(4))]


def some_mapping(rng, depth=0):
    keys = rng.sample(["a", "tags", "two words", "007", "no", "a: b", "é", "-", "a#"], rng.randint(not depth, 4))
    return {key: some_value(rng, depth) for key in keys}


def _scalar(rng, margin):
    words = rng.choices(_WORDS, k=rng.randint(1, 3))
    text = rng.choice([" ", " ", "  ", f"\n{margin} ", f" \n\n{margin}  "]).join(words)
    escaped = json.dumps(some_text(rng).replace("😀", ""))
    return rng.choice([text, text, "'" + text.replace("'", "''") + "'", '"' + text.replace('"', '\\"') + '"', escaped])


def _flow(rng, margin, depth):
    kind = rng.randrange(5 if depth < 3 else 1)
    if kind < 3:
        return _scalar(rng, margin)
    items = [_flow(rng, margin, depth + 1) for _ in range(rng.randrange(4))]
    comma, pad = rng.choice([",", ", ", " , ", f",\n{margin}  ", f", # why\n{margin}  "]), rng.choice(["", " "])
    if kind == 3:
        return f"[{pad}{comma.join(items)}{rng.choice(['', ',']) if items else ''}{pad}]"
    return "{" + pad + comma.join(f"k{number}: {item}" for number, item in enumerate(items)) + pad + "}"


def _after_indicator(rng, margin, depth, of_key):
    """Generate the text that follows `key:` or `-`, to the end of its last line."""
    kind, comment = rng.randrange(8 if depth < 2 else 6), rng.choice(["", "", " # why: [so]", "  "])
    inner = margin + " " * rng.randint(1, 4)
    if kind < 4:
        return f"{rng.choice([' ', ' ', '   ', chr(10) + inner])}{_flow(rng, margin, depth)}{comment}\n"
    if kind == 4:
        return f"{comment}\n"
    if kind == 5:
        lines = ["first", *rng.choices(["a: b", "# kept", "", "  deeper", "- x", "end "], k=rng.randrange(4))]
        body = "".join(f"{inner}{line}\n" if line else "\n" for line in lines)
        return f" {rng.choice('|>')}{rng.choice(['', '-', '+'])}{comment}\n{body}"
    if kind == 6:
        inner = rng.choice([inner, margin]) if of_key else inner
        lines = [f"{inner}-{_after_indicator(rng, inner, depth + 1, False)}" for _ in range(rng.randint(1, 3))]
    else:
        lines = [f"{inner}k{n}:{_after_indicator(rng, inner, depth + 1, True)}" for n in range(rng.randint(1, 3))]
    block = rng.choice(["", "", "\n", "# between\n"]).join(lines)
    compact = not of_key and len(inner) > len(margin) + 1 and rng.random() < 0.5
    return block[len(margin) + 1 :] if compact else f"{comment}\n{block}"


def frontmatter_text(rng):
    keys = rng.sample(["title", "tags", "up", "two words", '"quoted"', "'single'", "é", "a-b "], rng.randint(1, 4))
    margin = rng.choice(["", "", "", "  "])
    gaps = ["", "", "", "\n", "# a comment\n"]
    return "".join(f"{rng.choice(gaps)}{margin}{key}:{_after_indicator(rng, margin, 0, True)}" for key in keys)


def paragraphs(rng):
    return "\n\n".join(rng.choices(_PARAGRAPHS, k=rng.randint(1, 3)))


def note_text(rng):
    extra = rng.choice(["", "sb_relations:\n  - { to: '[[A]]', id: x }\n", "sources: [a.md, {resource: b.md}]\n"])
    return f"---\n{frontmatter_text(rng)}{extra}---\n\n# One\n\n{paragraphs(rng)}\n\nTwo\n---\n{paragraphs(rng)}\n"


def mutated(rng, data):
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(data) + 1)
        data = data[:at] + rng.choice([b"", *_GARBAGE]) + data[at + rng.choice([0, 0, 1, 5]) :]
    return data
