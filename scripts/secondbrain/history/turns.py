"""Group entries into turns. A turn is kept or dropped whole, so one that is under way must wait."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from .formats import AGENT, END, RESULT, USER, Entry
from .prompts import typed_words


class Turn:
    """A prompt, and all that follows it up to the next."""

    def __init__(self, start: int, *, private: bool = False) -> None:
        self.start = self.end = start
        self.private = private
        self.said: list[Entry] = []
        self.last = Entry(END)  # the latest entry that is no result

    @property
    def is_answered(self) -> bool:
        return self.last.kind in (AGENT, END)

    def ends_with(self, answer: str) -> bool:
        """Whether the transcript has caught up with the answer that the host says was the last."""
        told = "".join(answer.split())
        written = next(("".join(entry.text.split()) for entry in self.said[-1:] if entry.kind == AGENT), "")
        if told and self.last.kind != END:
            return self.is_answered and (told.endswith(written) or written.endswith(told))
        return self.is_answered

    def add(self, entry: Entry) -> None:
        self.end = entry.span[1]
        if entry.kind != RESULT:
            self.last = entry
        if entry.kind in (USER, AGENT):
            before = self.said[-1] if self.said else Entry(END)
            # Codex may log a message in two forms. OpenCode's rows may be read again, so none may hide behind another.
            if (before.kind, before.text) == (entry.kind, entry.text) and entry.host != "opencode":
                return
            if before.key and (before.kind, before.key) == (entry.kind, entry.key) and entry.host == "gemini-cli":
                self.said.pop()  # it writes a message again each time that it changes
            self.said.append(entry)


def turns_in(entries: Iterable[Entry], first: Turn, is_private: Callable[[Entry], bool]) -> Iterator[tuple[Turn, bool]]:
    """Each turn, and whether another follows it. What comes before any prompt goes on from `first`."""
    turn = first
    for entry in entries:
        if entry.kind == USER and not typed_words(entry.text):
            entry = entry._replace(kind=RESULT)
        elif entry.kind == AGENT and not entry.text.strip():
            continue
        # A prompt typed while a tool runs steers the turn, whose answer may still draw on what the tool read.
        if entry.kind == USER and turn.is_answered:
            turn.end = entry.span[0]
            yield turn, True
            turn = Turn(entry.span[0])
        turn.add(entry)
        turn.private = turn.private or is_private(entry)
    yield turn, False
