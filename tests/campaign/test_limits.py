"""The campaign of limits runs, and would notice a limit that does not hold."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture
def limits():
    from campaign import limits

    return limits


@pytest.fixture
def query(limits):
    return next(limit for limit in limits.LIMITS if limit.name == "query")


def test_a_limit_holds_on_both_sides(tmp_path, limits, query):
    for size in (query.most, query.most + 1):
        assert len(limits.attempt(tmp_path, query, query.shapes["words"], size)) == 1


@pytest.mark.parametrize(
    ("stated", "size", "complaint"),
    [({"most": 50}, 51, "was taken"), ({"most": 20_000}, 20_000, "was refused"), ({"words": "9 MB"}, 10_001, "named")],
)
def test_a_limit_that_is_not_as_stated_is_noticed(tmp_path, limits, query, stated, size, complaint):
    with pytest.raises(AssertionError, match=complaint):
        limits.attempt(tmp_path, query._replace(**stated), query.shapes["words"], size)


def test_a_command_that_needs_more_than_the_cap_is_noticed(tmp_path, limits, query, monkeypatch):
    monkeypatch.setattr(limits, "WITHIN", limits.Caps(megabytes=8, seconds=30))
    with pytest.raises(AssertionError, match=r"crashed|ended with|was refused"):
        limits.attempt(tmp_path, query, query.shapes["words"], 10)
