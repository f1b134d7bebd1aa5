"""Change a note's text, fields, title or collection."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..advice import advise, option
from ..errors import InvalidError
from ..index import chains, lookup, select
from ..names import file_stem, fold, folder_of, name_of
from ..okf import edit
from ..okf.document import Document
from ..okf.links import SUPERSEDES
from ..query import split_tags
from ..store.coordinator import Coordinator
from ..store.plan import Change, Plan, keeping_time, rewrite
from . import places, view
from .fields import check_validity, clean_title, frontmatter_for, stamped

if TYPE_CHECKING:
    from ..options import Fields


class Update(NamedTuple):
    title: str | None
    content: str | None
    section: str | None
    add_tags: str | Sequence[str]
    remove_tags: str | Sequence[str]
    if_match: str | None
    fields: Fields

    @property
    def may_move(self) -> bool:
        return self.title is not None or self.fields.get("collection") is not None

    @property
    def is_empty(self) -> bool:
        values = (self.title, self.content, *self.fields.values())
        return all(value is None for value in values) and not (self.add_tags or self.remove_tags)


def plan_append(store: Coordinator, actor: str, ref: str, content: str, section: str | None) -> Plan:
    if not content.strip():
        raise InvalidError("There is nothing to append. Give the text.")
    before = view.load_live(store, ref)
    return _plan(store, before, stamped(before, edit.appended(before, content, section), actor), [], [])


def _plan(
    store: Coordinator,
    before: Document,
    after: Document,
    others: list[Change],
    warnings: list[str],
    *,
    only_moves: bool = False,
) -> Plan:
    turns_private = after.is_private and not before.is_private
    if turns_private or (after.path, after.title) != (before.path, before.title):
        from .conflicts import following

        others = others + following(store, before, after)
    if turns_private:
        from .relations import unnaming

        unnamed, advice = unnaming(store, [before], {before.path, *(change.path for change in others)})
        others, warnings = others + unnamed, warnings + advice + _public_versions(store, before)
    return Plan([*(keeping_time if only_moves else rewrite)(before, after), *others], after, warnings)


def _public_versions(store: Coordinator, note: Document) -> list[str]:
    """They are hidden from lists, so whoever marks a fact private is likely to overlook them."""
    facts = chains.chain(store.db, select.number_at(store.db, note.stored.path) or 0, private=False)
    paths = ", ".join(fact.path for fact in facts if fact.path != note.path)
    return [f"Other versions of this fact are not private: {paths}. Mark them too, if they should be."] * bool(paths)


def plan_update(store: Coordinator, actor: str, ref: str, update: Update) -> Plan:
    if update.section is not None and update.content is None:
        raise InvalidError(f"A section was named, but no content for it. Add {option('content')}.")
    if update.is_empty:
        raise InvalidError(f"Nothing to change was given. Add {option('content')}, {option('title')} or a field.")
    before = note = view.load_live(store, ref)
    view.check_unchanged(before, ref, update.if_match)
    if update.content is not None:
        note = edit.with_content(note, update.content, update.section)
    fields = _with_tag_edits(note, update)
    note = edit.with_fields(note, keys := frontmatter_for(fields, note))
    others: list[Change] = []
    forks: list[str] = []
    if (old := fields.get("supersedes")) is not None:
        from .succession import superseding

        note, others, forks = superseding(store, note, old)
    if "sb_valid_from" in keys and SUPERSEDES in before.fields and old is None:
        from .succession import with_new_start

        others = with_new_start(store, before, note)
    if keys.keys() & {"sb_valid_from", "sb_valid_to"}:
        check_validity(note)
    only_moves = note.data == before.data
    note = _placed(store, note, update)
    warnings = _warnings(before, note, update) + forks
    if (note.path, note.title) != (before.path, before.title):
        from .move import follow_move

        note, others, skipped = follow_move(store, before, note, others)
        warnings += skipped
    return _plan(store, before, stamped(before, note, actor), others, warnings, only_moves=only_moves)


def _with_tag_edits(note: Document, update: Update) -> Fields:
    fields = update.fields.copy()
    if update.add_tags or update.remove_tags:
        given = fields.get("tags")
        tags = note.own_tags if given is None else split_tags(given)
        present, unwanted = {fold(tag) for tag in tags}, {fold(tag) for tag in split_tags(update.remove_tags)}
        tags += [tag for tag in split_tags(update.add_tags) if fold(tag) not in present]
        fields["tags"] = [tag for tag in tags if fold(tag) not in unwanted]
    return fields


def _placed(store: Coordinator, note: Document, update: Update) -> Document:
    """The note at the path, and with the title, that the update asks for."""
    collection = update.fields.get("collection")
    folder = folder_of(note.path) if collection is None else places.folder_for(store, collection)
    title = note.title if update.title is None else clean_title(update.title)
    if (folder, title) == (folder_of(note.path), note.title):
        return note
    if (twin := lookup.titled(store.db, folder, title)) and twin.path != note.path:
        raise places.exists_error(title, twin.path, "Choose another title, or rename that note first.")
    stem = note.stem if title == note.title else file_stem(title)
    path = places.free_path(store, folder, stem, name_of(note.path)[len(note.stem) :], own=note.path)
    note = edit.moved(note, path)
    return note if note.title == title else edit.with_fields(note, {"title": title})


def _warnings(before: Document, after: Document, update: Update) -> list[str]:
    warnings = []
    unwanted = {fold(tag) for tag in split_tags(update.remove_tags)}
    if update.fields.get("tags") is not None:
        unwanted |= {fold(tag) for tag in after.tags} - {fold(tag) for tag in after.own_tags}
    if staying := [f"#{tag}" for tag in dict.fromkeys(after.inline_tags) if fold(tag) in unwanted]:
        warnings.append(f"The text still holds {', '.join(staying)}. Edit the content to remove a tag from there.")
    if (old := before.field(SUPERSEDES)) and old != after.field(SUPERSEDES):
        reopen = advise("update", old, valid_to="")
        warnings.append(f"The note that this superseded keeps its end date. If it is still true, run: {reopen}")
    if before.is_private and not after.is_private:
        warnings.append(f"This note is no longer private. If that was not meant, run: {advise('undo')}")
    return warnings
