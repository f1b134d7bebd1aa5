"""Find the user's words inside tool results: answers to the agent's questions, and reasons for refusing a call."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .formats import AGENT, CALL, USER, Record, TranscriptEntry, objects_in, text_at

# How a host's own result begins, what comes just before the user's words in it, and what the host adds after them.
_FEEDBACK = (
    ("The user doesn't want to proceed with this tool use.", "the user said:\n", "\n\nNote: The user's next message"),
    ("Permission for this tool use was denied.", "The user said:\n", "\n\nNote: The user's next message"),
    ("Plan rejected. User feedback: ", "User feedback: ", "\n\nThe plan is stored at: "),
    ("The user rejected permission to use this specific tool call", "with the following feedback: ", "\0"),
)


def questions_in(arguments: Record) -> list[Record]:
    """List the questions of a call that asks the user one or several."""
    return objects_in(arguments.get("questions")) or [arguments]


def exchanges(pairs: Iterable[tuple[object, object]], name: str = "") -> Iterator[TranscriptEntry]:
    """Give each answered question as the agent's words and the user's. `name` tells a record's calls apart."""
    for number, (question, answer) in enumerate(pairs):
        choices = [text_at(choice, "text").removeprefix("user_note: ") for choice in objects_in(answer)]
        if chosen := ", ".join(filter(None, choices)):
            key = f"#{name}.{number}"
            if isinstance(question, str):
                yield TranscriptEntry(AGENT, question, key)
            yield TranscriptEntry(CALL)  # so that the answer steers this turn, and opens no other
            yield TranscriptEntry(USER, chosen, key)


def feedback_in(result: str, name: str = "") -> Iterator[TranscriptEntry]:
    """Give what the user said in refusing a call or a plan. Only a result's start counts: a file may quote anything."""
    for opening, before, after in _FEEDBACK:
        if result.removeprefix("Error: ").startswith(opening):
            yield from exchanges([(None, result.partition(before)[2].partition(after)[0].strip())], name)
