"""Resolve and compare the paths that a user gives."""

from __future__ import annotations

import os

from secondbrain.core import files
from secondbrain.core.config import real_path
from secondbrain.core.errors import InvalidError


def resolve_path(path: str | os.PathLike[str]) -> str:
    """Return the real, absolute form of a path, or raise InvalidError if it cannot be one."""
    try:
        return real_path(os.fspath(path))
    except ValueError:
        raise InvalidError("The path is empty or holds a NUL. Name a file or a folder.") from None


def is_overlapping(first: str, second: str) -> bool:
    """Tell whether two paths are the same, or one lies inside the other."""
    return files.is_inside(first, second) or files.is_inside(second, first)
