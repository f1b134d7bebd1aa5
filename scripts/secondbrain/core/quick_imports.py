"""Load our own modules straight from Python's bytecode cache. A command loads about a hundred as it starts.

Python's finder asks each other finder first, lists every folder and looks at each path several times. We know where our
modules are. Whatever is not plainly up to date is left to Python, which also writes the cache.
"""

from __future__ import annotations

import marshal
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType

_PREFIX = "secondbrain."
_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_CACHE_SUFFIX = f".{sys.implementation.cache_tag}.pyc"
_MAGIC_BYTES, _HEADER_BYTES = 4, 16  # the header is the magic number, flags, and the source's time and size: PEP 552


class _Loader(SourceFileLoader):
    code: CodeType

    def exec_module(self, module: ModuleType) -> None:
        exec(self.code, module.__dict__)


class _Finder:
    def __init__(self, magic: bytes) -> None:
        self._magic_and_flags = magic + bytes(4)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not name.startswith(_PREFIX):
            return None
        stem = _PACKAGE + name[len(_PREFIX) :].replace(".", os.sep)
        if spec := self._read_spec(name, stem):
            return spec
        if spec := self._read_spec(name, f"{stem}{os.sep}__init__"):
            spec.submodule_search_locations = [stem]
        return spec

    def _read_spec(self, name: str, stem: str) -> ModuleSpec | None:
        folder, _, module = stem.rpartition(os.sep)
        source, cached = f"{stem}.py", f"{folder}{os.sep}__pycache__{os.sep}{module}{_CACHE_SUFFIX}"
        try:
            status = os.stat(source)
            with open(cached, "rb", buffering=0) as file:
                data = file.read()
            stamp = int(status.st_mtime) & 0xFFFFFFFF | status.st_size << 32
            if not data.startswith(self._magic_and_flags + stamp.to_bytes(8, "little")):
                return None
            loader = _Loader(name, source)
            loader.code = marshal.loads(data[_HEADER_BYTES:])
        except (OSError, EOFError, ValueError):
            return None
        spec = ModuleSpec(name, loader, origin=source)
        spec.cached, spec.has_location = cached, True
        return spec


def install() -> None:
    """Start loading our modules quickly, unless Python was told to optimize them or to cache them elsewhere."""
    if sys.flags.optimize or sys.pycache_prefix or any(isinstance(finder, _Finder) for finder in sys.meta_path):
        return
    try:
        with open(__spec__.cached or "", "rb") as file:  # Python has just checked or written this module's own cache
            sys.meta_path.insert(0, _Finder(file.read(_MAGIC_BYTES)))
    except OSError:
        return
