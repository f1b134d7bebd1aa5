"""The capture hook. It saves the new turns of a conversation to the work history."""

from __future__ import annotations

import os
import time

from secondbrain.agents.history import transcript_locations
from secondbrain.agents.history.capture_gaps import Switches
from secondbrain.agents.history.formats import get_object_at, get_text_at
from secondbrain.agents.history.transcripts import JsonLinesTranscript, NotAConversationError, Transcript
from secondbrain.agents.history.turns import Turn
from secondbrain.core.config import Config
from secondbrain.core.debug import debug
from secondbrain.core.errors import BrainError
from secondbrain.storage.capture_state import CaptureState

from .errors import report_error
from .event import Event

_PROMPTS = ("userpromptsubmit", "beforeagent")
_TURN_ENDS = ("stop", "afteragent", "taskcomplete", "agent_end")
_SESSION_ENDS = ("sessionend", "sessionshutdown", "session_shutdown")
_READING_SECONDS = 8  # well inside the hook's deadline, so that a long backlog shrinks each time
_RETRY_PAUSES = (0.15, 0.5, 0)  # for a transcript that lags behind its hook


def capture(config: Config, event: Event) -> None:
    """Save the event's conversation if capture is on, then erase from the history what has turned private."""
    from secondbrain.agents.history.scrubbing import scrub_private

    if config.get("capture", event.project):
        _record(config, event)
    else:
        debug("capture is off")
        record_skipped_turn(config, event)
    scrub_private(config)  # with no limit, to finish what the recall hook had no time for


def _record(config: Config, event: Event) -> None:
    """Save the transcript's new turns, and retry briefly if it lags behind the hook.

    The event's own copy of the answer is never saved: only the transcript shows whether the turn was private.
    """
    from secondbrain.agents.history.recorder import Recorder

    name = event.name.lower()
    answer = get_text_at(event.payload, "last_assistant_message", "prompt_response")
    answer = answer or get_text_at(get_object_at(event.payload, "turn"), "outputText")

    def is_over(turn: Turn) -> bool:
        if name in _TURN_ENDS:
            return turn.ends_with(answer)
        # Only an automatic compaction can fall in the middle of a turn.
        return name in _SESSION_ENDS or (event.text("trigger") == "manual" and turn.is_answered)

    recorder = Recorder(config)
    for pause in _RETRY_PAUSES:
        try:
            transcript = transcript_locations.open_conversation(
                event.host, event.conversation, event.text("transcript_path")
            )
        except NotAConversationError:
            debug("capture found no transcript")
            return
        transcript.folder = event.folder
        with recorder.batch("capture", "process:capture"):
            result = recorder.read(transcript, event.project, is_over, _READING_SECONDS)
        debug(
            "capture read the transcript",
            saved=result.added,
            known_format=result.recognised,
            turn_unfinished=result.waiting,
            private=result.is_private,
            said_while_off=result.said_while_off,
            out_of_time=result.is_out_of_time,
        )
        if name not in _TURN_ENDS or (result.recognised and not result.waiting):
            return
        time.sleep(pause)


def record_skipped_turn(config: Config, event: Event) -> None:
    """Record that capture was off for this hook's turn, so that no later reading saves it."""
    name, path = event.name.lower(), os.path.expanduser(event.text("transcript_path"))
    if name == "sessionstart":
        return
    state = CaptureState(config)
    try:
        if path.endswith(".jsonl"):  # it may not be there until after the first prompt
            transcript: Transcript = JsonLinesTranscript(path, event.conversation)
        else:
            transcript = transcript_locations.open_conversation(event.host, event.conversation, path)
        with state.locked():
            switches = Switches(config, state)
            switches.catch_up()
            switches.record_skipped_turn(transcript, is_prompt=name in _PROMPTS)
    except NotAConversationError:
        return
    except (BrainError, OSError, ValueError) as error:
        report_error("capture could not record a skipped turn", error)
