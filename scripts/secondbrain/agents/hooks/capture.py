"""Save what was newly said in a conversation to the work history."""

from __future__ import annotations

import os
import sys
import time

from secondbrain.agents.history import transcript_locations
from secondbrain.agents.history.capture_gaps import Switches
from secondbrain.agents.history.capture_state import CaptureState
from secondbrain.agents.history.formats import object_at, text_at
from secondbrain.agents.history.transcripts import Lines, NotAConversationError, Transcript
from secondbrain.agents.history.turns import Turn
from secondbrain.core.config import Config
from secondbrain.core.errors import BrainError

from .event import Event

_PROMPTS = ("userpromptsubmit", "beforeagent")
_TURN_ENDS = ("stop", "afteragent", "taskcomplete", "agent_end")
_SESSION_ENDS = ("sessionend", "sessionshutdown", "session_shutdown")
_READING_SECONDS = 8  # well inside the hook's deadline, so that a long backlog shrinks each time
_PAUSES = (0.15, 0.5, 0)  # for a transcript that lags behind its hook


def capture(config: Config, event: Event) -> None:
    from secondbrain.agents.history.scrubbing import scrub_private

    if config.get("capture", event.project):
        _record(config, event)
    else:
        note_unheard(config, event)
    scrub_private(config)  # all that was too much for a prompt's hook


def _record(config: Config, event: Event) -> None:
    """The event's own copy of the answer is never saved: only the transcript shows whether the turn was private."""
    from secondbrain.agents.history.recorder import Recorder

    name = event.name.lower()
    answer = text_at(event.payload, "last_assistant_message", "prompt_response")
    answer = answer or text_at(object_at(event.payload, "turn"), "outputText")

    def is_over(turn: Turn) -> bool:
        if name in _TURN_ENDS:
            return turn.ends_with(answer)
        # Only an automatic compaction can fall in the middle of a turn.
        return name in _SESSION_ENDS or (event.text("trigger") == "manual" and turn.is_answered)

    recorder = Recorder(config)
    for pause in _PAUSES:
        try:
            transcript = transcript_locations.of_conversation(
                event.host, event.conversation, event.text("transcript_path")
            )
        except NotAConversationError:
            return
        transcript.folder = event.folder
        with recorder.batch("capture", "process:capture"):
            reading = recorder.read(transcript, event.project, is_over, _READING_SECONDS)
        if name not in _TURN_ENDS or (reading.recognised and not reading.waiting):
            return
        time.sleep(pause)


def note_unheard(config: Config, event: Event) -> None:
    """Note the turn that this hook is for as said with capture off, so that no later reading saves it."""
    name, path = event.name.lower(), os.path.expanduser(event.text("transcript_path"))
    if name == "sessionstart":
        return
    ledger = CaptureState(config)
    try:
        if path.endswith(".jsonl"):  # it may not be there until after the first prompt
            transcript: Transcript = Lines(path, event.conversation)
        else:
            transcript = transcript_locations.of_conversation(event.host, event.conversation, path)
        with ledger.locked():
            switches = Switches(config, ledger)
            switches.catch_up()
            switches.note_unheard(transcript, is_prompt=name in _PROMPTS)
    except NotAConversationError:
        return
    except (BrainError, OSError, ValueError) as error:
        print(f"second-brain: {error}", file=sys.stderr)
