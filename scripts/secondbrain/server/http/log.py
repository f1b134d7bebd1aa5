"""The server's log: a line of JSON for each request or fault, which never quotes what was asked."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress

from secondbrain.core import clock


def write(**facts: object) -> None:
    """Write one line of the log to standard error."""
    with suppress(OSError, ValueError):  # a log that has gone away must not fail a request
        sys.stderr.write(json.dumps({"time": clock.now(), **facts}) + "\n")
        sys.stderr.flush()


def summarize_traceback(error: BaseException) -> list[str]:
    """Return the last frames of an exception, and its type. Its message is left out, as that may quote a note."""
    from traceback import extract_tb

    frames = extract_tb(error.__traceback__)[-8:]
    return [*(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in frames), type(error).__name__]
