"""Adding, changing and removing notes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from secondbrain.core.records import Note
from secondbrain.notes.base import Base

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from secondbrain.core.keyword_types import Fields
    from secondbrain.notes.update import Update
    from secondbrain.storage.commits.plan import Plan


class Writing(Base):
    def add(self, title: str, content: str = "", **fields: Unpack[Fields]) -> Note:
        """Write a new note. If the collection has that title with the same content, return that note instead.

        The result's `similar` are the notes that look like the same fact.
        """
        from secondbrain.notes.create import plan_add
        from secondbrain.notes.view import similar_to

        within = None if fields.get("supersedes") else fields.get("collection") or ""
        note = self._write("add", lambda: plan_add(self._store, self.actor, title, content, fields), within=within)
        return note._replace(similar=tuple(similar_to(self._store, note)))

    def update(
        self,
        ref: str,
        *,
        title: str | None = None,
        content: str | None = None,
        section: str | None = None,
        add_tags: str | Sequence[str] = (),
        remove_tags: str | Sequence[str] = (),
        if_match: str | None = None,
        **fields: Unpack[Fields],
    ) -> Note:
        """Change what is given, and nothing else. With `if_match`, only while the note still has that hash."""
        from secondbrain.notes.update import Update

        return self._update("update", ref, Update(title, content, section, add_tags, remove_tags, if_match, fields))

    def rename(self, ref: str, title: str) -> Note:
        """Give a note a new title, move its file and repoint the links to it."""
        from secondbrain.notes.update import Update

        return self._update("rename", ref, Update(title, None, None, (), (), None, {}))

    def _update(self, action: str, ref: str, update: Update) -> Note:
        from secondbrain.notes.update import plan_update

        note = self._write(action, lambda: plan_update(self._store, self.actor, ref, update))
        if "private" in note.flags:
            from secondbrain.agents.history.scrubbing import QUICK, scrub_private

            scrub_private(self._config, QUICK, marked=note.hash)
        return note

    def append(self, ref: str, content: str, *, section: str | None = None) -> Note:
        """Add to the end of a note, or of one section."""
        from secondbrain.notes.update import plan_append

        return self._write("append", lambda: plan_append(self._store, self.actor, ref, content, section))

    def delete(self, ref: str, *, hard: bool = False) -> Note:
        """Move a note to the trash. With `hard`, remove it from the Bundle, undo records, index and work history."""
        from secondbrain.notes import trash

        if not hard:
            return self._write("delete", lambda: trash.plan_delete(self._store, ref))
        from secondbrain.agents.history.scrubbing import forget_deleted

        plans = []

        def decide() -> Plan:
            plans.append(trash.plan_purge(self._store, ref))
            return plans[-1]

        note = self._write("delete --hard", decide)
        assert plans[-1].note, "a purge names its note"
        note.warnings.extend(forget_deleted(self._config, self.actor, [plans[-1].note]))
        return note

    def restore(self, ref: str) -> Note:
        """Bring a note back from the trash."""
        from secondbrain.notes.trash import plan_restore

        return self._write("restore", lambda: plan_restore(self._store, ref))
