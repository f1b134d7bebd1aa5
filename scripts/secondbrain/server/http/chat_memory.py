"""What a chat model is told from the caller's brain, and what of the exchange is kept."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from secondbrain.agents.history.formats import AGENT, CALL, RESULT, USER, TranscriptEntry, flat, objects_in, text_at
from secondbrain.agents.history.kept_text import kept_prompt, kept_words
from secondbrain.agents.history.memory_block import conversation_key, memory_block, own_words
from secondbrain.agents.history.outdated import find_outdated
from secondbrain.agents.history.recorder import Recorder
from secondbrain.agents.history.scrubbing import scrub_private
from secondbrain.agents.hooks.masking import mask_credentials
from secondbrain.core import clock
from secondbrain.core.credentials.redaction import redacted
from secondbrain.core.hashing import content_hash
from secondbrain.core.model_client import Endpoint, may_send
from secondbrain.core.query import Query, checked
from secondbrain.core.records import RELEVANT
from secondbrain.notes.projects.naming import resolve_project
from secondbrain.search.citing import citations
from secondbrain.search.engine import Search
from secondbrain.search.semantic.query import SemanticQuery
from secondbrain.search.semantic.scorer import SimilarityScorer
from secondbrain.server.mcp.rpc import Json
from secondbrain.storage.mounts import MountName, Mounts

from .caller import Caller

_HOST = "chat"
_NOTES, _CONVERSATIONS = 5, 2


def text_of(message: Json) -> str:
    return "\n".join(text_at(part, "text") for part in objects_in(message.get("content")))


class ChatOptions(NamedTuple):
    """What a client may ask for in headers."""

    project: str
    conversation: str
    private: bool


class Exchange:
    """The user's last message, and its answer once that has come."""

    def __init__(self, caller: Caller, messages: list[Json], wishes: ChatOptions) -> None:
        self._caller, self._wishes, self._asked_at = caller, wishes, clock.now()
        asked = [at for at, message in enumerate(messages) if message.get("role") == "user"]
        self._prompt = text_of(messages[asked[-1]]) if asked else ""
        self._earlier = messages[: asked[-1]] if asked else []
        self._since = messages[asked[-1] + 1 :] if asked else []
        # The protocol has no id for a conversation, but each of its requests begins with the same message.
        opening = kept_words(text_of(messages[asked[0]])) if asked else ""
        self._conversation = wishes.conversation or f"chat-{content_hash(opening.encode())[:16]}"

    @cached_property
    def _project(self) -> str:
        store = Mounts(self._caller.config).open("notes")
        try:
            return resolve_project(store, self._wishes.project)
        finally:
            store.index.close()

    def recalled(self, chat: Endpoint) -> str:
        config, prompt = self._caller.config, own_words(self._prompt)
        query = checked(Query(prompt))._replace(project=self._project or None)
        if not (prompt.strip() and config.get("recall", query.project)):
            return ""
        private = self._wishes.private and may_send(config, chat, "send_private")
        sent = own_words(kept_prompt(self._prompt)) if config.get("embedding_url") else ""
        asker = SemanticQuery(config, sent, prompt=True, private=private) if sent else None
        parts = self._passages("Notes:", "notes", asker, query._replace(private=private), _NOTES)
        if may_send(config, chat, "send_history") and os.path.isdir(config.history.bundle):
            scrub_private(config, refresh=not config.rights.private)  # such a caller has an index of its own
            parts += self._passages("Said in earlier conversations:", "history", asker, query, _CONVERSATIONS)
        return memory_block([redacted(part) for part in parts])

    def _passages(
        self, title: str, mount: MountName, asker: SemanticQuery | None, query: Query, most: int
    ) -> list[str]:
        # A stale index could offer a note that has just turned private.
        store = Mounts(self._caller.config).open(mount, must_be_current=True)
        own = conversation_key(self._conversation)

        def choose(meaning: SimilarityScorer | None) -> dict[str, str]:
            search = Search(store.db, query, as_prose=True, meaning=meaning)
            best = [match for match in search.matches(slice(0, 20), RELEVANT)[0] if own not in match.path][:most]
            cited = zip(best, citations(search, best), strict=True)
            return {match.path: mask_credentials(store.db, match.path, text) for match, text in cited}

        def read(meaning: SimilarityScorer | None) -> dict[str, str]:
            return store.read(lambda: choose(meaning))

        try:
            found = asker.answer(store, read) if asker else read(None)
        finally:
            store.index.close()
        outdated = find_outdated(self._caller.config, self._project, found) if mount == "history" else set()
        passages = [passage for path, passage in found.items() if path not in outdated]
        return [f"{title}\n", *passages] if passages else []

    def record(self, answer: str) -> None:
        caller, project = self._caller, self._project
        if caller.key.read_only or not caller.config.get("capture", project):
            return
        # A tool may have read a private note. To look would tell this key, by what is kept, which names are private.
        has_tools = any(said.get("role") == "tool" for said in self._earlier)
        if (self._since or has_tools) and not caller.key.private:
            return
        entries = [
            TranscriptEntry(USER, self._prompt, os.urandom(8).hex(), self._asked_at, _HOST, typed=self._prompt),
            *map(_tool_entry, self._since),
            TranscriptEntry(AGENT, answer, os.urandom(8).hex(), clock.now(), _HOST),
        ]
        recorder = Recorder(caller.config)
        with recorder.batch("capture", "process:chat"):
            earlier = [entry for said in self._earlier for entry in _earlier_entries(said)]
            recorder.add_turn(self._conversation, project, entries, earlier, is_private=self._wishes.private)


def _tool_entry(message: Json) -> TranscriptEntry:
    return TranscriptEntry(RESULT if message.get("role") == "tool" else CALL, flat(message))


def _earlier_entries(message: Json) -> Iterator[TranscriptEntry]:
    """A client sends the whole conversation each time, so any private text in it is in view."""
    role, text = message.get("role"), text_of(message)
    if role == "user":
        yield TranscriptEntry(USER, text, typed=text)
    elif role == "assistant":
        yield TranscriptEntry(AGENT, text)
    if role == "tool" or message.get("tool_calls"):
        yield _tool_entry(message)
