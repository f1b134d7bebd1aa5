"""Change a note's text, fields, title or collection."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from secondbrain.core.advice import advise, option
from secondbrain.core.errors import InvalidError
from secondbrain.core.formatting import some_of
from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import file_stem, fold, folder_of, name_of
from secondbrain.core.query import split_tags
from secondbrain.storage.commits.coordinator import Coordinator
from secondbrain.storage.commits.plan import Change, Plan, keeping_time, rewrite
from secondbrain.storage.okf import edit, privacy
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.links import SUPERSEDES
from secondbrain.storage.okf.resolve import LINK_ALIASES
from secondbrain.storage.okf.text import Splice
from secondbrain.storage.okf.verification import keep_verifications, pin_verifications

from . import note_paths, view
from .content import read_content, title_warnings
from .fields import check_validity, clean_title, frontmatter_for, stamped
from .revision import append_text, keep_private, replace_text

if TYPE_CHECKING:
    from secondbrain.core.keyword_types import Fields


class Update(NamedTuple):
    title: str | None
    content: str | None
    section: str | None
    add_tags: str | Sequence[str]
    remove_tags: str | Sequence[str]
    if_match: str | None
    fields: Fields

    @property
    def unmarks(self) -> bool:
        """Whether the caller asks for a note that is not private."""
        return any(map(_is_private_tag, split_tags(self.remove_tags)))

    @property
    def is_empty(self) -> bool:
        values = (self.title, self.content, *self.fields.values())
        return all(value is None for value in values) and not (self.add_tags or self.remove_tags)


def _is_private_tag(tag: str) -> bool:
    return not set(fold(tag).split("/")).isdisjoint(privacy.PRIVATE_TAGS)


def plan_append(store: Coordinator, actor: str, ref: str, content: str, section: str | None) -> Plan:
    if not content.strip():
        raise InvalidError("There is nothing to append. Give the text.")
    before = view.load_live(store, ref)
    sent = read_content(content, before)
    note = append_text(before, sent, section)
    if note.data == before.data and not sent.is_private:
        raise InvalidError("There is nothing to append, as the note has all of that already. Give the new text.")
    if before.is_private or sent.is_private:
        note = keep_private(note)
    note = pin_verifications(before, note)
    return _plan(store, before, _stamped(before, note, actor), [], title_warnings(sent, note))


def _stamped(before: Document, after: Document, actor: str) -> Document:
    """The new time must not end a verification that has no hash, if the text is the same."""
    return keep_verifications(after, stamped(before, after, actor))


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
        from .conflicts import plan_move_parked_versions

        others = others + plan_move_parked_versions(store, before, after)
    if turns_private:
        others, advice = _turning_private(store, before, others)
        warnings = warnings + advice
    return Plan([*(keeping_time if only_moves else rewrite)(before, after), *others], after, warnings)


def _turning_private(store: Coordinator, note: Document, planned: list[Change]) -> tuple[list[Change], list[str]]:
    """Add to the `planned` changes: the note's other versions turn private, and relations to them lose the names."""
    from .links.relations import plan_hide_link_titles
    from .supersede import with_private_versions

    planned, versions = with_private_versions(store, note, planned)
    unnamed, warnings = plan_hide_link_titles(
        store, [note, *versions], {note.path, *(change.path for change in planned)}
    )
    if versions:
        paths = some_of([version.path for version in versions])
        warnings.append(f"The other versions of this fact are now private too: {paths}.")
    return planned + unnamed, warnings


def plan_update(store: Coordinator, actor: str, ref: str, update: Update) -> Plan:
    if update.section is not None and update.content is None:
        raise InvalidError(f"A section was named, but no content for it. Add {option('content')}.")
    if update.is_empty:
        raise InvalidError(f"Nothing to change was given. Add {option('content')}, {option('title')} or a field.")
    before = note = view.load_live(store, ref)
    view.check_unchanged(before, ref, update.if_match)
    sent = read_content(update.content or "", before)
    if update.content is not None:
        note = replace_text(note, sent, update.section)
    lost_mark = update.content is not None and (before.is_private or sent.is_private) and not note.is_private
    fields = _with_tag_edits(note, update)
    note = edit.with_fields(note, keys := frontmatter_for(fields, note))
    if lost_mark and not update.unmarks:
        note = keep_private(note)
    note = pin_verifications(before, note)
    others: list[Change] = []
    forks: list[str] = []
    if (old := fields.get("supersedes")) is not None:
        from .supersede import superseding

        note, others, forks = superseding(store, note, old, keys)
    keys |= sent.changed_keys(before)
    if "sb_valid_from" in keys and SUPERSEDES in before.fields and old is None:
        from .supersede import with_new_start

        others = with_new_start(store, before, note)
    if keys.keys() & {"sb_valid_from", "sb_valid_to"}:
        check_validity(note)
    only_moves = note.data == before.data
    note = _placed(store, note, update)
    if before.is_private and not note.is_private:  # its old names stay secret, and links can now take its own
        note = edit.with_fields(note, {LINK_ALIASES: None})
    warnings = _warnings(before, note, update) + title_warnings(sent, before, note) + forks
    if (note.path, note.title, note.link_aliases) != (before.path, before.title, before.link_aliases):
        from .move import follow_move

        note, others, skipped = follow_move(store, before, note, others)
        warnings += skipped
    return _plan(store, before, _stamped(before, note, actor), others, warnings, only_moves=only_moves)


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
    folder = folder_of(note.path) if collection is None else note_paths.folder_for(store, collection)
    title = note.title if update.title is None else clean_title(update.title)
    if (folder, title) == (folder_of(note.path), note.title):
        return note
    if (twin := note_paths.namesake(store, folder, title, note.fields.get("sb_project"))) and twin.path != note.path:
        raise note_paths.exists_error(title, twin.path, "Choose another title, or rename that note first.")
    stem = note.stem if title == note.title else file_stem(title)
    path = note_paths.free_path(store, folder, stem, name_of(note.path)[len(note.stem) :], own=note.path)
    note = edit.moved(note, path)
    return note if note.title == title else _retitled(note, title)


def _retitled(note: Document, title: str) -> Document:
    """Write the title where the note has it. Logseq goes by the `title::` at the top of a page."""
    old = re.search(r"(?im)^[- ]*title:: (.*)", note.body) if note.page_properties.get("title") else None
    if not old or note.field("title"):
        return edit.with_fields(note, {"title": title})
    start, end = (note.frontmatter.body_start + offset for offset in old.span(1))
    return keep_verifications(note, edit.spliced(note, [Splice(start, end, title)]))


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
    if update.unmarks and after.is_private:
        is_placed = privacy.is_in_private_folder(after.path)
        cause = "it is in the folder private. Move it out first" if is_placed else "it has another private mark"
        warnings.append(f"This note is still private, as {cause}.")
    return warnings
