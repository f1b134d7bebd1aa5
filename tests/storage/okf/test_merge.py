import random

import pytest

from secondbrain import BrainError
from secondbrain.storage.okf import lines
from secondbrain.storage.okf.diff import find_differences
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.merge import merge
from storage.okf.generated import mutated, note_text, over_seeds


def note(text):
    if text is None:
        return None
    return Document("n.md", text.encode() if isinstance(text, str) else text, 0)


def merged(base, one, other):
    """Return the winner's bytes and the parked ones, after checking that they do not depend on who merges."""
    results = [
        [side and side.data for side in merge(note(base), *map(note, pair))] for pair in ((one, other), (other, one))
    ]
    assert results[0] == results[1]
    return results[0]


def at(minute, rest):
    return f"---\ngenerated: {{ by: x, at: 2026-01-01T10:{minute:02}:00Z }}\n{rest}"


@pytest.mark.parametrize(
    ("base", "earlier", "later", "wanted"),
    [
        ("a b c", "A b c", "a B c", "A B c"),
        ("a", "a x", "a y", "a x y"),
        ("a", "a x", "a x y", "a x y"),
        ("a b", "a B", "a B y", "a B y"),
        ("a b", "a x b", "a x B", "a x B"),
        ("a b", "a B x", "a b y", "a B x y"),
        ("a b c d", "a d", "a B c d", "a B d"),
        ("a b c d", "a d", "a b x c d", "a x d"),
        ("a b c d e", "a d e", "a b e", "a e"),
        (None, "a c", "a b c d", "a b c d"),
    ],
)
def test_lines_that_do_not_clash_merge(base, earlier, later, wanted):
    stretches = lines.merge(base and base.split(), earlier.split(), later.split())
    assert [[line for stretch in stretches for line in stretch[side]] for side in (0, 1)] == [wanted.split()] * 2


def test_in_a_conflict_the_later_edit_wins_and_both_have_all_other_edits():
    base, early, late = at(0, "---\na\nb\nc\n"), at(1, "---\nearly\nb\nC\n"), at(2, "k: v\n---\nlate\nb\nc\n")
    assert merged(base, early, late) == [at(2, f"k: v\n---\n{word}\nb\nC\n").encode() for word in ("late", "early")]


def test_times_are_compared_as_instants():
    east, west = (f"---\ntimestamp: {time}\n---\n{time}\n" for time in ("2026-01-01T12:00+09:00", "2026-01-01T08:00Z"))
    assert merged("x\n", east, west)[0] == west.encode()


@pytest.mark.parametrize(
    ("base", "earlier", "later", "wanted"),
    [
        ("a: 1\nb: 1\n", "a: 2\nb: 1\n", "a: 1\nb: 2\n", "a: 2\nb: 2\n"),
        ("a: 1\nb: 1\n", "b: 1\n", "a: 2\n", "a: 2\n"),
        ("a: 1\n", "# why\na: 1\nx: 'q'  # note\n", "a: 2\n", "# why\na: 2\nx: 'q'  # note\n"),
        ("tags: [a, b]\n", "tags: [b, c]\n", "tags: [a, b, d]\n", "tags: [b, c, d]\n"),
        ("tags: a\n", "tags: a, b\n", "tags:\n  - a\n  - c\n", "tags:\n  - a\n  - b\n  - c\n"),
        ("tags: [a, b]\n", "tags: [a]\n", "tags: [b]\n", ""),
        ("", "tags: [a]\n", "tags: [b]\n", "tags: [a, b]\n"),
        ("with: [a]\n", "with: [a, b]\n", "with: [c]\n", "with: [b, c]\n"),
        ("", "created: 2020-01-01\n", "created: 2021-01-01\n", "created: 2020-01-01\n"),
        ("updated: 1\n", "updated: 3\n", "updated: 2\n", "updated: 3\n"),
        ("m:\n  a: 1\n  b: 1\n", "m:\n  a: 2\n  b: 1\n", "m:\n  a: 1\n  b: 2\n", "m:\n  a: 2\n  b: 2\n"),
        ("d: {{date}}\nx: a: b\n", "d: {{date}}\nx: a: c\n", "d: {{day}}\nx: a: b\n", "d: {{day}}\nx: a: c\n"),
        (
            "sb_relations:\n  - { to: A, type: t }\n",
            "sb_relations:\n  - { to: B, type: t }\n",
            "sb_relations:\n  - { to: A, type: t }\n  - { to: C, type: t }\n",
            "sb_relations:\n  - { to: B, type: t }\n  - { to: C, type: t }\n",
        ),
    ],
)
def test_keys_merge_one_by_one_and_lists_as_sets(base, earlier, later, wanted):
    sides = [at(minute, f"{keys}---\ntext\n") for minute, keys in enumerate((base, earlier, later))]
    assert merged(*sides) == [at(2, f"{wanted}---\ntext\n").encode(), None]


