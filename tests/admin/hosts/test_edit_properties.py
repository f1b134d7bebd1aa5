"""Edits of random settings, judged by real parsers: ours is added, the rest means the same, and removal is exact."""

import json
import random
import shutil
import subprocess

import pytest

from admin.hosts.machine import needs_node, tomllib
from secondbrain.admin.hosts.jsonc import Json
from secondbrain.admin.hosts.settings import Settings
from secondbrain.admin.hosts.toml import Toml

NODE = shutil.which("node")
SEEDS = range(400)
TEXTS = ["", "a b", "http://x/*y*/", '",]', ",}", "é😀", "\\", "# no", "\n[mcp_servers.second-brain]\n", "'", "\x7f"]
TABLE = ("mcp_servers", "second-brain")


def json_text(rng, comments):
    newline = rng.choice(["\n", "\r\n"])
    gaps = ["", "", " ", newline, newline + "  ", newline + "\t"]
    gaps += [f' // a, "b}} {newline}', "/* ], */", f"/*{newline}// */ "] * comments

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


def test_json_gains_only_our_entries_and_loses_them_exactly():
    for seed in SEEDS:
        before, after = edited(seed, comments=False)
        assert json.dumps(json.loads(after)) == with_ours(json.loads(before)), seed


@needs_node
def test_json_with_comments_gains_only_our_entries_and_loses_them_exactly():
    before, after = map(read_by_javascript, zip(*(edited(seed, comments=True) for seed in SEEDS), strict=True))
    assert list(map(json.dumps, after)) == list(map(with_ours, before))


@needs_node
def test_any_member_can_be_removed_however_the_file_was_laid_out_since():
    texts = [json_text(random.Random(seed), comments=True) for seed in SEEDS]
    after, expected = [], []
    for text, value in zip(texts, read_by_javascript(texts), strict=True):
        for key in value:
            settings = Json(text)
            settings.remove([key])
            after.append(settings.text)
            expected.append({name: item for name, item in value.items() if name != key})
    assert read_by_javascript(after) == expected


def toml_text(rng):
    values = [
        *(json.dumps(text, ensure_ascii=False).replace("\x7f", "") for text in TEXTS),
        *("1_000", "-1.5e+3", "0xff", "inf", "true", "1979-05-27 07:32:00Z", "07:32:00", "'C:\\a'", "{}", "[]"),
        '"""\n[mcp_servers.second-brain]\n\\"""\\\n  ""quoted"""""',
        "'''\n[mcp_servers.second-brain]\nit's''''",
        '[\n  ["a"], # ]\n  [1],\n]',
        '{ a.b = "}", "c d" = [{ e = 1 }] }',
    ]
    headers = ["[a]", '[ projects . "/x.y" ]', "[[list]]", "[[list]]", "[mcp_servers]", "[mcp_servers.'other']"]
    lines = []
    for header in ["", *rng.sample(headers, rng.randrange(4))]:
        keys = rng.sample(["k", "x.y", '"second brain"', "'#'"], rng.randrange(4))
        for line in [header] * bool(header) + [f"{key}{rng.choice(['=', ' = '])}{rng.choice(values)}" for key in keys]:
            lines += [rng.choice(["", "  "]) + line + rng.choice(["", " # it's"]), *rng.choice([[], [""], ["# [x"]])]
    return ("\n".join(lines) + rng.choice(["", "\n", "\n\n"])).replace("\n", rng.choice(["\n", "\r\n"]))


def test_toml_gains_only_our_table_and_loses_it_exactly():
    for seed in SEEDS:
        before = toml_text(random.Random(seed))
        toml, expected = Toml(before), tomllib.loads(before)
        for ours in ({"command": "old", "args": []}, {"command": "new", "args": TEXTS, "env": {"A B": "c"}}):
            toml.update(TABLE, ours)
            expected.setdefault("mcp_servers", {})["second-brain"] = ours
            assert (tomllib.loads(toml.text), toml.get(TABLE)) == (expected, ours), seed
        toml.remove(TABLE)
        assert toml.text == before, seed


def test_our_table_is_removed_with_its_subtables_from_the_middle_of_a_file():
    toml = Toml(
        '[mcp_servers."second-brain"]\na = 1\n\n# theirs\n[b]\nc = 2\n\n[mcp_servers.second-brain.tools.x]\nd = 3\n'
    )
    toml.remove(TABLE)
    assert toml.text == "\n# theirs\n[b]\nc = 2\n"


@pytest.mark.parametrize(
    "text",
    ["a", "a = ", "a = b", "[a", "[a]\n[a]", "a = 1\na = 2", "a = [1 2]", 'a = "\\q"', "a = 1 b = 2", "a = [,]"],
)
def test_toml_that_a_real_parser_rejects_is_refused(text):
    with pytest.raises(tomllib.TOMLDecodeError):
        tomllib.loads(text)
    with pytest.raises(ValueError, match="at line"):
        Toml(text)
