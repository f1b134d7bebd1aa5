"""Take what notes say out of the saved conversations, and leave the rest of them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from secondbrain.core import clock
from secondbrain.core.config import Config
from secondbrain.storage.commits.plan import Change, Plan
from secondbrain.storage.mounts import Mounts

from . import parts
from .capture_state import NO_PART, CaptureState, short_hash
from .fact_matching import Facts, Statement, statements_of, stem_of, words_in
from .formats import AGENT, USER
from .private_filter import SAVED

if TYPE_CHECKING:
    from .scrubbing import ScrubSource

Uses = dict[str, dict[str, list[Statement]]]  # what the notes say, by conversation and by the mark of the turn


class Eraser:
    """The ledger must be locked. A part that began before `spared_before` is left whole, and no longer offered."""

    def __init__(self, config: Config, ledger: CaptureState, spared_before: float = 0) -> None:
        self._spared_before = spared_before
        self._ledger = ledger
        self._store = Mounts(config).open("history")

    def erase(
        self, sources: Sequence[ScrubSource], action: str, actor: str, *, is_private: bool, most: int | None = None
    ) -> set[str] | None:
        """Return the keys of the conversations that changed, or None if over `most` parts would have to be read.

        A conversation that read a note which `is_private` ends there, as it would have if the note had been so then.
        """
        store = self._store
        if not os.path.isdir(store.bundle.root):
            return set()
        statements = [statements_of(source.title, source.body) for source in sources]
        reads = self._turns_that_used(sources, statements, "")
        saves = self._turns_that_used(sources, statements, SAVED)
        ends = reads if is_private else {}
        uses = {key: saves.get(key, {}) | reads.get(key, {}) for key in (*saves, *reads)}
        facts = Facts(statement for own in statements for statement in own)
        try:
            paths = store.reindex(lambda: self._suspects(sources, statements, set(uses)), full=False)
            if most is not None and len(paths) > most:
                return None
            if is_private:  # a conversation that the user has made private may hold private text
                paths = [path for path in paths if not store.document(path).is_private]
            changes = list(self._changes(paths, facts, uses, ends))
            self._ledger.save()  # first, so that after a crash nothing is gone that could come back
            if changes:
                store.write(action, actor, lambda: Plan(changes, purge=True))
        finally:
            store.index.close()
        names = ((short_hash(one),) for source in sources for name in source.names for one in (name, SAVED + name))
        self._ledger.run_each("DELETE FROM uses WHERE name = ?", names)
        return {parts.place_of(change.path)[0] or change.path for change in changes}

    def _turns_that_used(self, sources: Sequence[ScrubSource], statements: list[list[Statement]], prefix: str) -> Uses:
        uses: Uses = {}
        for source, own in zip(sources, statements, strict=True):
            for name in source.names:
                sql = "SELECT conversation, mark FROM uses WHERE name = ?"
                for key, mark in self._ledger.run(sql, short_hash(prefix + name)):
                    uses.setdefault(key, {}).setdefault(mark, []).extend(own)
        return uses

    def _suspects(self, sources: Sequence[ScrubSource], statements: list[list[Statement]], keys: set[str]) -> list[str]:
        """The parts that hold enough of some statement's words, and those of these conversations, in order."""
        db = self._store.db
        holders: dict[object, set[int]] = {}
        for word in {word for source in sources for word in words_in(f"{source.title}\n{source.body}")}:
            # A word is letters and digits only, so it needs no escape.
            rows = db.execute("SELECT rowid FROM words WHERE words MATCH ?", (f'"{word}" OR "{stem_of(word)}"*',))
            holders.setdefault(stem_of(word), set()).update(number for (number,) in rows)
        numbers: set[int] = set()
        for statement in (statement for own in statements for statement in own):
            counts: Counter[int] = Counter()
            for stem in statement.around:
                counts.update(holders.get(stem, ()))
            numbers.update(number for number, count in counts.items() if count >= statement.fewest)
        rows = db.execute("SELECT id, path FROM notes")
        paths = [path for number, path in rows if number in numbers or (keys and parts.place_of(path)[0] in keys)]
        return sorted(paths, key=parts.place_of)

    def _changes(self, paths: list[str], facts: Facts, uses: Uses, ends: Uses) -> Iterator[Change]:
        ended = set()
        for path in paths:
            note, key = self._store.document(path), parts.place_of(path)[0]
            blocks, used = parts.blocks_of(note), uses.get(key, {})
            kept = []
            for turn in _turns(blocks):
                if key in ended or any(block.mark in ends.get(key, ()) for block in turn):
                    ended.add(key)
                    self._ledger.add_forgotten(key, NO_PART, (block.mark for block in turn))
                    continue
                known = [statement for block in turn for statement in used.get(block.mark, ())]
                texts = facts.erased_from([block.text for block in turn], known)
                kept += [block._replace(text=text) for block, text in zip(turn, texts, strict=True)]
            if kept == blocks:
                continue
            if key not in ended and clock.local(note.created).timestamp() < self._spared_before:
                self._ledger.run("INSERT OR IGNORE INTO unoffered VALUES (?)", path)
            else:
                yield from parts.changes_to_hold(note, kept)
        for key in ends:
            self._ledger.mark_private(key, 0)


def _turns(blocks: list[parts.MessageBlock]) -> Iterator[list[parts.MessageBlock]]:
    turn: list[parts.MessageBlock] = []
    for block in blocks:
        if block.speaker == USER and turn and turn[-1].speaker == AGENT:
            yield turn
            turn = []
        turn.append(block)
    yield turn
