"""What a model is told unasked: a brief when a conversation starts, and on each prompt what bears on it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from sqlite3 import Connection
from typing import TYPE_CHECKING

from secondbrain.agents.history.memory_block import conversation_key, memory_block, own_words
from secondbrain.core.config import Config
from secondbrain.core.query import Query
from secondbrain.core.records import RELEVANT
from secondbrain.search.citing import citations
from secondbrain.search.engine import Match, Search

from .event import Event
from .offered import BRIEFED, COMPACTED, STARTED, Offered, key_of
from .reader import Choose, NonBlockingReader, RecalledPassage

if TYPE_CHECKING:
    from secondbrain.search.semantic.query import SemanticQuery
    from secondbrain.search.semantic.scorer import SimilarityScorer

_PROMPTS = ("UserPromptSubmit", "BeforeAgent")
_NOTES, _CONVERSATIONS = 3, 2
_SHARE_OF_BEST = 0.75


class Recall:
    def __init__(self, config: Config, event: Event) -> None:
        self._config, self._event = config, event
        self._offered = Offered(config.home, event.conversation)
        self._notes, self._history = NonBlockingReader(config), NonBlockingReader(config, "history")
        self._reading = self._notes  # the one whose index a missed deadline was waiting for
        self._given: set[str] = set()

    def index_in_background(self) -> None:
        """For when time has run out: whatever took so long will be done before the next prompt."""
        self._reading.index_in_background()

    def context(self) -> str:
        """What it holds is recorded last, so that nothing counts as given if the deadline comes first."""
        text = self._context()
        self._offered.add(self._given)
        return text

    def _context(self) -> str:
        event = self._event
        # Gemini puts what SessionStart gives in front of the first prompt, and then drops that message on resuming.
        briefs_at_prompt = event.host == "gemini-cli"
        if event.name in _PROMPTS:
            if not (prompt := own_words(event.text("prompt"))):  # it is the host's own, such as a notification
                return ""
            brief = self._brief() if briefs_at_prompt or STARTED in self._offered.keys else ""
            return "\n".join(filter(None, [brief, self._for_prompt(prompt)]))
        if event.name == "SessionStart":
            self._offered.drop_old_records()
            if event.text("source") in ("compact", "clear"):  # the model no longer has what it was given
                self._offered.add([COMPACTED] if event.text("source") == "compact" else [], afresh=True)
        elif not event.is_from_cline:  # Cline takes context only around a tool
            return ""
        return "" if briefs_at_prompt else self._brief()

    def _brief(self) -> str:
        if BRIEFED in self._offered.keys:
            return ""
        from . import brief

        project = self._event.project
        self._offered.add({STARTED} - self._offered.keys)  # if it cannot be given now, the next prompt brings it
        title = f"Notes for the project {project}, and the user's standing preferences:"
        parts = self._section(title, self._notes, lambda db, _: brief.notes(db, project))
        parts += self._history_section(
            "How the last conversation in this project ended:",
            lambda db, _: brief.last_conversation(db, project, self._is_earlier),
        )
        if self._notes.is_behind:
            self._given.clear()
            return ""
        self._given.add(BRIEFED)
        return memory_block(parts)

    def _for_prompt(self, prompt: str) -> str:
        query = Query(prompt, project=self._event.project)
        asker = self._asker()

        def notes(db: Connection, meaning: SimilarityScorer | None) -> list[RecalledPassage]:
            search = Search(db, query, as_prose=True, meaning=meaning)
            return self._offers(search, _relevant(search)[:_NOTES], lambda match: key_of(match.path, match.hash))

        def conversations(db: Connection, meaning: SimilarityScorer | None) -> list[RecalledPassage]:
            search = Search(db, query, as_prose=True, meaning=meaning)
            telling = self._drop_repeated_questions(_relevant(search), prompt)
            # A conversation's note grows as it goes on, so its path alone tells whether it was offered.
            return self._offers(search, telling[:_CONVERSATIONS], lambda match: key_of(match.path))

        parts = self._section("Notes:", self._notes, notes, asker)
        parts += self._history_section("Said in earlier conversations in this project:", conversations, asker)
        for warning in asker.warnings[:1] if asker else ():
            print(f"second-brain: {warning}", file=sys.stderr)
        return memory_block(parts)

    def _asker(self) -> SemanticQuery | None:
        """Prepare the question for the embedding endpoint, if there is one and the prompt has words that may go."""
        if self._config.source("embedding_url") == "default":
            return None
        from secondbrain.agents.history.kept_text import kept_prompt
        from secondbrain.search.semantic.query import SemanticQuery

        # From the whole prompt, as a private mark may lie in the part of a long one that is not searched.
        sendable = own_words(kept_prompt(self._event.text("prompt")))
        return SemanticQuery(self._config, sendable, prompt=True) if sendable else None

    def _drop_repeated_questions(self, matches: list[Match], prompt: str) -> list[Match]:
        """Of those that asked this very question, one: they match it best, and would crowd out the one that answers."""
        earlier = [match for match in matches if self._is_earlier(match.path)]
        question = prompt.rpartition("?")[0].rpartition("\n")[2].strip(' "').casefold()
        asked = [match.path for match in earlier if question and f"{question}?" in match.note.text.casefold()]
        return [match for match in earlier if match.path not in asked[1:]]

    def _is_earlier(self, path: str) -> bool:
        """This conversation is still in the model's view, until it is compacted."""
        return COMPACTED in self._offered.keys or conversation_key(self._event.conversation) not in path

    def _offers(self, search: Search, matches: list[Match], key: Callable[[Match], str]) -> list[RecalledPassage]:
        # The best are chosen before repeats are dropped, or asking again would dredge up ever worse ones.
        best = [match for match in matches if match.score >= _SHARE_OF_BEST * min(matches[0].score, 0.8)]
        new = [match for match in best if key(match) not in self._offered.keys | self._given]
        return [
            RecalledPassage(match.path, key(match), text)
            for match, text in zip(new, citations(search, new), strict=True)
        ]

    def _history_section(self, title: str, choose: Choose, asker: SemanticQuery | None = None) -> list[str]:
        """Ask after the notes, which say what has turned private or no longer holds since it was talked about."""
        if self._notes.is_behind or not self._is_history_public():
            return []

        def current(db: Connection, meaning: SimilarityScorer | None) -> list[RecalledPassage]:
            from secondbrain.agents.history.outdated import find_outdated

            offers = choose(db, meaning)
            outdated = find_outdated(self._config, self._event.project, {offer.path: offer.text for offer in offers})
            return [offer for offer in offers if offer.path not in outdated]

        return self._section(title, self._history, current, asker)

    def _is_history_public(self) -> bool:
        if not os.path.isdir(self._config.history.bundle):  # which spares the import
            return True
        from secondbrain.agents.history.scrubbing import QUICK, scrub_private

        return scrub_private(self._config, QUICK)

    def _section(
        self, title: str, shelf: NonBlockingReader, choose: Choose, asker: SemanticQuery | None = None
    ) -> list[str]:
        """The title and what the shelf offers, or nothing if it offers nothing."""
        self._reading = shelf
        offers = shelf.offers(choose, asker)
        self._given.update(offer.key for offer in offers if offer.key)
        return [title + "\n", *(offer.text for offer in offers)] if offers else []


def _relevant(search: Search) -> list[Match]:
    return search.matches(slice(0, 20), RELEVANT)[0]
