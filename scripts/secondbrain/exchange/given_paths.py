"""The paths that people give."""

from __future__ import annotations

import os

from secondbrain.core import files
from secondbrain.core.config import real_path
from secondbrain.core.errors import InvalidError


def given(path: str | os.PathLike[str]) -> str:
    try:
        return real_path(os.fspath(path))
    except ValueError:
        raise InvalidError("The path is empty or holds a NUL. Name a file or a folder.") from None


def overlap(one: str, other: str) -> bool:
    return files.is_inside(one, other) or files.is_inside(other, one)
