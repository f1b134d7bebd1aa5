"""Edits of random JSON, judged by real parsers: ours is added, the rest means the same, and removal is exact."""

import json
import random
import shutil
import subprocess

import pytest

from admin.hosts.machine import needs_node
from secondbrain.admin.hosts.jsonc import Json
from secondbrain.admin.hosts.settings import Settings

NODE = shutil.which("node")
over_seeds = pytest.mark.parametrize("seeds", [range(100), pytest.param(range(100, 400), marks=pytest.mark.slow)])
TEXTS = ["", "a b", "http://x/*y*/", '",]', ",}", "é😀", "\\", "# no", "\n[mcp_servers.second-brain]\n", "'", "\x7f"]


def json_text(rng, comments):
    newline = rng.choice(["\n", "\r\n"])
    gaps = ["", "", " ", newline, newline + "  ", newline + "\t"]
    if comments:
        gaps += [f' // a, "b}} {newline}', "/* ], */", f"/*{newline}// */ "]

    def gap():
        return rng.choice(gaps) + rng.choice(gaps)

    def joined(opening, items, closing):
        last = rng.choice(["", "," + gap()]) if items and comments else ""
        return opening + (",".join(gap() + item + gap() for item in items) or gap()) + last + closing

    def table(pairs):
        rng.shuffle(pairs)
        return joined("{", [f"{json.dumps(key)}{gap()}:{gap()}{text}" for key, text in pairs], "}")

    def pairs(depth):
        return [(key, value(depth)) for key in rng.sample(TEXTS, rng.randrange(3))]

    def array(depth):
        return joined("[", [value(depth) for _ in range(rng.randrange(3))], "]")

    def value(depth):
        kind = rng.randrange(4 if depth else 2)
        if kind < 2:
            return json.dumps(rng.choice([*TEXTS, 1.5, None, True]), ensure_ascii=bool(kind))
        return array(depth - 1) if kind == 2 else table(pairs(depth - 1))

    hooks = table(pairs(1) + [("Stop", array(1))] * rng.randrange(2))
    ours = [("servers", table(pairs(1)))] * rng.randrange(2) + [("hooks", hooks)] * rng.randrange(2)
    return gap() + table(pairs(2) + ours) + gap()


def edited(seed, comments):
    """The text before and after adding our entries, which are then removed to check that this is exact."""
    rng = random.Random(seed)
    before = json_text(rng, comments)
    settings, ours = Settings(before, "file", set()), {"args": TEXTS}
    settings.make(("servers",), {})
    settings.set(("servers", "ours"), ours)
    settings.make(("hooks", "Stop"), [])
    last = ("hooks", "Stop", len(settings.get(("hooks", "Stop"))))
    settings.set(last, ours)
    after = settings.text
    settings.remove(last)
    settings.prune(("hooks", "Stop"))
    settings.prune(("hooks",))
    settings.remove(("servers", "ours"))
    settings.prune(("servers",))
    assert settings.text == before, seed
    return before, after


def with_ours(value):
    value.setdefault("servers", {})["ours"] = {"args": TEXTS}
    value.setdefault("hooks", {}).setdefault("Stop", []).append({"args": TEXTS})
    return json.dumps(value)  # as text, so that the order of keys counts


def read_by_javascript(texts):
    program = "console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, 'utf8')).map((text) => eval(`(${text})`))))"
    return json.loads(subprocess.check_output([NODE, "-e", program], input=json.dumps(texts).encode()))


@over_seeds
def test_json_gains_only_our_entries_and_loses_them_exactly(seeds):
    for seed in seeds:
        before, after = edited(seed, comments=False)
        assert json.dumps(json.loads(after)) == with_ours(json.loads(before)), seed


@needs_node
@over_seeds
def test_json_with_comments_gains_only_our_entries_and_loses_them_exactly(seeds):
    before, after = map(read_by_javascript, zip(*(edited(seed, comments=True) for seed in seeds), strict=True))
    assert list(map(json.dumps, after)) == list(map(with_ours, before))


@needs_node
@over_seeds
def test_any_member_can_be_removed_however_the_file_was_laid_out_since(seeds):
    texts = [json_text(random.Random(seed), comments=True) for seed in seeds]
    after, expected = [], []
    for text, value in zip(texts, read_by_javascript(texts), strict=True):
        for key in value:
            settings = Json(text)
            settings.remove([key])
            after.append(settings.text)
            expected.append({name: item for name, item in value.items() if name != key})
    assert read_by_javascript(after) == expected
