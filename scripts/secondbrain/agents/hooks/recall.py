"""The recall hook. It gives the model a brief when a conversation starts, and relevant notes with each prompt."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from sqlite3 import Connection
from typing import TYPE_CHECKING

from secondbrain.agents.history.conversation_key import conversation_key
from secondbrain.agents.history.memory_block import memory_block
from secondbrain.agents.history.prompts import extract_search_text
from secondbrain.core.config import Config
from secondbrain.core.debug import debug
from secondbrain.core.query import Query
from secondbrain.core.records import RELEVANT
from secondbrain.search.citing import cite_matches
from secondbrain.search.engine import Match, Search
from secondbrain.search.semantic.meaning import Meaning

from .event import Event
from .offered import BRIEFED, COMPACTED, STARTED, Offered, make_key
from .reader import Choose, NonBlockingReader, RecalledPassage

if TYPE_CHECKING:
    from secondbrain.search.semantic.embedder import Embedder

_PROMPTS = ("UserPromptSubmit", "BeforeAgent")
_MAX_NOTES = 3
_MAX_CONVERSATIONS = 2
_MAX_MATCHES = 20
_SHARE_OF_BEST = 0.75  # a match that scores under this share of the best is left out


class Recall:
    """Builds the context that one hook event adds to a conversation."""

    def __init__(self, config: Config, event: Event) -> None:
        self._config, self._event = config, event
        self._offered = Offered(config.home, event.conversation)
        self._notes = NonBlockingReader(config)
        self._history = NonBlockingReader(config, "history")
        self._current_reader = self._notes  # its index is the one to update if the deadline passes
        self._given: set[str] = set()

    def index_in_background(self) -> None:
        """Update the index that was being read when time ran out, so that it is ready for the next prompt."""
        self._current_reader.index_in_background()

    def context(self) -> str:
        """Return the text to give the model, or "".

        Its passages are recorded last, so that none counts as given if the deadline comes first.
        """
        text = self._build_context()
        self._offered.add(self._given)
        return text

    def _build_context(self) -> str:
        event = self._event
        # Gemini puts what SessionStart gives in front of the first prompt, and then drops that message on resuming.
        briefs_at_prompt = event.host == "gemini-cli"
        if event.name in _PROMPTS:
            prompt = extract_search_text(event.text("prompt"))
            if not prompt:
                debug("recall skipped a prompt that is empty or the host's own")
                return ""
            brief = self._build_brief() if briefs_at_prompt or STARTED in self._offered.keys else ""
            return "\n".join(filter(None, [brief, self._recall_for_prompt(prompt)]))
        if event.name == "SessionStart":
            self._offered.drop_old_records()
            if event.text("source") in ("compact", "clear"):  # the model no longer has what it was given
                self._offered.add([COMPACTED] if event.text("source") == "compact" else [], replace_all=True)
        elif not event.is_from_cline:  # Cline takes context only around a tool
            debug("recall gives nothing on this event")
            return ""
        if briefs_at_prompt:
            debug("recall will give the brief with the first prompt")
            return ""
        return self._build_brief()

    def _build_brief(self) -> str:
        if BRIEFED in self._offered.keys:
            debug("recall has given the brief already")
            return ""
        from . import brief

        project = self._event.project
        self._offered.add({STARTED} - self._offered.keys)  # if it cannot be given now, the next prompt brings it
        title = f"Notes for the project {project}, and the user's standing preferences:"
        parts = self._build_section(title, self._notes, lambda db, _: brief.choose_notes(db, project))
        parts += self._build_history_section(
            "How the last conversation in this project ended:",
            lambda db, _: brief.choose_last_conversation(db, project, self._is_earlier),
        )
        if self._notes.is_behind:
            self._given.clear()
            return ""
        self._given.add(BRIEFED)
        return memory_block(parts)

    def _recall_for_prompt(self, prompt: str) -> str:
        query = Query(prompt, project=self._event.project)
        meaning = Meaning(self._config, self._read_sendable_prompt, prompt=True)

        def choose_notes(db: Connection, embedder: Embedder | None) -> list[RecalledPassage]:
            search = Search(db, query, as_prose=True, embedder=embedder)
            matches = self._find_relevant(search)[:_MAX_NOTES]
            return self._cite_new(search, matches, lambda match: make_key(match.path, match.hash))

        def choose_conversations(db: Connection, embedder: Embedder | None) -> list[RecalledPassage]:
            search = Search(db, query, as_prose=True, embedder=embedder)
            relevant = self._find_relevant(search)
            matches = self._drop_repeated_questions(
                [match for match in relevant if self._is_earlier(match.path)], prompt
            )
            if left_out := len(relevant) - len(matches):
                debug("recall left out conversations", reason="current-or-same-question", count=left_out)
            # A conversation's note grows as it goes on, so its path alone tells whether it was offered.
            return self._cite_new(search, matches[:_MAX_CONVERSATIONS], lambda match: make_key(match.path))

        parts = self._build_section("Notes:", self._notes, choose_notes, meaning)
        parts += self._build_history_section(
            "Said in earlier conversations in this project:", choose_conversations, meaning
        )
        if meaning.warnings:
            debug("recall had trouble with the search by meaning")
            print(f"second-brain: {meaning.warnings[0]}", file=sys.stderr)
        return memory_block(parts)

    def _find_relevant(self, search: Search) -> list[Match]:
        matches = search.matches(slice(0, _MAX_MATCHES))[0]
        relevant = [match for match in matches if match.score >= RELEVANT]
        debug(
            "recall searched",
            mount=self._current_reader.mount,
            matched=len(matches),
            relevant=len(relevant),
            best=matches[0].score if matches else 0,
            threshold=RELEVANT,
        )
        return relevant

    def _read_sendable_prompt(self) -> str:
        """Return the words of the prompt that may go to an embedding endpoint."""
        from secondbrain.agents.history.kept_text import clean_prompt

        # From the whole prompt, as a private mark may lie in the part of a long one that is not searched.
        return extract_search_text(clean_prompt(self._event.text("prompt")))

    def _drop_repeated_questions(self, matches: list[Match], prompt: str) -> list[Match]:
        """Keep only one conversation that asked this same question. They match best, and would crowd out the answer."""
        question = prompt.rpartition("?")[0].rpartition("\n")[2].strip(' "').casefold()
        asked = [match.path for match in matches if question and f"{question}?" in match.note.text.casefold()]
        return [match for match in matches if match.path not in asked[1:]]

    def _is_earlier(self, path: str) -> bool:
        """Return False for a part of the current conversation, which the model still sees until it is compacted."""
        return COMPACTED in self._offered.keys or conversation_key(self._event.conversation) not in path

    def _cite_new(self, search: Search, matches: list[Match], key: Callable[[Match], str]) -> list[RecalledPassage]:
        """Cite the best of these matches, less those that the conversation has been given."""
        # The best are chosen before repeats are dropped, or asking again would dredge up ever worse ones.
        best = [match for match in matches if match.score >= _SHARE_OF_BEST * min(matches[0].score, 0.8)]
        new = [match for match in best if key(match) not in self._offered.keys | self._given]
        if repeats := len(best) - len(new):
            debug("recall left out repeats", mount=self._current_reader.mount, already_offered=repeats)
        return [
            RecalledPassage(match.path, key(match), text)
            for match, text in zip(new, cite_matches(search, new), strict=True)
        ]

    def _build_history_section(self, title: str, choose: Choose, meaning: Meaning | None = None) -> list[str]:
        """Build a section from the history, less the passages that are outdated.

        Call it after reading the notes, whose index shows what has turned private or ended since it was talked about.
        """
        if self._notes.is_behind:
            debug("recall left out the history", reason="notes-behind")
            return []
        if not self._is_history_public():
            debug("recall left out the history", reason="private-notes-unchecked")
            return []

        def choose_current(db: Connection, embedder: Embedder | None) -> list[RecalledPassage]:
            from secondbrain.agents.history.outdated import find_outdated

            passages = choose(db, embedder)
            outdated = find_outdated(
                self._config, self._event.project, {passage.path: passage.text for passage in passages}
            )
            if outdated:
                debug("recall left out conversations", reason="outdated", count=len(outdated))
            return [passage for passage in passages if passage.path not in outdated]

        return self._build_section(title, self._history, choose_current, meaning)

    def _is_history_public(self) -> bool:
        if not os.path.isdir(self._config.history.bundle):  # checked first, to avoid the import
            return True
        from secondbrain.agents.history.scrubbing import QUICK, scrub_private

        return scrub_private(self._config, QUICK)

    def _build_section(
        self, title: str, reader: NonBlockingReader, choose: Choose, meaning: Meaning | None = None
    ) -> list[str]:
        """Return the title and the passages that `choose` picks, or an empty list if it picks none."""
        self._current_reader = reader
        passages = reader.read_passages(choose, meaning)
        self._given.update(passage.key for passage in passages if passage.key)
        return [title + "\n", *(passage.text for passage in passages)] if passages else []
