"""Group entries into turns. A turn is kept or dropped whole, so one that is under way must wait."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .formats import AGENT, CALL, END, PRIVATE, PRIVATE_SPAN, READ, REWIND, ROLLBACK, SUMMARY, USER, TranscriptEntry


class Turn:
    """A prompt, and all that follows it up to the next."""

    def __init__(self, start: int) -> None:
        self.end = start
        self.said: list[TranscriptEntry] = []
        self.public: int | None = None  # how many messages came before private text; None if there was none
        self.summaries: list[TranscriptEntry] = []
        self.notes: set[str] = set()  # the names of the notes that the agent used
        self.last = TranscriptEntry(END)  # the latest message, call or end

    @property
    def is_answered(self) -> bool:
        return self.last.kind in (AGENT, END)

    def ends_with(self, answer: str) -> bool:
        """Return whether the transcript has caught up with the answer that the host says was the last."""
        expected = "".join(answer.split())
        written = next(("".join(entry.text.split()) for entry in self.said[-1:] if entry.kind == AGENT), "")
        if expected and self.last.kind != END:
            return self.is_answered and (expected.endswith(written) or written.endswith(expected))
        return self.is_answered

    def add(self, entry: TranscriptEntry) -> None:
        self.end = entry.span[1]
        if entry.kind in (USER, AGENT, END) or (entry.kind == CALL and not entry.is_copy):
            self.last = entry
        elif entry.kind in (REWIND, ROLLBACK):
            self.last = entry._replace(kind=END)
        if entry.kind == PRIVATE:
            self.public = 0
        elif entry.kind == PRIVATE_SPAN:
            self.public = len(self.said)
        elif entry.kind == SUMMARY:
            self.summaries.append(entry)
        elif entry.kind == READ:
            self.notes.add(entry.text)
        elif entry.kind in (USER, AGENT):
            before = self.said[-1] if self.said else TranscriptEntry(END)
            # Codex may log a message in two forms. OpenCode's rows may be read again, so none may hide behind another.
            if (before.kind, before.text) == (entry.kind, entry.text) and entry.host != "opencode":
                return
            if before.key and (before.kind, before.key) == (entry.kind, entry.key) and entry.host == "gemini-cli":
                self.said.pop()  # it writes a message again each time that it changes
            self.said.append(entry)


def split_turns(entries: Iterable[TranscriptEntry], offset: int) -> Iterator[tuple[Turn, bool]]:
    """Yield each turn, and whether another follows it. The first may be the rest of one that began before `offset`."""
    turn = Turn(offset)
    for entry in entries:
        if entry.kind == AGENT and not entry.text.strip():
            continue
        # A prompt typed while a tool runs steers the turn, whose answer may still draw on what the tool read.
        if entry.kind == USER and turn.is_answered:
            turn.end = entry.span[0]
            yield turn, True
            turn = Turn(entry.span[0])
        turn.add(entry)
    yield turn, False
