"""Facts over time, people and feelings, trust, and the archive."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from secondbrain.core.advice import option
from secondbrain.core.errors import InvalidError
from secondbrain.core.query import ANY_AFFECT, Query, query_of
from secondbrain.core.records import Hit, Note, Page

from .asking import Asking

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from secondbrain.core.keyword_types import Fields, Filters
    from secondbrain.reports import Archived
    from secondbrain.storage.commits.plan import Plan


class Memory(Asking):
    def supersede(self, ref: str, content: str, *, title: str | None = None, **fields: Unpack[Fields]) -> Note:
        """Close a fact and write the one that replaces it. With no new `title`, that takes its path and its links."""
        from secondbrain.notes.supersede import plan_supersede

        if fields.get("supersedes"):
            raise InvalidError(f"The note to replace is named twice. Leave out {option('supersedes')}.")
        store = self._store
        return self._write("supersede", lambda: plan_supersede(store, self.actor, ref, content, title, fields))

    def verify(self, ref: str, *, stale_after: str | None = None, if_match: str | None = None) -> Note:
        """Record that the actor has checked a note and found it true."""
        from secondbrain.notes.standing import plan_verify

        return self._write("verify", lambda: plan_verify(self._store, self.actor, ref, stale_after, if_match))

    def recall(self, text: str = "", **filters: Unpack[Filters]) -> Page[Hit]:
        """What held at the time `as_of`: the best answers to `text`, or with none all notes, the latest first."""
        return self._recall(query_of(filters, text))

    def recall_subject(self, subject: str, text: str = "", **filters: Any) -> Page[Hit]:
        """The notes about a person, private ones too."""
        if not subject.strip():
            raise InvalidError("No one was named. Give the subject, as it was given to --subject.")
        return self._recall(query_of(filters | {"subject": subject.strip().strip("[]"), "private": True}, text))

    def recall_affect(self, text: str = "", **filters: Unpack[Filters]) -> Page[Hit]:
        """The notes that say how something felt, private ones too."""
        return self._recall(
            query_of({**filters, "emotion": filters.get("emotion") or ANY_AFFECT, "private": True}, text)
        )

    def _recall(self, query: Query) -> Page[Hit]:
        from secondbrain.search.engine import search
        from secondbrain.storage.index.select import listing

        store = self._store
        if query.text.strip():
            return self._ask(lambda meaning: search(store.db, query, meaning=meaning), query)
        return self._page(lambda: listing(store.db, query, "created", deleted=False), query)

    def archive(
        self,
        ref: str | None = None,
        *,
        older_than_days: float | None = None,
        dry_run: bool = False,
        **filters: Unpack[Filters],
    ) -> Archived:
        """Leave a note, or all that fit, out of results that do not ask for `archived`. No file moves."""
        return self._archive("archive", ref, older_than_days, dry_run, query_of(filters))

    def unarchive(self, ref: str | None = None, *, dry_run: bool = False, **filters: Unpack[Filters]) -> Archived:
        """Bring a note, or all that fit, back from the archive."""
        return self._archive("unarchive", ref, None, dry_run, query_of(filters))

    def _archive(self, action: str, ref: str | None, days: float | None, dry_run: bool, query: Query) -> Archived:
        from secondbrain.notes.standing import plan_archive
        from secondbrain.reports import Archived

        store, paths = self._store, list[str]()

        def decide() -> Plan:
            plan, paths[:] = plan_archive(store, ref, days, query, archiving=action == "archive")
            return plan

        plan = store.read(decide) if dry_run else store.write(action, self.actor, decide)
        return Archived(len(paths), paths, dry_run, [*store.warnings, *plan.warnings])