def test_two_values_for_one_key_are_a_conflict():
    sides = [at(minute, f"owner: {name}\n---\n") for minute, name in enumerate("abc")]
    assert merged(*sides) == [at(2, f"owner: {name}\n---\n").encode() for name in "cb"]


@pytest.mark.parametrize("head", ["---\na: 1\n---\n", "", '---\n{"a": 1}\n---\n'])
def test_the_stricter_privacy_holds_for_the_winner_and_the_parked(head):
    assert all(note(data).is_private for data in merged(head + "text\n", head + "mine #private\n", head + "yours\n"))
    assert note(merged(head + "#private\n\na\n", head + "\na\n", head + "#private\n\na\nb\n")[0]).is_private


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_notes_encoding_and_line_ends_survive(encoding):
    base, one, other, wanted = (f"café\r\n{text}".encode(encoding) for text in ("a\r\nb", "A\r\nb", "a\r\nB", "A\r\nB"))
    assert merged(base, one, other) == [wanted, None]


def test_bytes_that_are_not_text_are_never_replaced():
    sides = ["é世界\n".encode() + ending for ending in (b"a\nb\n", b"a\xff\nb\n", b"a\nB\n")]
    assert sorted(merged(*sides)) == sorted(sides[1:])


@pytest.mark.parametrize("size", [3000, pytest.param(60_000, marks=pytest.mark.slow)])
def test_a_long_note_of_repeated_lines_merges(size):
    base = [f"line {number}" if number % 2 else "" for number in range(size)]
    one, other = ([f"{line}!" if at % 1000 == start else line for at, line in enumerate(base)] for start in (1, 501))
    winner, parked = merged(*("\n".join(side) for side in (base, one, other)))
    assert (winner.count(b"!"), parked) == (size // 500, None)


@pytest.mark.parametrize("size", [30, 3000])
def test_edits_among_lines_that_all_repeat_merge_at_any_size(size):
    rng = random.Random(size)
    base = [rng.choice(["- [x] run", "- [ ] run", "- [x] read", "- [ ] read"]) for _ in range(size)]
    one, other, wanted = list(base), list(base), list(base)
    for at in range(2, size, 20):
        one[at] = wanted[at] = "- [x] swim"
    for at in range(12, size, 20):
        other[at] = wanted[at] = "- [ ] swim"
    assert merged(*map("\n".join, (base, one, other))) == ["\n".join(wanted).encode(), None]


@over_seeds(100)
def test_the_differences_of_any_two_texts_turn_one_into_the_other(seed_range):
    for seed in seed_range:
        rng = random.Random(seed)
        old, new = (rng.choices("abc", k=rng.choice([0, 3, 20, 300])) for _ in range(2))
        for start, end, added in reversed(find_differences(old, new)):
            old[start:end] = added
        assert old == new, seed


def edited(rng, base, name):
    result = list(base)
    for number in range(rng.randint(0, 3)):
        start = rng.randint(0, len(result))
        result[start : start + rng.choice([0, 0, 1, 3])] = rng.choice(
            [[], [f"{name}{number}"], ["", f"{name}{number}"]]
        )
    return result


@over_seeds(1500)
def test_every_new_line_is_kept_and_no_line_that_both_kept_is_lost(seed_range):
    for seed in seed_range:
        rng = random.Random(seed)
        base = [rng.choice(["", f"line{number}"]) for number in range(rng.randint(0, 10))]
        one, other = edited(rng, base, "one"), edited(rng, base, "other")
        winner, parked = (data and data.decode().split() for data in merged(*map("\n".join, (base, one, other))))
        written = {*one, *other} - {*base, ""}
        assert written <= {*winner, *(parked or ())}, seed
        assert {*one} & {*other} - {""} <= {*winner}, seed
        assert len(winner) == len(set(winner)), seed
        if parked is None:
            assert {*base} - ({*one} & {*other}) - {""} & {*winner} == set(), seed


@over_seeds(400)
def test_garbage_merges_without_an_error_and_drops_no_added_line(seed_range):
    for seed in seed_range:
        rng = random.Random(seed)
        base = note_text(rng).encode()
        one, other = mutated(rng, base + b"\nfrom one\n"), mutated(rng, base + b"\nfrom other\n")
        try:
            for data in (base, one, other):
                note(data)
        except BrainError:
            continue
        kept = b"".join(filter(None, merged(rng.choice([base, None]), one, other)))
        assert all(mark in kept for mark in (b"from one", b"from other") if mark in one + other), seed
