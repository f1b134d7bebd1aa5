"""Find what a user took back by rewinding a conversation. Hosts leave the abandoned branch in the transcript."""

from __future__ import annotations

from collections.abc import Sequence

from .formats import AGENT, LINK, PROMPT_LINK, REPLAYED, REWIND, REWOUND, ROLLBACK, SUMMARY, USER, TranscriptEntry

_ROOT = ""  # stands for the prompt above the first one that was read


class ReachesBackError(Exception):
    """The conversation was rewound to a point before the entries that were read."""


def find_abandoned(entries: Sequence[TranscriptEntry], leaf: str | None) -> set[str]:
    """Return the keys of the records that are no longer part of the conversation.

    `leaf` is the last linked record before these entries, or None if they are the whole transcript.
    """
    tree, log = _Tree(leaf), _Log(is_whole=leaf is None)
    for entry in entries:
        if entry.kind in (LINK, PROMPT_LINK) and entry.key:
            tree.add(entry)
        elif entry.kind == REWOUND:
            tree.rewind()
        else:
            log.add(entry)
    return tree.find_abandoned() | log.abandoned


class _Tree:
    """The tree of Claude Code's prompts. Each record names its parent, and a rewind gives a prompt an earlier one.

    So does a second window on the conversation, and then both branches stand. Only prompts branch the tree, although
    the results of tools that ran at once share a parent too.
    """

    def __init__(self, leaf: str | None) -> None:
        self._is_whole = leaf is None
        self._turn_of = {leaf: _ROOT} if leaf else {}  # each record's nearest prompt, which may be itself
        self._previous: dict[str, str] = {}  # the prompt before each prompt
        self._following: dict[str, set[str]] = {_ROOT: set()}  # for each prompt that stands, those directly after it
        self._latest = _ROOT
        self._is_linked = False

    def add(self, link: TranscriptEntry) -> None:
        if link.key in self._turn_of:  # a record that was written again
            return
        is_prompt = link.kind == PROMPT_LINK
        parent = self._turn_of.get(link.text)
        self._is_linked |= parent is not None
        if parent is None and not self._is_whole:
            if is_prompt:
                raise ReachesBackError
            return
        if parent is None:  # a broken chain abandons nothing
            starts_again = is_prompt and not link.text and self._is_linked
            parent = _ROOT if starts_again else self._latest
        if is_prompt:
            self._previous[link.key] = parent
            self._latest = link.key
            self._keep(link.key)
        self._turn_of[link.key] = link.key if is_prompt else parent

    def _keep(self, prompt: str) -> None:
        """Make a prompt stand, with all before it. If those were abandoned, another window is going on with them."""
        following: set[str] = set()
        while prompt not in self._following:
            self._following[prompt] = following
            prompt, following = self._previous[prompt], {prompt}
        self._following[prompt] |= following

    def rewind(self) -> None:
        """Abandon the branch that the latest prompt replaces. Of several, any may be another window's, so all stay."""
        if self._latest == _ROOT:
            return
        siblings = self._following[self._previous[self._latest]]
        if len(siblings) != 2:
            return
        branch = list(siblings - {self._latest})
        while len(following := self._following[branch[-1]]) == 1:
            branch += following
        if not following:
            siblings.remove(branch[0])
            for prompt in branch:
                del self._following[prompt]

    def find_abandoned(self) -> set[str]:
        return {record for record, prompt in self._turn_of.items() if prompt not in self._following}


class _Log:
    """The records of the other hosts, which log a rewind as a message to go back to or as a number of turns."""

    def __init__(self, *, is_whole: bool) -> None:
        self._is_whole = is_whole
        self._current: dict[str, None] = {}  # the records, in order
        self._prompts: list[str] = []
        self._summary = ""
        self._last_message = TranscriptEntry(AGENT)  # the latest message
        self.abandoned: set[str] = set()

    def add(self, entry: TranscriptEntry) -> None:
        if entry.kind == REWIND:
            self._rewind_to(entry.text)
        elif entry.kind == ROLLBACK and entry.text.isdecimal() and (count := int(entry.text[:9])):
            if count > len(self._prompts) and not self._is_whole:
                raise ReachesBackError
            if self._prompts:
                self._cut_from(self._prompts[-count:][0])
        elif entry.kind == REPLAYED:
            self._cut_from(self._summary)
            self._summary = ""
        elif entry.record:
            self._append(entry)

    def _append(self, entry: TranscriptEntry) -> None:
        self._current[entry.record] = None
        self.abandoned.discard(entry.record)
        if entry.kind == SUMMARY:
            self._summary = entry.record
        elif entry.kind in (USER, AGENT) and entry.key == entry.record:
            is_repeat = (self._last_message.kind, self._last_message.text) == (
                USER,
                entry.text,
            )  # Codex may log it in two forms
            if entry.kind == USER and not is_repeat:
                self._prompts.append(entry.record)
            self._last_message = entry

    def _rewind_to(self, record: str) -> None:
        if record not in self._current and not self._is_whole:
            raise ReachesBackError
        self._cut_from(record)

    def _cut_from(self, record: str) -> None:
        while record in self._current:
            self.abandoned.add(self._current.popitem()[0])
            self._last_message = TranscriptEntry(AGENT)
        while self._prompts and self._prompts[-1] not in self._current:
            self._prompts.pop()
