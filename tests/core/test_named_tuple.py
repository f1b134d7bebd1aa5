"""Our quicker NamedTuple makes the same records as the standard one."""

import pickle
import typing

import pytest

from secondbrain import Hit, Query
from secondbrain.core import named_tuple


def declare(base):
    class Span(base):
        """A stretch of text."""

        start: int
        end: "int | None" = None

        @property
        def is_open(self):
            return self.end is None

        @staticmethod
        def empty():
            return 0, 0

    return Span


def describe(record):
    value = record(3)
    hints = typing.get_type_hints(record)
    return record._fields, record._field_defaults, hints, record.__doc__, repr(value), value.is_open, record.empty()


def test_a_record_is_as_the_standard_class_makes_it():
    assert describe(declare(named_tuple.NamedTuple)) == describe(declare(typing.NamedTuple))


@pytest.mark.parametrize("uses", [0, 1000])
def test_a_record_takes_the_same_arguments_however_often_it_was_used(uses):
    span = declare(named_tuple.NamedTuple)
    for _ in range(uses):
        span(0)
    assert span(1, end=2) == span(end=2, start=1) == span._make([1, 2]) == span(1)._replace(end=2) == (1, 2)
    assert span(1)._asdict() == {"start": 1, "end": None}
    for values, named in [((), {}), ((1, 2, 3), {}), ((1,), {"start": 1}), ((1,), {"length": 1})]:
        with pytest.raises(TypeError):
            span(*values, **named)
    with pytest.raises(ValueError, match="length"):
        span(1)._replace(length=1)


def test_public_records_can_be_pickled():
    query = Query("atlas", tag="work")
    assert pickle.loads(pickle.dumps(query)) == query
    assert pickle.loads(pickle.dumps(Hit)) is Hit
