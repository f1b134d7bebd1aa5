"""Edits of random TOML, judged by a real parser: ours is added, the rest means the same, and removal is exact."""

import json
import random

import pytest

from admin.hosts.machine import tomllib
from secondbrain.admin.hosts.toml import Toml

over_seeds = pytest.mark.parametrize("seeds", [range(100), pytest.param(range(100, 400), marks=pytest.mark.slow)])
TEXTS = ["", "a b", "http://x/*y*/", '",]', ",}", "é😀", "\\", "# no", "\n[mcp_servers.second-brain]\n", "'", "\x7f"]
TABLE = ("mcp_servers", "second-brain")


def toml_text(rng):
    values = [
        *(json.dumps(text, ensure_ascii=False).replace("\x7f", "") for text in TEXTS),
        "1_000",
        "-1.5e+3",
        "0xff",
        "inf",
        "true",
        "1979-05-27 07:32:00Z",
        "07:32:00",
        "'C:\\a'",
        "{}",
        "[]",
        '"""\n[mcp_servers.second-brain]\n\\"""\\\n  ""quoted"""""',
        "'''\n[mcp_servers.second-brain]\nit's''''",
        '[\n  ["a"], # ]\n  [1],\n]',
        '{ a.b = "}", "c d" = [{ e = 1 }] }',
    ]
    headers = ["[a]", '[ projects . "/x.y" ]', "[[list]]", "[[list]]", "[mcp_servers]", "[mcp_servers.'other']"]
    lines = []
    for header in ["", *rng.sample(headers, rng.randrange(4))]:
        keys = rng.sample(["k", "x.y", '"second brain"', "'#'"], rng.randrange(4))
        pairs = [f"{key}{rng.choice(['=', ' = '])}{rng.choice(values)}" for key in keys]
        for line in [header, *pairs] if header else pairs:
            lines += [rng.choice(["", "  "]) + line + rng.choice(["", " # it's"]), *rng.choice([[], [""], ["# [x"]])]
    return ("\n".join(lines) + rng.choice(["", "\n", "\n\n"])).replace("\n", rng.choice(["\n", "\r\n"]))


@over_seeds
def test_toml_gains_only_our_table_and_loses_it_exactly(seeds):
    for seed in seeds:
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
