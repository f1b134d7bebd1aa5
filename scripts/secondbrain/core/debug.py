"""Write a debug log while SECONDBRAIN_DEBUG is set, so that a hook which said nothing can be explained.

Lines go to standard error, and to `debug.log` in the home, as hosts hide a hook's standard error. A line holds fixed
words, counts and times. Never pass it a note's text, title or path, a prompt, or an error's message.
"""

from __future__ import annotations

import os
import sys
import time

_LARGEST_BYTES = 2**20


def is_debugging() -> bool:
    return os.environ.get("SECONDBRAIN_DEBUG", "").lower() not in ("", "0", "false", "no", "off")


def debug(event: str, **facts: object) -> None:
    """Log an event, such as `debug("index updated", files=3)`. It never raises."""
    if not is_debugging():
        return
    now = time.time()
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f".{int(now % 1 * 1000):03d}Z"
    line = " ".join([stamp, f"[{os.getpid()}]", event, *(f"{name}={value}" for name, value in facts.items())])
    for write in (_write_to_terminal, _write_to_file):
        try:
            write(line + "\n")
        except (OSError, ValueError):  # the stream is closed, or there is no home yet
            continue


def _write_to_terminal(line: str) -> None:
    sys.stderr.write(f"debug: {line}")


def _write_to_file(line: str) -> None:
    from .config import home_folder

    path = os.path.join(home_folder(), "debug.log")
    if os.path.exists(path) and os.path.getsize(path) > _LARGEST_BYTES:
        os.replace(path, path + ".1")
    with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "w", encoding="utf-8") as file:
        file.write(line)
