"""Each thing that a workflow can gather. All text from notes is quoted, and only the request widens what is seen."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import partial
from typing import Any, TypeVar

from secondbrain.core.advice import advise
from secondbrain.core.errors import BrainError
from secondbrain.core.query import Query, query_of
from secondbrain.core.records import Context, Hit, Page
from secondbrain.search.citing import cited, quoted
from secondbrain.search.context import PREFACE
from secondbrain.storage.index import role_queries, select
from secondbrain.storage.okf import roles
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.visible_text import readable

from . import readability
from .recipe import GatherStep, Recipe
from .references import sections_for
from .request import Searches, WorkflowRequest
from .routing import by_fit
from .structure import structure_of
from .tasks import tasks_in
from .truncate import SMALLEST, fitting, shortened, within

Found = TypeVar("Found", Page[Hit], Context)
_NOTES_WITH_WORK = 2000
_SHARE_OF_BEST = 0.6  # a note that scores under this share of the best is about something else
_SENTENCES = 10


def _one_line(text: str) -> str:
    return " ".join(text.split())


class Gatherer:
    """Each public method is a source. It returns at most `room` characters, and adds to `hits` what it cites."""

    def __init__(self, searches: Searches, request: WorkflowRequest, recipes: Sequence[Recipe]) -> None:
        self._searches, self._store, self._request, self._recipes = searches, searches.store, request, recipes
        self.hits = [hit for _, hit in request.material.notes]
        self._quoted = {hit.path for hit in self.hits}  # a note that only lent a task is cited, but not yet quoted
        self.warnings: list[str] = []
        self.is_private = request.material.is_private

    def _filters(self, step: GatherStep) -> dict[str, Any]:
        return step.filters | {"project": self._request.project, "private": self._request.private}

    def _words(self, step: GatherStep) -> str:
        return self._request.words if step.query is None else step.query

    def _heed(self, found: Found) -> Found:
        """Guesses at spelling are not worth telling: prose has many words that no note has."""
        self.warnings += [warning for warning in found.warnings if not warning.startswith("No note has")]
        return found

    def _cite(self, hits: Iterable[Hit]) -> None:
        for hit in hits:
            self.is_private |= "private" in hit.flags
            if all(hit.path != known.path for known in self.hits):
                self.hits.append(hit)

    def _read(self, hits: Iterable[Hit]) -> Iterator[tuple[Document, Hit]]:
        """A file may have gone, or turned private, since it was indexed."""
        for hit in hits:
            try:
                note = self._store.document(hit.path)
            except (BrainError, OSError):
                continue
            if self._request.private or not note.is_private:
                yield note, hit

    def _matching(self, step: GatherStep, limit: int) -> list[Hit]:
        if not (words := self._words(step)):
            return []
        hits = self._heed(self._searches.search(words, limit=limit, **self._filters(step))).results
        return [hit for hit in hits if hit.score >= _SHARE_OF_BEST * min(hits[0].score, 0.7)]

    def _selected(self, step: GatherStep, choose: Callable[[Any, Query, int], dict[int, str]], limit: int) -> list[Hit]:
        store, query = self._store, query_of(self._filters(step))
        hits = store.read(lambda: select.hits(store.db, [*choose(store.db, query, limit)]))
        self.warnings += store.warnings
        return hits

    def passages(self, step: GatherStep, room: int) -> str:
        if not (words := self._words(step)):
            return ""
        found = self._heed(
            self._searches.context(words, max_chars=room + len(PREFACE) - 1, limit=step.limit, **self._filters(step))
        )
        # The input matches itself best, but is no evidence for itself. Blank lines in a passage are quoted.
        given = {note.path for note, _ in self._request.material.notes}
        blocks = zip(found.results, found.text.removeprefix(PREFACE).strip().split("\n\n"), strict=False)
        current = {hit.path for _, hit in self._read(found.results)}
        others = [(hit, block) for hit, block in blocks if hit.path in current - given]
        self._cite(hit for hit, _ in others)
        self._quoted.update(hit.path for hit, _ in others)
        return "\n".join(f"{block}\n" for _, block in others)

    def notes(self, step: GatherStep, room: int) -> str:
        limit = step.limit or 5
        found = self._matching(step, most := limit + len(self._quoted))
        if sum(hit.path not in self._quoted for hit in found) < limit:
            found += self._selected(step, role_queries.most_learned, most)
        hits: dict[str, Hit] = {}
        for hit in found:
            if hit.path not in self._quoted:
                hits.setdefault(hit.path, hit)
        if found and not hits:
            return "".join(fitting(["Only what is quoted above.\n"], room))
        notes, text = [*self._read([*hits.values()][:limit])], ""
        for place, (note, hit) in enumerate(notes):
            left = room - len(text)
            if block := _whole(note, hit, max(left // (len(notes) - place), min(left, 4 * SMALLEST))):
                text += block
                self._cite([hit])
                self._quoted.add(hit.path)
        return text

    def history(self, step: GatherStep, room: int) -> str:
        if self._searches.history is None:
            self.warnings.append(
                "Past conversations were left out, as the chat endpoint is not on this machine. "
                f"To send them, run: {advise('config', 'send_history', 'true')}"
            )
        if self._searches.history is None or not (words := self._words(step)):
            return ""
        scope = {"project": self._request.project, "private": self._request.private}
        hits = self._searches.history(words, since=step.filters.get("since"), limit=step.limit or 3, **scope).results
        blocks = fitting((cited(hit, hit.snippet) + "\n" for hit in hits), room)
        self._cite(hits[: len(blocks)])
        return "".join(blocks)

    def tasks(self, step: GatherStep, room: int) -> str:
        hits = {hit.path: hit for hit in self._selected(step, role_queries.with_work, _NOTES_WITH_WORK)}
        if len(hits) == _NOTES_WITH_WORK:
            self.warnings.append(f"Tasks were read from only the latest {len(hits):,} notes that have any.")
        tasks = sorted(
            (task for note, _ in self._read(hits.values()) for task in tasks_in(note)), key=lambda task: task.urgency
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
            facts = [task.when(today), *[f"{task.priority} priority"] * bool(task.priority), *hits[task.path].flags]
            blocks.append(_one_line(f"[{task.path}] ({', '.join(facts)})") + "\n" + quoted(task.text))
        kept = fitting([head, *blocks], room)
        self._cite(hits[task.path] for task in tasks[: max(len(kept) - 1, 0)])
        self.is_private |= any("private" in hit.flags for hit in hits.values())
        return "".join(kept)

    def readability(self, step: GatherStep, room: int) -> str:
        found = readability.figures(self._request.material.text)
        if not found.words:
            return ""
        lines = [
            f"Words: {found.words:,}. Sentences: {found.sentences:,}. "
            f"Words a sentence: {found.words / found.sentences:.1f}.\n",
            f"Flesch reading ease: {found.ease:.0f} (60 or more is plain). Flesch-Kincaid grade: {found.grade:.1f}. "
            "Both hold only for English.\n"
            if found.ease is not None and found.grade is not None
            else "",
            f"Sentences over {readability.LONG} words: {len(found.long):,}. Likely passive: {len(found.passive):,}.\n",
        ]
        most = step.limit or _SENTENCES
        lines += [f"\nLong, {count} words:\n{quoted(shortened(text, 300))}" for count, text in found.long[:most]]
        lines += [f'\nPassive, "{verb}":\n{quoted(shortened(text, 200))}' for verb, text in found.passive[:most]]
        return "".join(fitting(lines, room))

    def structure(self, step: GatherStep, room: int) -> str:
        notes, limit = [*self._request.material.notes], step.limit or 12
        if len(notes) < 2:
            hits = self._matching(step, limit)
            if not self._words(step) and step.filters:
                hits = self._selected(step, role_queries.most_learned, limit)
            notes += self._read(hit for hit in hits if all(hit.path != note.path for note, _ in notes))
        if len(notes) < 2:
            return ""
        found = structure_of([note for note, _ in notes])
        lines = [f"Compared {len(notes)} notes. A typical one has {found.words:,} words.\n"]
        for title, shared in (("Properties", found.properties), ("Parts, in their usual order", found.parts)):
            lines.append(f"{title}:\n" if shared else f"{title}: none repeats.\n")
            lines += [quoted(f"{_one_line(text)}  (in {count} of {len(notes)})") for text, count in shared]
        lines += [
            _one_line(f"[{hit.path}] ({', '.join([hit.created_at[:10], *hit.flags])})") + "\n" for _, hit in notes
        ]
        self._cite(hit for _, hit in notes)
        return "".join(fitting(lines, room))

    def references(self, step: GatherStep, room: int) -> str:
        def block(head: str, text: str) -> str:
            return f"{head}\n{quoted(text)}\n"

        gathered = ""
        for path, heading, text in sections_for(self._words(step))[: step.limit or 6]:
            gathered += within(partial(block, f"[{path}] {heading}"), text, min(room - len(gathered), room // 2))
        return gathered

    def workflows(self, step: GatherStep, room: int) -> str:
        choices, sharing = by_fit(self._recipes, self._request.material.words)
        self.is_private |= any(recipe.is_private for recipe in choices)
        marks = [" (shares words with the request)" * (place < min(sharing, 3)) for place in range(len(choices))]
        lines = (
            f"{recipe.name}{mark}{' (private)' * recipe.is_private}\n{quoted(recipe.description)}"
            for recipe, mark in zip(choices, marks, strict=True)
        )
        return "".join(fitting(lines, room))


def _whole(note: Document, hit: Hit, room: int) -> str:
    times = roles.times_learned(note)
    facts = [f"{key}: {note.field(key)[:100]}" for key in ("status", *roles.DUE_KEYS) if note.field(key)]
    facts += [f"learned {times} times"] * (times > 1)
    body = readable(note.body, note.prose).text.strip()
    text = "\n".join(filter(None, ["; ".join(facts), note.field("description"), body]))
    return within(lambda part: cited(hit, part) + "\n", text, room)
