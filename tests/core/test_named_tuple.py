"""Our quicker NamedTuple makes the same records as the standard one."""

import pickle
import typing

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


def test_public_records_can_be_pickled():
    query = Query("atlas", tag="work")
    assert pickle.loads(pickle.dumps(query)) == query
    assert pickle.loads(pickle.dumps(Hit)) is Hit
