"""Report an error that a hook survives."""

import os
import sys

from secondbrain.core.debug import debug


def report_error(event: str, error: Exception, **facts: object) -> None:
    """Print the error's message. The debug log gets only its type and place, as a message may name or quote a note."""
    print(f"second-brain: {error}", file=sys.stderr)
    debug(event, **facts, error=type(error).__name__, at=_locate(error))


def _locate(error: Exception) -> str:
    """Return the last line of our own code that the error passed through, as `file.py:12`."""
    place = "unknown"
    trace = error.__traceback__
    while trace:
        if trace.tb_frame.f_globals.get("__name__", "").startswith("secondbrain."):
            place = f"{os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
        trace = trace.tb_next
    return place
