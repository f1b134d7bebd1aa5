"""Find the user's words inside tool results: answers to the agent's questions, and reasons for refusing a call."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .formats import AGENT, CALL, USER, Record, TranscriptEntry, get_text_at, list_json_objects

# For each kind of refusal: how the result begins, the text just before the user's words, and the text after them.
_FEEDBACK = (
    ("The user doesn't want to proceed with this tool use.", "the user said:\n", "\n\nNote: The user's next message"),
    ("Permission for this tool use was denied.", "The user said:\n", "\n\nNote: The user's next message"),
    ("Plan rejected. User feedback: ", "User feedback: ", "\n\nThe plan is stored at: "),
    ("The user rejected permission to use this specific tool call", "with the following feedback: ", "\0"),
)


def list_questions(arguments: Record) -> list[Record]:
    """List the questions of a call that asks the user one or several."""
    return list_json_objects(arguments.get("questions")) or [arguments]


def read_answers(pairs: Iterable[tuple[object, object]], name: str = "") -> Iterator[TranscriptEntry]:
    """Yield each answered question as a message of the agent and one of the user.

    `name` tells a record's calls apart.
    """
    for number, (question, answer) in enumerate(pairs):
        choices = [get_text_at(choice, "text").removeprefix("user_note: ") for choice in list_json_objects(answer)]
        if chosen := ", ".join(filter(None, choices)):
            key = f"#{name}.{number}"
            if isinstance(question, str):
                yield TranscriptEntry(AGENT, question, key)
            yield TranscriptEntry(CALL)  # so that the answer steers this turn, and opens no other
            yield TranscriptEntry(USER, chosen, key)


def read_feedback(result: str, name: str = "") -> Iterator[TranscriptEntry]:
    """Yield what the user said when refusing a call or a plan.

    Only the start of a result is checked, as a file that a tool read may quote anything.
    """
    for opening, before, after in _FEEDBACK:
        if result.removeprefix("Error: ").startswith(opening):
            yield from read_answers([(None, result.partition(before)[2].partition(after)[0].strip())], name)
