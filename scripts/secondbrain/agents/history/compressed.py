"""Read the transcripts that Codex has compressed with Zstandard. It does that to those that have been idle for days."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import suppress

SUFFIX = ".zst"
_MAX_BYTES = 2**30
_DAMAGED = "it is damaged, or is not in the Zstandard format"


def strip_suffix(path: str) -> str:
    """Return the path that a transcript has while it is not compressed."""
    return path.removesuffix(SUFFIX)


def drop_replaced(paths: Iterable[str]) -> list[str]:
    """Leave out each compressed file that lies beside its plain form, which is the one that Codex goes on with."""
    return [path for path in paths if not (path.endswith(SUFFIX) and os.path.exists(strip_suffix(path)))]


def decompress(path: str) -> bytes:
    """Return a file's content. Raises OSError if it is damaged, and ValueError if this machine cannot read it."""
    data = _decompress_in_python(path)
    if data is None:
        data = _decompress_by_program(path)
    if len(data) > _MAX_BYTES:
        raise ValueError(f"{os.path.basename(path)} holds over 1 GiB; unpack it with `zstd -d`")
    return data


def _decompress_in_python(path: str) -> bytes | None:
    if sys.version_info >= (3, 14):
        with suppress(ImportError):  # Python can be built without it
            from compression import zstd

            try:
                with zstd.open(path) as file:
                    return file.read(_MAX_BYTES + 1)
            except (zstd.ZstdError, EOFError):
                raise OSError(_DAMAGED) from None
    return None


def _decompress_by_program(path: str) -> bytes:
    import shutil
    import subprocess

    if not (program := shutil.which("zstd")):
        raise ValueError(f"reading {os.path.basename(path)} needs the program zstd, or Python 3.14; install either")
    with (
        open(path, "rb") as file,
        subprocess.Popen([program, "-d"], stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process,
    ):
        assert process.stdout, "it is a pipe"
        data: bytes = process.stdout.read(_MAX_BYTES + 1)
    if process.returncode and len(data) <= _MAX_BYTES:
        raise OSError(_DAMAGED)
    return data
