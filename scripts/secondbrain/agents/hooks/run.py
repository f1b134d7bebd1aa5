"""Run one hook: read the event, keep to a deadline, answer in the host's form, and never fail."""

from __future__ import annotations

import _thread
import json
import os
import sys
import time
from collections.abc import Callable
from itertools import pairwise

from secondbrain.core import limits
from secondbrain.core.config import Config
from secondbrain.core.debug import debug
from secondbrain.notes.projects.identity import Projects

from .errors import report_error
from .event import Event, read_event

_CAPTURE_SECONDS = 20
_INPUT_SECONDS = 5


class _Deadline:
    """A timer that ends the process, with success. A write that it cuts short is finished by the next call."""

    def __init__(self, seconds: float) -> None:
        self._started = time.monotonic()
        self.seconds = seconds
        self.on_timeout: Callable[[], None] = lambda: None
        # Wait until the thread runs. Python can crash if a thread first runs while the process is exiting.
        self._starting = _thread.allocate_lock()
        self._starting.acquire()
        _thread.start_new_thread(self._watch, ())
        self._starting.acquire()

    def _watch(self) -> None:
        self._starting.release()
        while time.monotonic() - self._started < self.seconds:
            time.sleep(0.05)
        try:
            debug("hook timed out", seconds=self.seconds)
            self.on_timeout()
        finally:
            os._exit(0)


def run_hook(argv: list[str]) -> int:
    """Run a hook on the event from standard input. Always returns 0.

    `argv` is `hook recall` or `hook capture`, with any of `--host`, `--bundle` and `--db`.
    """
    words = [part for word in argv for part in (word.split("=", 1) if word.startswith("--") else [word])]
    options = {flag[2:]: value for flag, value in pairwise(words) if flag.startswith("--")}
    deadline = _Deadline(_INPUT_SECONDS)
    try:
        kind = "".join(words[words.index("hook") + 1 :][:1])
        if kind not in ("recall", "capture"):
            raise ValueError("name the hook: brain hook recall, or brain hook capture")
        data = sys.stdin.buffer.read(limits.MESSAGE_BYTES)
        lock_timeout = "0.2" if kind == "recall" else str(_CAPTURE_SECONDS / 2)
        config = Config(bundle=options.get("bundle"), db=options.get("db"), lock_timeout=lock_timeout)
        # Recall alone must not start a home for someone who has no brain.
        projects = Projects(config, logs=kind == "capture" or os.path.isdir(config.home))
        event = read_event(data, options.get("host", ""), projects)
        _log_start(kind, event)
        context = ""
        if kind == "capture":
            _capture(config, event, projects, deadline)
        else:
            context = _recall(config, event, deadline)
        deadline.on_timeout = lambda: None
        if answer := _format_answer(event, context):
            sys.stdout.write(json.dumps(answer) + "\n")
            sys.stdout.flush()
        debug("hook finished", given_chars=len(context))
    except Exception as error:  # whatever it is, the user's prompt must go through
        report_error("hook failed", error)
    return 0


def _log_start(kind: str, event: Event) -> None:
    host, name = _make_loggable(event.host), _make_loggable(event.name)
    debug("hook started", kind=kind, host=host, hook_event=name, has_conversation=bool(event.conversation))


def _make_loggable(name: str) -> str:
    """Return a name that the host gave if it is one short word, so that no other text gets into the log."""
    return name if len(name) <= 40 and name.replace("-", "_").isidentifier() else "unknown"


def _capture(config: Config, event: Event, projects: Projects, deadline: _Deadline) -> None:
    from secondbrain.notes.projects import sharing
    from secondbrain.storage.mounts import Mounts

    from .capture import capture

    deadline.seconds = _CAPTURE_SECONDS
    capture(config, event)
    # A project's new name must reach other devices, even if no note is ever saved under it.
    if sharing.has_news(projects):
        for warning in sharing.share_all_names(Mounts(config).open("notes")):
            print(f"second-brain: {warning}", file=sys.stderr)


def _recall(config: Config, event: Event, deadline: _Deadline) -> str:
    # Only a hook can see SECONDBRAIN_CAPTURE, and the capture hook does not run for a turn that the user interrupts.
    if config.source("capture") == "environment" and not config.get("capture"):
        from .capture import record_skipped_turn

        record_skipped_turn(config, event)
    if not config.get("recall", event.project):
        debug("recall is off")
        return ""
    from .recall import Recall

    recall = Recall(config, event)
    deadline.on_timeout = recall.index_in_background
    deadline.seconds = float(config.get("recall_timeout") or 0)
    return recall.context()


def _format_answer(event: Event, context: str) -> dict[str, object]:
    if event.is_from_cline:
        return {"cancel": False, "contextModification": context}
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}} if context else {}
