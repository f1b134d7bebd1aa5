"""Declare records as `typing.NamedTuple` does, in half the time.

The standard class compiles and checks every annotation, and a search defines over thirty records as it starts. Use this
one in modules that a search, an add or a hook loads. Type checkers see the standard one.
"""

from collections import namedtuple
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:

    class _RecordType(type):
        def __new__(cls, name, bases, namespace):
            if not bases:
                return super().__new__(cls, name, bases, namespace)
            annotations = type(name, (), namespace).__annotations__
            defaults = [namespace[field] for field in annotations if field in namespace]
            record = namedtuple(name, annotations, defaults=defaults, module=namespace["__module__"])
            record.__annotations__ = record.__new__.__annotations__ = annotations
            for member, value in namespace.items():
                if member not in annotations and not member.startswith(("__annotat", "__classdict")):
                    setattr(record, member, value)
            return record

    class NamedTuple(metaclass=_RecordType):
        pass
