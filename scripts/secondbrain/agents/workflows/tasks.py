"""Read open tasks and due dates, as Obsidian's Tasks and Dataview plugins and todo.txt write them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from secondbrain.core import clock
from secondbrain.core.date_parsing import MONTHS, written_time
from secondbrain.core.formatting import format_count
from secondbrain.core.paths import fold
from secondbrain.storage.okf import roles
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.markdown import blank_out_code
from secondbrain.storage.okf.values import texts_in
from secondbrain.storage.okf.visible_text import split_visible_text

_CLOSED = frozenset(
    ("done", "shipped", "complete", "completed", "closed", "cancelled", "canceled", "abandoned", "deprecated")
)
PRIORITIES = ("highest", "high", "medium", "", "low", "lowest")
_SIGNS = {"🔺": "highest", "⏫": "high", "🔼": "medium", "🔽": "low", "⏬": "lowest"}
_DAY, _MONTH = r"\d\d?(?:st|nd|rd|th)?", r"[A-Za-z]{3,9}\.?"
_DUE = (
    r"(?i)(?:[📅📆🗓]\ufe0f?|\b(?:due|deadline)\b(?:::?|\(| on| by)?|\bby\b)[ \t]*(?:\[\[)?"
    rf"(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|(?:{_DAY} {_MONTH}|{_MONTH} {_DAY}),? \d{{4}})"
)
_MONTH_NAME = "|".join([*MONTHS, *(name[:3] for name in MONTHS), "sept"])
_NEAR = (
    "(?:next|this|(?:the )?end of(?: the)?) (?:week|month|year)|tomorrow|tonight"
    "|(?:next |this )?(?:to|mon|tues|wednes|thurs|fri|satur|sun)day"
)
_NO_CLEAR_DAY = (
    r"(?i)[📅📆🗓]|\b(?:due|deadline)(?::|\(| (?:on |by )?(?:\d|next\b))"
    rf"|\b(?:due(?: on| in)?|deadline|by) (?:{_NEAR}|(?:{_DAY} )?(?:{_MONTH_NAME}))\b"
)
_MAX_CHARS = 300


class Task(NamedTuple):
    """An open checkbox, or a note that has a due date."""

    text: str
    path: str
    due: date | None
    priority: str
    is_unclear: bool = False  # it names a due date that could be read in two ways, or in none

    @property
    def urgency(self) -> tuple[date, int]:
        return self.due or date.max, PRIORITIES.index(self.priority)

    def describe_due(self, today: date) -> str:
        if self.due is None:
            return "due date unclear" if self.is_unclear else "no due date"
        days = (self.due - today).days
        if days == 0:
            return f"due {self.due}, today"
        span = format_count(abs(days), "day")
        return f"due {self.due}, in {span}" if days > 0 else f"due {self.due}, overdue by {span}"


def _parse_day(text: str) -> date | None:
    time = written_time(text.strip("[]"))
    return clock.local(time).date() if time else None


def _is_template_or_closed(note: Document) -> bool:
    """Return whether a note's checkboxes are no one's to tick: it is a template or an example, or it is closed."""
    statuses = {fold(text.strip("[]")) for text in texts_in(note.fields.get("status"))}
    folder_words = re.findall(r"[a-z]+", fold(note.path.rpartition("/")[0]))
    is_template = fold(note.type) in ("template", "example") or "templates" in folder_words
    return is_template or not statuses.isdisjoint(_CLOSED)


def read_tasks(note: Document) -> Iterator[Task]:
    """Yield the note itself if it has a due date, then its open checkboxes."""
    if _is_template_or_closed(note):
        return
    if written := roles.due_of(note):
        priority = fold(note.field("priority"))
        due = _parse_day(written)
        yield Task(note.title[:_MAX_CHARS], note.path, due, priority if priority in PRIORITIES else "", due is None)
    body = split_visible_text(note.body, note.prose).text  # a task in a comment is not open
    for box in re.finditer(roles.OPEN_TASK, blank_out_code(body)):
        text = " ".join(body[box.start(1) : box.end(1)][:2000].split())
        named = re.search(_DUE, text)
        due = _parse_day(named[1]) if named else None
        field = re.search(r"priority:: *(highest|high|medium|lowest|low)", text.lower())
        priority = field[1] if field else next((name for sign, name in _SIGNS.items() if sign in text), "")
        is_unclear = due is None and bool(named or re.search(_NO_CLEAR_DAY, text))
        yield Task(text[:_MAX_CHARS], note.path, due, priority, is_unclear)
