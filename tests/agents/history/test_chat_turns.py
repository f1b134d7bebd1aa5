"""The server's chat endpoint has no transcript, but each request holds the conversation so far."""

import pytest

from agents.history.samples import said
from secondbrain.agents.history.formats import AGENT, CALL, USER, TranscriptEntry
from secondbrain.agents.history.recorder import Recorder
from secondbrain.core.config import Config


def exchange(prompt, answer, earlier=(), *, is_private=False):
    at = "2026-05-28T20:26:40Z"
    entries = [
        TranscriptEntry(USER, prompt, prompt, at, "chat", typed=prompt),
        TranscriptEntry(AGENT, answer, answer, at, "chat"),
    ]
    recorder = Recorder(Config())
    with recorder.batch("capture", "process:chat"):
        recorder.add_turn("chat-1", "", entries, earlier, is_private=is_private)
    return entries


@pytest.mark.parametrize("cause", ["mark", "header", "tool"])
def test_private_text_in_an_earlier_turn_keeps_the_later_ones_out(cause, memory):
    memory.add("Diary", "I take tamoxifen.", tags="private")
    if cause == "tool":
        earlier = [TranscriptEntry(CALL, "name: brain_show\nref: Diary")]
    else:
        earlier = exchange("Hello #private" if cause == "mark" else "Hello", "Hormones.", is_private=cause == "header")
    exchange("Sum it up.", "You take hormones.", earlier)
    exchange("Hello", "Another conversation with the same id.")
    assert said() == ["Hello", "Another conversation with the same id."]
