"""When a note moves or takes a new title, keep every link meaning the note that it meant."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

from .. import limits
from ..bundle import layout
from ..errors import BrainError, LimitError
from ..index import counts, graph, linking, select
from ..names import NOTE_SUFFIXES, fold, folder_of, name_of, without_suffix
from ..okf import edit
from ..okf.document import Document
from ..okf.links import MARKDOWN, WIKI, Link, each_link
from ..okf.relink import relinked
from ..okf.resolve import Name, link_key, names_of, resolve
from ..store.coordinator import Coordinator
from ..store.plan import Change, keeping_time
from ..wording import counted, some_of


def follow_move(
    store: Coordinator, before: Document, after: Document, planned: list[Change]
) -> tuple[Document, list[Change], list[str]]:
    """The moved note with its own links mended, the `planned` changes with those to other files, and warnings."""
    move = _Move(store, before, after)
    changes = {change.path: change for change in planned}
    warnings, mended = [], []
    number = select.number_at(store.db, before.stored.path) or 0
    for path in graph.referrers(store.db, number, [name_of(name.key) for name in move.new_names]):
        if path == before.path:
            continue
        other = store.document(path)
        current = Document(path, changes[path].new or b"", other.modified) if path in changes else other
        try:
            if (relinked_note := move.mended(current, path)).data != current.data:
                changes |= {change.path: change for change in keeping_time(other, relinked_note)}
                mended.append(other)
        except BrainError as error:
            name = "A private note" if other.is_private else path
            raise type(error)(f"{name} links to this note and cannot be updated, so nothing moved. {error}") from None
    for other, relinked_note in _mended_in_trash(store, move, only_private=after.is_private):
        changes |= {change.path: change for change in keeping_time(other, relinked_note)}
        mended.append(other)
    if mended:
        warnings.append(f"Links were updated in {counted(len(mended), 'other note')}.")
    if after.is_private and not all(other.is_private for other in mended):
        warnings.append("A note that is not private links to this one, and so holds its new name.")
    if misled := sorted(move.misled):
        warnings.append(
            f"A link to a private note now leads elsewhere, in {some_of(misled)}. To mend it would have given away "
            "that note's folder or name. Edit it by hand."
        )
    note = move.mended(after, before.path)
    if locked := counts.locked(store.db):
        aliased = note if before.is_private and not note.is_private else _with_old_names(note, before)
        kept = " The old name is kept as an alias, for the other links there." * (aliased.data != note.data)
        note = aliased
        warnings.append(
            f"{counted(locked, 'encrypted note')} cannot be read here, so a link there that gives the old path may be "
            f"broken.{kept} To have all links follow, undo this and do it on a device that has the key."
        )
    return note, list(changes.values()), warnings


def _with_old_names(note: Document, before: Document) -> Document:
    """As aliases, so that a link which cannot be rewritten still finds the note."""
    known = {link_key(name) for name in (note.stem, note.title, *note.aliases)}
    lost = {link_key(name): name for name in (before.stem, before.title) if link_key(name) not in known}
    key = "alias" if "alias" in note.fields and "aliases" not in note.fields else "aliases"
    return edit.with_fields(note, {key: [*note.aliases, *lost.values()]}) if lost else note


def _mended_in_trash(store: Coordinator, move: _Move, *, only_private: bool) -> Iterator[tuple[Document, Document]]:
    """Each deleted note whose links would be wrong once it is restored, as it is and as it should be.

    The trash is synced and nobody looks there, so a private name goes into none of its public notes.
    """
    for path in graph.trashed_mentioning(store.db, [name_of(name.key) for name in move.old_names + move.new_names]):
        with suppress(BrainError):  # what has been thrown away must not stop a move
            trashed = store.document(path)
            if only_private and not trashed.is_private:
                continue
            store.bundle.check_writable(trashed.stored.path, replaces=True)
            restored = edit.moved(trashed, layout.path_before_trash(path))
            own_names = names_of(restored.path, restored.title, restored.aliases)
            if (mended := move.mended(restored, restored.path, own_names)).data != trashed.data:
                yield trashed, edit.moved(mended, path)


class _Move:
    def __init__(self, store: Coordinator, before: Document, after: Document) -> None:
        self._store = store
        self._old, self._new = before.path, after.path
        self._is_private = after.is_private
        self._names = cache(lambda last: list(linking.names_ending(store.db, last)))
        self.misled: set[str] = set()  # the public notes in which a link was left to lead elsewhere
        self.old_names = names_of(before.path, before.title, ())
        self.new_names = names_of(after.path, after.title, after.aliases)

    def _meant(self, target: str, relative: bool, source: str) -> str | None:
        key = link_key(target)
        return resolve(key, relative, source, self._names(name_of(key)))

    def _will_mean(self, target: str, relative: bool, source: str) -> str | None:
        key = link_key(target)
        names: list[Name] = [name for name in self._names(name_of(key)) if name.path != self._old]
        return resolve(key, relative, source, names + [n for n in self.new_names if name_of(n.key) == name_of(key)])

    def mended(self, document: Document, was_at: str, own_names: Sequence[Name] = ()) -> Document:
        """`own_names` are for a note whose names the index lacks, so that its links to itself are left alone."""
        if any(islice(each_link(document.body, document.prose), limits.INDEXED_OF_A_KIND, None)):
            raise LimitError(f"The note has over the limit of {limits.INDEXED_OF_A_KIND:,} links. Split it first.")
        return relinked(
            document,
            lambda link: None if self._is_own(link, was_at, own_names) else self._retarget(link, was_at, document),
        )

    def _is_own(self, link: Link, source: str, own_names: Sequence[Name]) -> bool:
        key = link_key(link.target)
        own = [name for name in own_names if name_of(name.key) == name_of(key) and not link.id]
        return bool(own) and resolve(key, link.form != WIKI, source, own + self._names(name_of(key))) == source

    def _retarget(self, link: Link, was_at: str, document: Document) -> str | None:
        relative, source = link.form != WIKI, document.path
        by_id = list(linking.notes_with_id(self._store.db, link.id)) if link.id else []
        if by_id and link.target == link.id:
            return None
        meant = by_id[0] if len(by_id) == 1 else self._meant(link.target, relative, was_at)
        if meant is None:
            return self._file_target(link, was_at, source)
        if meant == self._old and self._is_private and by_id:
            return link.id
        wanted = self._new if meant == self._old else meant
        stale = self._will_mean(link.target, relative, source) != wanted
        if not stale and not self._path_broke(link, (was_at, meant), (source, wanted)):
            return None
        spellings = _spellings(link, source, wanted)
        if link.form == WIKI:  # a folder such as `C#` cannot be spelt in one, so the name alone must do
            spellings = [text for text in spellings if not set(text) & set("[]|#")] or [without_suffix(name_of(wanted))]
        target = next((text for text in spellings if self._will_mean(text, relative, source) == wanted), spellings[-1])
        if meant != self._old and _tells_more(target, link, was_at) and self._is_secret_from(document, meant):
            if by_id:
                return link.id
            self.misled.add(source)
            return None
        return target

    def _is_secret_from(self, document: Document, path: str) -> bool:
        row = self._store.db.execute("SELECT 1 FROM notes WHERE path = ? AND private", (path,)).fetchone()
        return bool(row) and not document.is_private

    def _path_broke(self, link: Link, before: tuple[str, str], after: tuple[str, str]) -> bool:
        """We would still find the note by its name or title, but Obsidian or a Markdown viewer would not."""

        def leads(source: str, path: str) -> bool:
            key = link_key(link.target)
            if link.form == WIKI:
                return f"/{link_key(path)}".endswith(f"/{key}")
            return link_key(path) == posixpath.normpath(posixpath.join(fold(folder_of(source)), key))

        return leads(*before) and not leads(*after)

    def _file_target(self, link: Link, was_at: str, source: str) -> str | None:
        """A relative link to a picture, or to a note not written yet, must still lead to the same place."""
        if folder_of(was_at) == folder_of(source) or link.target.startswith("/"):
            return None
        place = posixpath.normpath(posixpath.join(folder_of(was_at), link.target))
        explicit = link.target.startswith(("./", "../"))
        if explicit or (link.form == MARKDOWN and self._store.bundle.stamp(place) is not None):
            return _relative(place, source, dotted=explicit) + "/" * link.target.endswith("/")
        return None


def _tells_more(target: str, link: Link, was_at: str) -> bool:
    """Whether `target` has a name that neither the link nor the folders of its note had."""
    known = {"", ".", "..", *link_key(link.target).split("/"), *fold(folder_of(was_at)).split("/")}
    return not known.issuperset(link_key(target).split("/"))


def _relative(path: str, source: str, *, dotted: bool) -> str:
    here, there = source.split("/")[:-1], path.split("/")
    shared = len(posixpath.commonprefix([here, there[:-1]]))
    text = "/".join([*[".."] * (len(here) - shared), *there[shared:]])
    return f"./{text}" if dotted and not text.startswith("../") else text


def _spellings(link: Link, source: str, path: str) -> list[str]:
    """Ways to name `path`, the closest to how the link was written first. The last cannot be misread."""
    if not link.target.lower().endswith(NOTE_SUFFIXES):
        path = without_suffix(path)
    if link.target.startswith("/"):
        return [f"/{path}"]
    if link.target.startswith(("./", "../")) or link.form == MARKDOWN:
        dotted = link.target.startswith("./") or link.form == WIKI
        return [_relative(path, source, dotted=dotted), f"/{path}"]
    return [path, f"/{path}"] if "/" in link.target else [name_of(path), path, f"/{path}"]
