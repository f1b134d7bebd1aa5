"""Which notes leave, and where their links lead. A private note that was not asked for leaves no trace."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from sqlite3 import Connection

from secondbrain.core.advice import advise
from secondbrain.core.errors import BrainError, NotFoundError, RefusedError
from secondbrain.core.formatting import counted
from secondbrain.core.paths import name_of
from secondbrain.core.progress import Progress
from secondbrain.core.query import Query
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.gate import Gate, Hold
from secondbrain.storage.bundle.hold_reasons import describe
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.index import schema, select
from secondbrain.storage.okf import edit, links
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.links import NoteLink
from secondbrain.storage.okf.resolve import link_key
from secondbrain.storage.okf.values import Value, items_of

from .conformance import is_log

_Leads = dict[tuple[str, bool, str], str]


class ExportSelection:
    """`notes` are in order of path, and `listings` are the Bundle's own index.md and log.md that may go with them.

    With `history`, it takes what a list hides too: tools, the archive and, unless the query has a time, what is not
    true now.
    """

    def __init__(self, store: Coordinator, query: Query, progress: Progress, *, history: bool, depth: int = 0) -> None:
        self._store, self._query = store, query
        self.gate = Gate(store.bundle, store.config)
        self.holds: list[Hold] = []
        db = store.db
        self._paths: dict[int, str] = dict(db.execute("SELECT id, path FROM notes"))
        self._files: dict[int, str] = dict(db.execute("SELECT id, coalesce(envelope, path) FROM notes"))
        self._private = {} if query.private else dict(db.execute("SELECT path, uid FROM notes WHERE private"))
        self._leads: dict[str, _Leads] = {}
        for source, key, relative, uid, dest in db.execute("SELECT source, key, relative, uid, dest FROM links"):
            if dest and dest > 0:
                self._leads.setdefault(self._paths[source], {})[key, bool(relative), uid] = self._paths[dest]
        self.warnings = select.file_warnings(db, (), private=query.private)
        self.notes: list[Document] = []
        self.listings: list[Document] = []
        numbers = _chosen(db, query, history, depth)
        self.paths = {self._paths[number] for number in numbers}
        for done, number in enumerate(numbers, 1):
            self._take(number)
            progress(done, len(numbers))
        self.paths = {note.path for note in self.notes}
        self._taken_private = {note.path for note in self.notes if note.is_private}
        if not self.notes and query.is_narrowed:
            causes = left_out(self.holds) or ["No note matches those filters."]
            raise NotFoundError(" ".join([*causes, *self._left_out(history)]))
        if not query.is_narrowed:
            self._take_listings()
        self.warnings += [*left_out(self.holds), *self._left_out(history), *self._mentions()]

    def target(self, source: str, link: NoteLink) -> str | None:
        """The path of the note that a link in the note `source` means."""
        return self._leads.get(source, {}).get((link_key(link.target), link.form != links.WIKI, link.id))

    def nameable(self, source: str, link: NoteLink) -> str | None:
        """The same, unless to spell it out would put a private name in a public note, which may be imported again."""
        path = self.target(source, link)
        return None if path in self._taken_private and source not in self._taken_private else path

    def indexed(self) -> set[str]:
        """The path of every note in the Bundle, chosen or not, and the one that each in the trash had."""
        return {layout.path_before_trash(path) for path in self._paths.values()}

    def withheld(self) -> Iterator[Document]:
        """The private notes that stay behind, those in the trash too."""
        for number, path in self._paths.items():
            if path in self._private and (note := self._read(number)):
                yield note

    def _read(self, number: int) -> Document | None:
        reading = self._store.bundle.reading(self._files[number])
        return reading.document if reading else None

    def _take(self, number: int) -> None:
        note = self._read(number)
        if note is None:
            self.warnings.append("A note was moved or changed while it was being read, and is left out. Run it again.")
        elif note.is_private and not self._query.private:  # since it was indexed
            self._private[note.path] = note.field("sb_id")
        elif is_log(note) and self._lists_others(note):
            self.warnings.append(f"{note.path} was left out, as it names notes that were.")
        elif self._may_leave(note):
            self.notes.append(self._discreet(note))

    def _may_leave(self, note: Document) -> bool:
        """A private note is here only because the user asked for it."""
        hold = None if note.is_private else self.gate.check(note.path, note.data, private=self._query.private)
        if hold:
            self.holds.append(hold)
        return not hold

    def _lists_others(self, listing: Document) -> bool:
        return not self.paths.issuperset(self._leads.get(listing.path, {}).values())

    def _take_listings(self) -> None:
        sql = f"SELECT id FROM notes WHERE kind = {schema.LISTING} ORDER BY path"
        for (number,) in self._store.db.execute(sql).fetchall():
            note = self._read(number)
            if not note or note.data == layout.ROOT_LISTING or (note.is_private and not self._query.private):
                continue
            if self._lists_others(note):
                if name_of(note.path).lower() == "log.md":
                    self.warnings.append(f"{note.path} was left out, as it names notes that were.")
            elif self._may_leave(note):
                self.listings.append(note)

    def _discreet(self, note: Document) -> Document:
        """A relation to a private note keeps only that note's id, or goes if there is none."""
        if links.RELATIONS not in note.fields or not self._private:
            return note
        items = items_of(note.fields[links.RELATIONS])
        kept = [new for item in items if (new := self._unnamed(note, item)) is not None]
        try:
            return note if kept == items else edit.with_fields(note, {links.RELATIONS: kept or None})
        except BrainError:
            raise RefusedError(
                f"A relation in {note.path} names a private note, and its frontmatter cannot be edited safely. "
                "Mend that by hand, or add --private."
            ) from None

    def _unnamed(self, note: Document, item: Value) -> Value | None:
        link = links.relation_link(item)
        target = self.target(note.path, link) if link else None
        if not link or target not in self._private:
            return item
        if not (note_id := self._private[target]):
            return None
        return item if link.target == note_id else {"to": note_id, "id": note_id, "type": link.relation}

    def _mentions(self) -> list[str]:
        """What someone wrote is not rewritten, so they are told."""
        naming = [
            note
            for note in self.notes
            if not self._private.keys().isdisjoint(self._leads.get(note.path, {}).values())
            and any(
                (target := self.target(note.path, link)) in self._private and link.target != self._private[target]
                for link in note.links
            )
        ]
        advice = "a link that names a private note. Reword such links if the name is a secret."
        return [f"{counted(len(naming), 'note')} went out with {advice}"] * bool(naming)

    def _left_out(self, history: bool) -> list[str]:
        db, warnings = self._store.db, []
        if not self._query.private:
            where = _filter(self._query._replace(private=True), history)
            (count,) = db.execute(
                f"SELECT count(*) FROM notes n WHERE private AND {where.sql}", where.values
            ).fetchone()
            warnings += [f"Left out {counted(count, 'private note')}. Add --private to take such notes."] * bool(count)
        (parked,) = db.execute(f"SELECT count(*) FROM notes WHERE kind = {schema.PARKED}").fetchone()
        if parked and not self._query.is_narrowed:
            warnings.append(
                f"Left out {counted(parked, 'parked version')}. Settle them first; see: {advise('conflicts')}"
            )
        return warnings


