"""Gather material for a workflow's prompt.

All text from notes is quoted. Only the request, never a workflow's file, can widen what is visible.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import partial
from typing import Any, TypeVar

from secondbrain.core.advice import advise
from secondbrain.core.errors import BrainError
from secondbrain.core.query import Query, query_of
from secondbrain.core.records import Context, Hit, Page
from secondbrain.search.citing import format_citation, format_facts, quote_lines
from secondbrain.search.context import PREFACE
from secondbrain.storage.index import role_queries, select
from secondbrain.storage.okf import roles
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.visible_text import split_visible_text

from . import readability
from .recipe import GatherStep, Recipe
from .references import find_sections
from .request import Searches, WorkflowRequest
from .routing import rank_recipes
from .structure import find_common_structure
from .tasks import read_tasks
from .truncate import MIN_QUOTE_CHARS, fit_block, shorten, take_fitting

Found = TypeVar("Found", Page[Hit], Context)
_NOTES_WITH_WORK = 2000
_SHARE_OF_BEST = 0.6  # a note that scores under this share of the best is about something else
_SENTENCES = 10


def _collapse_spaces(text: str) -> str:
    return " ".join(text.split())


class Gatherer:
    """Gathers from each source, with one method for each.

    Such a method returns at most `max_chars` characters, and adds what it cites to `hits`.
    """

    def __init__(self, searches: Searches, request: WorkflowRequest, recipes: Sequence[Recipe]) -> None:
        self._searches = searches
        self._store = searches.store
        self._request = request
        self._recipes = recipes
        self.hits = [hit for _, hit in request.workflow_input.notes]
        self._quoted = {hit.path for hit in self.hits}  # a note that only gave a task is cited, but not yet quoted
        self.warnings: list[str] = []
        self.is_private = request.workflow_input.is_private

    def _get_filters(self, step: GatherStep) -> dict[str, Any]:
        return step.filters | {"project": self._request.project, "private": self._request.private}

    def _get_words(self, step: GatherStep) -> str:
        return self._request.words if step.query is None else step.query

    def _keep_warnings(self, found: Found) -> Found:
        """Keep a search's warnings, except guesses at spelling: prose has many words that no note has."""
        self.warnings += [warning for warning in found.warnings if not warning.startswith("No note has")]
        return found

    def _cite(self, hits: Iterable[Hit]) -> None:
        for hit in hits:
            self.is_private |= "private" in hit.flags
            if all(hit.path != known.path for known in self.hits):
                self.hits.append(hit)

    def _read(self, hits: Iterable[Hit]) -> Iterator[tuple[Document, Hit]]:
        """Read the hits' notes, and skip any that has gone or turned private since it was indexed."""
        for hit in hits:
            try:
                note = self._store.document(hit.path)
            except (BrainError, OSError):
                continue
            if self._request.private or not note.is_private:
                yield note, hit

    def _search(self, step: GatherStep, limit: int) -> list[Hit]:
        if not (words := self._get_words(step)):
            return []
        hits = self._keep_warnings(self._searches.search(words, limit=limit, **self._get_filters(step))).results
        return [hit for hit in hits if hit.score >= _SHARE_OF_BEST * min(hits[0].score, 0.7)]

    def _select(self, step: GatherStep, choose: Callable[[Any, Query, int], dict[int, str]], limit: int) -> list[Hit]:
        store, query = self._store, query_of(self._get_filters(step))
        hits = store.read(lambda: select.read_hits(store.db, [*choose(store.db, query, limit)]))
        self.warnings += store.warnings
        return hits

    def gather_passages(self, step: GatherStep, max_chars: int) -> str:
        """Quote the passages that best match the input."""
        if not (words := self._get_words(step)):
            return ""
        found = self._keep_warnings(
            self._searches.context(
                words, max_chars=max_chars + len(PREFACE) - 1, limit=step.limit, **self._get_filters(step)
            )
        )
        # The input matches itself best, but is no evidence for itself. Blank lines in a passage are quoted.
        given = {note.path for note, _ in self._request.workflow_input.notes}
        blocks = zip(found.results, found.text.removeprefix(PREFACE).strip().split("\n\n"), strict=False)
        current = {hit.path for _, hit in self._read(found.results)}
        others = [(hit, block) for hit, block in blocks if hit.path in current - given]
        self._cite(hit for hit, _ in others)
        self._quoted.update(hit.path for hit, _ in others)
        return "\n".join(f"{block}\n" for _, block in others)

    def gather_notes(self, step: GatherStep, max_chars: int) -> str:
        """Quote matching notes whole, and fill up with those that were learned most often."""
        limit = step.limit or 5
        maximum = limit + len(self._quoted)
        found = self._search(step, maximum)
        if sum(hit.path not in self._quoted for hit in found) < limit:
            found += self._select(step, role_queries.find_most_learned, maximum)
        hits: dict[str, Hit] = {}
        for hit in found:
            if hit.path not in self._quoted:
                hits.setdefault(hit.path, hit)
        if found and not hits:
            return "".join(take_fitting(["Only what is quoted above.\n"], max_chars))
        notes, text = [*self._read([*hits.values()][:limit])], ""
        for place, (note, hit) in enumerate(notes):
            left = max_chars - len(text)
            if block := _quote_note(note, hit, max(left // (len(notes) - place), min(left, 4 * MIN_QUOTE_CHARS))):
                text += block
                self._cite([hit])
                self._quoted.add(hit.path)
        return text

    def gather_history(self, step: GatherStep, max_chars: int) -> str:
        """Quote matching past conversations."""
        if self._searches.history is None:
            self.warnings.append(
                "Past conversations were left out, as the chat endpoint is not on this machine. "
                f"To send them, run: {advise('config', 'send_history', 'true')}"
            )
        if self._searches.history is None or not (words := self._get_words(step)):
            return ""
        scope = {"project": self._request.project, "private": self._request.private}
        hits = self._searches.history(words, since=step.filters.get("since"), limit=step.limit or 3, **scope).results
        blocks = take_fitting((format_citation(hit, hit.snippet) + "\n" for hit in hits), max_chars)
        self._cite(hits[: len(blocks)])
        return "".join(blocks)

    def gather_tasks(self, step: GatherStep, max_chars: int) -> str:
        """List the open tasks, most urgent first."""
        hits = {hit.path: hit for hit in self._select(step, role_queries.find_open_work, _NOTES_WITH_WORK)}
        if len(hits) == _NOTES_WITH_WORK:
            self.warnings.append(f"Tasks were read from only the latest {len(hits):,} notes that have any.")
        tasks = sorted(
            (task for note, _ in self._read(hits.values()) for task in read_tasks(note)), key=lambda task: task.urgency
        )
        if not tasks:
            return ""
        today = date.today()
        days = [(task.due - today).days for task in tasks if task.due]
        head = (
            f"{len(tasks):,} open: {sum(day < 0 for day in days):,} overdue, {days.count(0):,} due today, "
            f"{sum(0 < day <= 7 for day in days):,} in the next 7 days, {len(tasks) - len(days):,} with no date. "
            "The most urgent come first.\n\n"
        )
        blocks = []
        for task in tasks[: step.limit or 30]:
            facts = [task.describe_due(today)]
            if task.priority:
                facts.append(f"{task.priority} priority")
            facts += hits[task.path].flags
            blocks.append(_collapse_spaces(f"[{task.path}] ({', '.join(facts)})") + "\n" + quote_lines(task.text))
        kept = take_fitting([head, *blocks], max_chars)
        self._cite(hits[task.path] for task in tasks[: max(len(kept) - 1, 0)])
        self.is_private |= any("private" in hit.flags for hit in hits.values())
        return "".join(kept)

    def gather_readability(self, step: GatherStep, max_chars: int) -> str:
        """Report the input's readability scores, and its long and passive sentences."""
        found = readability.measure(self._request.workflow_input.text)
        if not found.words:
            return ""
        lines = [
            f"Words: {found.words:,}. Sentences: {found.sentences:,}. "
            f"Words a sentence: {found.words / found.sentences:.1f}.\n",
        ]
        if found.ease is not None and found.grade is not None:
            lines.append(
                f"Flesch reading ease: {found.ease:.0f} (60 or more is plain). "
                f"Flesch-Kincaid grade: {found.grade:.1f}. Both hold only for English.\n"
            )
        lines.append(
            f"Sentences over {readability.LONG} words: {len(found.long):,}. Likely passive: {len(found.passive):,}.\n"
        )
        maximum = step.limit or _SENTENCES
        lines += [f"\nLong, {count} words:\n{quote_lines(shorten(text, 300))}" for count, text in found.long[:maximum]]
        lines += [f'\nPassive, "{verb}":\n{quote_lines(shorten(text, 200))}' for verb, text in found.passive[:maximum]]
        return "".join(take_fitting(lines, max_chars))

    def gather_structure(self, step: GatherStep, max_chars: int) -> str:
        """Report the properties and parts that several notes share."""
        notes, limit = [*self._request.workflow_input.notes], step.limit or 12
        if len(notes) < 2:
            hits = self._search(step, limit)
            if not self._get_words(step) and step.filters:
                hits = self._select(step, role_queries.find_most_learned, limit)
            notes += self._read(hit for hit in hits if all(hit.path != note.path for note, _ in notes))
        if len(notes) < 2:
            return ""
        found = find_common_structure([note for note, _ in notes])
        lines = [f"Compared {len(notes)} notes. A typical one has {found.words:,} words.\n"]
        for title, shared in (("Properties", found.properties), ("Parts, in their usual order", found.parts)):
            lines.append(f"{title}:\n" if shared else f"{title}: none repeats.\n")
            lines += [quote_lines(f"{_collapse_spaces(text)}  (in {count} of {len(notes)})") for text, count in shared]
        lines += [_collapse_spaces(f"[{hit.path}] {format_facts(hit)}") + "\n" for _, hit in notes]
        self._cite(hit for _, hit in notes)
        return "".join(take_fitting(lines, max_chars))

    def gather_references(self, step: GatherStep, max_chars: int) -> str:
        """Quote the sections of our own references that match the input."""

        def block(head: str, text: str) -> str:
            return f"{head}\n{quote_lines(text)}\n"

        gathered = ""
        for path, heading, text in find_sections(self._get_words(step))[: step.limit or 6]:
            gathered += fit_block(
                partial(block, f"[{path}] {heading}"), text, min(max_chars - len(gathered), max_chars // 2)
            )
        return gathered

    def gather_workflows(self, step: GatherStep, max_chars: int) -> str:
        """List the workflows that a model may choose from, best fit first."""
        choices, matching = rank_recipes(self._recipes, self._request.workflow_input.words)
        self.is_private |= any(recipe.is_private for recipe in choices)
        lines = []
        for place, recipe in enumerate(choices):
            label = recipe.name
            if place < min(matching, 3):
                label += " (shares words with the request)"
            if recipe.is_private:
                label += " (private)"
            lines.append(f"{label}\n{quote_lines(recipe.description)}")
        return "".join(take_fitting(lines, max_chars))


def _quote_note(note: Document, hit: Hit, max_chars: int) -> str:
    times = roles.count_times_learned(note)
    facts = [f"{key}: {note.field(key)[:100]}" for key in ("status", *roles.DUE_KEYS) if note.field(key)]
    if times > 1:
        facts.append(f"learned {times} times")
    body = split_visible_text(note.body, note.prose).text.strip()
    text = "\n".join(filter(None, ["; ".join(facts), note.field("description"), body]))
    return fit_block(lambda part: format_citation(hit, part) + "\n", text, max_chars)
