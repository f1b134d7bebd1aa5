"""The shipped table, and the arithmetic on its vectors."""

import os
import random
import struct

import pytest

from secondbrain.storage.word_table import lanes, layout
from secondbrain.storage.word_table.table import WordTable, find_problem, split_words


@pytest.fixture
def table():
    with WordTable() as opened:
        yield opened


def random_row(rng):
    """Return a packed vector, its weight and the numbers that they stand for, which are often extreme."""
    choices = rng.choice([range(8), [0], [7], [0, 7]])
    levels = [rng.choices(choices, k=5) for _ in range(layout.VECTOR_BYTES // 2)]
    packed = b"".join(struct.pack("<H", sum(level << 3 * at for at, level in enumerate(five))) for five in levels)
    weight = rng.choice([1, 9, layout.MAX_WEIGHT])
    return packed, weight, [(2 * five[at] - 7) * weight for at in range(5) for five in levels]


def test_the_shipped_table_is_whole_and_small():
    assert find_problem() is None
    assert os.path.getsize(layout.PATH) <= 6_000_000


@pytest.mark.parametrize("seed", range(30))
def test_lanes_add_up_as_lists_of_numbers_do(seed):
    rng = random.Random(seed)
    rows = rng.choices([random_row(rng) for _ in range(rng.randint(1, 3))], k=rng.randint(1, lanes.MAX_SUMMED_WORDS))
    total = sum(lanes.unpack(packed, weight) for packed, weight, _ in rows)
    expected = [sum(column) for column in zip(*(numbers for _, _, numbers in rows), strict=True)]
    assert list(lanes.to_numbers(total)) == expected
    halved = ([number >> shift for number in expected] for shift in range(9))
    fitting = next(numbers for numbers in halved if min(numbers) >= -128 and max(numbers) < 128)
    assert [byte - lanes.ZERO for byte in lanes.to_bytes(total)] == fitting


@pytest.mark.parametrize("sign", [b"\0\0", b"\xff\x7f"])
def test_the_average_of_many_extreme_sums_does_not_overflow(sign):
    extreme = lanes.unpack(sign * (layout.VECTOR_BYTES // 2), layout.MAX_WEIGHT) * lanes.MAX_SUMMED_WORDS
    [exact] = set(lanes.to_numbers(extreme))
    [averaged] = set(lanes.to_numbers(lanes.average([extreme] * 100)))
    assert averaged == pytest.approx(exact, abs=16)


def test_codes_and_unknown_words_add_nothing(table):
    assert table.add_up(split_words("The BICYCLE, e0502 B 2024 zxqvwk bicycle"), 10) == table[b"bicycle"] != 0


@pytest.mark.parametrize(
    "text",
    ["I commute by bicycle.", "Use pnpm, not npm, in CI (see INFRA-2041).", "She doesn’t like the café on Elm Street."],
)
def test_english_is_recognised(table, text):
    assert table.is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "Der Termin beim Zahnarzt ist am Montag.",
        "La distribution stable est la version par défaut.",
        "El informe final es para el director general.",
        "De vergadering is op maandag in het park.",
        "De auto is in de garage",
        "dove è il cane",
        "Встреча в 2024 году",
        "我们用 Redis cache server 保存会话，每天晚上清理一次过期的数据。",
        "E0502 404",
        "",
    ],
)
def test_other_text_is_not(table, text):
    assert not table.is_english(text)