def left_out(holds: Iterable[Hold]) -> list[str]:
    return describe(holds, "was left out")


def _filter(query: Query, history: bool) -> select.Filter:
    where = select.filter_for(query._replace(archived=query.archived or history), equipment=history)
    # Compared with no time at all, nothing has ended and nothing is still to begin.
    return where._replace(values=where.values | {"at": None}) if history and not query.as_of else where


def _chosen(db: Connection, query: Query, history: bool, depth: int) -> list[int]:
    where = _filter(query, history)
    matching = [n for (n,) in db.execute(f"SELECT id FROM notes n WHERE {where.sql} ORDER BY path", where.values)]
    chosen = frontier = set(matching[query.window(len(matching))])
    visible = _filter(Query(private=query.private, archived=query.archived, as_of=query.as_of), history)
    for _ in range(depth):  # a walk does not pass through a note that is hidden
        among = select.number_list(frontier)
        sql = f"""SELECT dest FROM links WHERE source IN ({among}) AND dest > 0
                  UNION SELECT source FROM links WHERE dest IN ({among})"""
        frontier = select.passing(db, [number for (number,) in db.execute(sql)], visible).keys() - chosen
        chosen = chosen | frontier
    return [n for (n,) in db.execute(f"SELECT id FROM notes WHERE id IN ({select.number_list(chosen)}) ORDER BY path")]
