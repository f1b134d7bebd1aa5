"""Read a workflow's input, and define the request and the searches that it runs with."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from secondbrain.core.advice import advise
from secondbrain.core.errors import LimitError, RefusedError
from secondbrain.core.records import Context, Hit, Page
from secondbrain.notes import view
from secondbrain.storage.bundle.export_policy import is_exposed
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.text import check_text, normalize_line_ends

_MAX_CHARS = 100_000
_MAX_LINKS = 20
_QUERY_CHARACTERS = 1000
_LINK = r"\[\[[^\[\]\n]+\]\]"


class Searches(NamedTuple):
    """The Brain's own ways to search, so that a workflow finds just what a search would."""

    store: Coordinator
    search: Callable[..., Page[Hit]]
    context: Callable[..., Context]
    history: Callable[..., Page[Hit]] | None  # None if the history may not go where the prompt does


class WorkflowInput(NamedTuple):
    """A workflow's input. An input of nothing but `[[links]]` stands for those notes."""

    text: str
    notes: Sequence[tuple[Document, Hit]] = ()
    is_marked: bool = False  # the text has a private mark of its own, as a private note's file has

    @property
    def is_private(self) -> bool:
        return self.is_marked or any(note.is_private for note, _ in self.notes)

    @property
    def words(self) -> str:
        """The input as search words. It was not written as a query, so quotes and leading dashes are removed."""
        text = " ".join([*(note.title for note, _ in self.notes), self.text])[:_QUERY_CHARACTERS]
        return " ".join(word.lstrip("-") for word in re.sub('["“”„«»]', " ", text).split())


class WorkflowRequest(NamedTuple):
    """The input and the options of one call."""

    workflow_input: WorkflowInput
    words: str  # what to search for; empty if the input must not be sent to an embedding endpoint
    project: str | None
    private: bool
    max_chars: int


def _make_hit(note: Document, flags: list[str]) -> Hit:
    seen = view.build_note(note, flags)
    return Hit(*seen[:6], "", 0.0, seen.updated_at, flags, seen.created_at)


def read_input(store: Coordinator, text: str, *, private: bool) -> WorkflowInput:
    """Check an input, and load its notes if it is nothing but links."""
    check_text(text)
    text, notes = normalize_line_ends(text).strip(), []
    if len(text) <= _MAX_CHARS and text and not re.sub(_LINK, "", text).strip(" ,\n"):
        if len(refs := [*dict.fromkeys(re.findall(_LINK, text))]) > _MAX_LINKS:
            raise LimitError(f"The input names more than {_MAX_LINKS} notes. Name fewer.")
        notes = store.read(lambda: [_load_linked(store, ref, private) for ref in refs])
        text = "\n\n".join(note.content for note, _ in notes)
    if len(text) > _MAX_CHARS:
        raise LimitError(f"The input is over the limit of {_MAX_CHARS:,} characters. Give it in parts.")
    return WorkflowInput(text, notes, not notes and is_exposed("input.md", text.encode()))


def _load_linked(store: Coordinator, link: str, private: bool) -> tuple[Document, Hit]:
    note = view.load_live(store, link[2:-2].partition("|")[0])
    if note.is_private and not private:
        raise RefusedError(f"{link} is a private note. To work on it, run: {advise('workflow', 'NAME', private=True)}")
    return note, _make_hit(note, view.read_flags(store, note))
