"""Find the type that a command's handler returns, for the reference and the OpenAPI document."""

import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, get_type_hints

import secondbrain


def find_result_type(handler: Callable[..., Any]) -> Any:
    """Resolve only the return annotation, as the others may name types that only a type checker imports."""
    names = {name: getattr(secondbrain, name) for name in secondbrain.__all__} | vars(sys.modules[handler.__module__])
    holder = SimpleNamespace(__annotations__={"return": handler.__annotations__["return"]})
    return get_type_hints(holder, names)["return"]
