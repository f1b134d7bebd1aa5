"""Select the notes to export, and resolve their links. A private note that was not asked for leaves no trace."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from sqlite3 import Connection

from secondbrain.core.advice import advise
from secondbrain.core.errors import BrainError, NotFoundError, RefusedError
from secondbrain.core.formatting import format_count
from secondbrain.core.paths import name_of
from secondbrain.core.progress import Progress
from secondbrain.core.query import Query
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.gate import Gate, Hold
from secondbrain.storage.bundle.hold_reasons import describe
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import exchange_queries, select
from secondbrain.storage.okf import edit, links
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.links import NoteLink
from secondbrain.storage.okf.merge import mark_as_private
from secondbrain.storage.okf.resolve import link_key
from secondbrain.storage.okf.values import Value, items_of

from .conformance import is_log

_LinkTargets = dict[
    tuple[str, bool, str], str
]  # the target's path, by a link's key, whether it is relative, and its id


class ExportSelection:
    """The notes that an export takes, read from the Bundle and checked by the gate.

    `notes` are in order of path. `listings` are the Bundle's own index.md and log.md files that may go with them. With
    `history`, it also takes what `list` hides: tools, archived notes and, unless the query has a time, notes that are
    not valid now.
    """

    def __init__(self, store: Coordinator, query: Query, progress: Progress, *, history: bool, depth: int = 0) -> None:
        self._store, self._query = store, query
        self.gate = Gate(store.bundle, store.config)
        self.holds: list[Hold] = []
        db = store.db
        self._paths = exchange_queries.map_note_paths(db)
        self._files = exchange_queries.map_note_files(db)
        self._private = {} if query.private else exchange_queries.map_private_ids(db)
        self._link_targets: dict[str, _LinkTargets] = {}
        for source, key, relative, uid, dest in exchange_queries.list_resolved_links(db):
            self._link_targets.setdefault(self._paths[source], {})[key, bool(relative), uid] = self._paths[dest]
        self.warnings = select.list_file_warnings(db, (), private=query.private)
        self.notes: list[Document] = []
        self.listings: list[Document] = []
        rowids = _choose_rowids(db, query, history, depth)
        self.paths = {self._paths[rowid] for rowid in rowids}
        for done, rowid in enumerate(rowids, 1):
            self._take(rowid)
            progress(done, len(rowids))
        self.paths = {note.path for note in self.notes}
        self._taken_private = {note.path for note in self.notes if note.is_private}
        if not self.notes and query.is_narrowed:
            causes = describe_holds(self.holds) or ["No note matches those filters."]
            raise NotFoundError(" ".join([*causes, *self._warn_of_left_out(history)]))
        if not query.is_narrowed:
            self._take_listings()
        self.warnings += [*describe_holds(self.holds), *self._warn_of_left_out(history), *self._warn_of_private_links()]

    def resolve(self, source: str, link: NoteLink) -> str | None:
        """Return the path of the note that a link in the note at `source` leads to."""
        return self._link_targets.get(source, {}).get((link_key(link.target), link.form != links.WIKI, link.id))

    def resolve_if_nameable(self, source: str, link: NoteLink) -> str | None:
        """Return a link's target, unless writing it out would put a private name in a public note.

        The public note may be imported again, and then synced.
        """
        path = self.resolve(source, link)
        return None if path in self._taken_private and source not in self._taken_private else path

    def list_indexed_paths(self) -> set[str]:
        """Return the path of every note in the Bundle, selected or not. A trashed note gives its former path."""
        return {layout.path_before_trash(path) for path in self._paths.values()}

    def read_withheld(self) -> Iterator[Document]:
        """Yield the private notes that are not exported, those in the trash too."""
        for rowid, path in self._paths.items():
            if path in self._private and (note := self._read(rowid)):
                yield note

    def _read(self, rowid: int) -> Document | None:
        parsed = self._store.bundle.read_parsed(self._files[rowid])
        return parsed.document if parsed else None

    def _take(self, rowid: int) -> None:
        note = self._read(rowid)
        if note is None:
            self.warnings.append("A note was moved or changed while it was being read, and is left out. Run it again.")
        elif note.is_private and not self._query.private:  # since it was indexed
            self._private[note.path] = note.field("sb_id")
        elif is_log(note) and self._has_unexported_link(note):
            self.warnings.append(f"{note.path} was left out, as it names notes that were.")
        elif self._may_leave(note):
            self.notes.append(self._hide_private_relations(mark_as_private(note) if note.is_moved_out else note))

    def _may_leave(self, note: Document) -> bool:
        """Ask the gate about a note, and record a refusal. A private note passes, as the user asked for it."""
        hold = None if note.is_private else self.gate.check(note.path, note.data, private=self._query.private)
        if hold:
            self.holds.append(hold)
        return not hold

    def _has_unexported_link(self, listing: Document) -> bool:
        """Tell whether a listing links to a note that is not exported."""
        return not self.paths.issuperset(self._link_targets.get(listing.path, {}).values())

    def _take_listings(self) -> None:
        for rowid in exchange_queries.find_listings(self._store.db):
            note = self._read(rowid)
            if not note or note.data == layout.ROOT_LISTING or (note.is_private and not self._query.private):
                continue
            if self._has_unexported_link(note):
                if name_of(note.path).lower() == "log.md":
                    self.warnings.append(f"{note.path} was left out, as it names notes that were.")
            elif self._may_leave(note):
                self.listings.append(note)

    def _hide_private_relations(self, note: Document) -> Document:
        """Reduce each relation to a private note to that note's id, or drop it if there is no id."""
        if links.RELATIONS not in note.fields or not self._private:
            return note
        items = items_of(note.fields[links.RELATIONS])
        kept = [new for item in items if (new := self._hide_private_relation(note, item)) is not None]
        try:
            return note if kept == items else edit.with_fields(note, {links.RELATIONS: kept or None})
        except BrainError:
            raise RefusedError(
                f"A relation in {note.path} names a private note, and its frontmatter cannot be edited safely. "
                "Mend that by hand, or add --private."
            ) from None

    def _hide_private_relation(self, note: Document, item: Value) -> Value | None:
        link = links.read_relation_link(item)
        target = self.resolve(note.path, link) if link else None
        if not link or target not in self._private:
            return item
        if not (note_id := self._private[target]):
            return None
        return item if link.target == note_id else {"to": note_id, "id": note_id, "type": link.relation}

    def _warn_of_private_links(self) -> list[str]:
        """Warn of links that name a private note. The user's own text is never rewritten."""
        naming = [
            note
            for note in self.notes
            if not self._private.keys().isdisjoint(self._link_targets.get(note.path, {}).values())
            and any(
                (target := self.resolve(note.path, link)) in self._private and link.target != self._private[target]
                for link in note.links
            )
        ]
        advice = "a link that names a private note. Reword such links if the name is a secret."
        return [f"{format_count(len(naming), 'note')} went out with {advice}"] if naming else []

    def _warn_of_left_out(self, history: bool) -> list[str]:
        db, warnings = self._store.db, []
        if not self._query.private:
            where = _make_filter(self._query._replace(private=True), history)
            if count := exchange_queries.count_private(db, where):
                warnings.append(f"Left out {format_count(count, 'private note')}. Add --private to take such notes.")
        parked = exchange_queries.count_parked(db)
        if parked and not self._query.is_narrowed:
            warnings.append(
                f"Left out {format_count(parked, 'parked version')}. Settle them first; see: {advise('conflicts')}"
            )
        return warnings


def describe_holds(holds: Iterable[Hold]) -> list[str]:
    """Word a warning for the files that the gate held back."""
    return describe(holds, "was left out")


def _make_filter(query: Query, history: bool) -> select.Filter:
    query = query._replace(archived=query.archived or history)
    where = select.build_filter(query, with_roles=history, with_drawings=True)  # the gate decides on those
    # With NULL as the time, the filter hides neither notes that have expired nor those that are not valid yet.
    return where._replace(values=where.values | {"at": None}) if history and not query.as_of else where


def _choose_rowids(db: Connection, query: Query, history: bool, depth: int) -> list[int]:
    """Return the notes that match, and those within `depth` links of them, in order of path."""
    matching = exchange_queries.find_matching(db, _make_filter(query, history))
    chosen = frontier = set(matching[query.window(len(matching))])
    visible = _make_filter(Query(private=query.private, archived=query.archived, as_of=query.as_of), history)
    for _ in range(depth):  # a walk does not pass through a note that is hidden
        neighbours = exchange_queries.find_neighbours(db, frontier)
        frontier = select.keep_passing(db, neighbours, visible).keys() - chosen
        chosen = chosen | frontier
    return exchange_queries.sort_by_path(db, chosen)
