"""One file as the rows that the index keeps for it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from secondbrain.core import limits
from secondbrain.core.paths import NOTE_SUFFIXES, fold, folder_of, name_of
from secondbrain.core.query import AFFECT_RANGES
from secondbrain.storage.bundle import layout
from secondbrain.storage.bundle.conventions import Conventions
from secondbrain.storage.bundle.folder import Bundle
from secondbrain.storage.okf import links, markdown, roles
from secondbrain.storage.okf.document import UNVERIFIED, Document
from secondbrain.storage.okf.resolve import link_key, names_of
from secondbrain.storage.okf.values import field_of, text_of, texts_in
from secondbrain.storage.okf.visible_text import Readable, readable

from . import schema, words

Row = tuple[Any, ...]
_CODE = "\x1a"  # what stands for code in a document's prose

# Searched in a column of their own, or not words at all.
_NOT_TEXT = frozenset(
    "type title tags tag aliases alias generated verified timestamp created date status stale_after cssclasses "  # noqa: SIM905
    "sb_id sb_created sb_deleted sb_private sb_archived sb_project sb_valid_from sb_valid_to sb_supersedes "
    "sb_relations sb_affect sb_ingest sb_attachment "
    "sb_link_aliases cssclass kanban-plugin excalidraw-plugin sr-due sr-interval sr-ease".split()
)
PLACE_MARKS = ("excluded", "day")  # those that the conventions of a vault decide
_TEXT_MARKS = {"sb_project": "project", "sb_subject": "subject", "status": "status"}
_TIME_MARKS = {"sb_valid_from": "valid_from", "sb_valid_to": "valid_to", "stale_after": "stale_after"}
_MARKED = frozenset(
    [
        *_TEXT_MARKS,
        *_TIME_MARKS,
        *roles.DUE_KEYS,
        "sb_affect",
        "sb_archived",
        "sb_supersedes",
        "verified",
        "generated",
        "sources",
    ]
)


def kind_of(document: Document) -> int:
    if layout.is_trashed(document.path):
        return schema.TRASHED
    if layout.conflict_of(document.path):
        return schema.PARKED
    return schema.LISTING if document.is_listing else schema.NOTE


def place_marks(conventions: Conventions, path: str) -> Iterator[tuple[str, str]]:
    """The marks that a note has for its path alone."""
    if conventions.excluded and conventions.excludes(path):
        yield "excluded", ""
    if conventions.journals and (daily := conventions.daily_note(path))[0]:
        yield "day", f"{daily[0]} {daily[1]}"


def word_row(number: int, names: str, labels: str, headings: str, text: str, asides: str) -> Row:
    """What FTS5 is given for a row of the table `texts`."""
    return (number, *map(words.searchable, (names, labels, headings, f"{text}\n{asides}" if asides else text)))


class Rows:
    """Rows for many files, table by table."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self.notes: list[Row] = []
        self.marks: list[Row] = []
        self.names: list[Row] = []
        self.links: list[Row] = []
        self.texts: list[Row] = []
        self.words: list[Row] = []

    def add(self, number: int, document: Document) -> None:
        kind, path, title = kind_of(document), document.path, document.title
        tags, aliases, conventions = document.tags, document.aliases, self._bundle.conventions
        if kind == schema.PARKED and (original := layout.original_of(document.stored.path)):
            self.marks.append((number, "copy_of", original))
            if all(self._bundle.stamp(original + suffix) is None for suffix in NOTE_SUFFIXES):
                kind = schema.NOTE  # it is the only version left
        if any(conventions):
            self.marks += [(number, *mark) for mark in place_marks(conventions, path)]
            if day_title := conventions.daily_note(path)[1]:
                aliases = [*aliases, day_title]
        collection = folder_of(layout.path_before_trash(path))
        self.notes.append(
            (
                *(number, path, kind, int(document.is_private), document.field("sb_id"), title, document.type),
                *(collection, "\n".join(tags), document.created, document.updated, document.modified, document.hash),
                document.envelope and document.envelope.path,
            )
        )
        self.marks += [(number, "tag", fold(tag)) for tag in tags]
        if kind == schema.PARKED:
            self.marks.append((number, "parked", layout.conflict_of(path)))
        if not _MARKED.isdisjoint(document.fields) or "Citations" in document.prose:
            self.marks += [(number, key, value) for key, value in set(_marks(document))]
        if claim := document.field("sb_attachment"):
            self.marks.append((number, "attachment", claim))
        equipment = roles.role_of(document)
        self.marks += [(number, key, value) for key, value in _roles(document, equipment)]
        is_tool = equipment == roles.TOOL  # its description is a stranger's, and brackets in it are not links
        if kind in (schema.NOTE, schema.LISTING) and not is_tool:
            self.links += _link_rows(number, document)
        head = _readable_frontmatter(document)
        names = [title, *aliases] if fold(document.stem) == fold(title) else [title, *aliases, document.stem]
        # Every schema says "type" and "string". What tells tools apart is in their frontmatter.
        shown, asides = Readable(document.prose.replace(_CODE, ""), "") if is_tool else _readable_body(document)
        body = words.tidy(shown)
        headings = _outline(body, document.prose if body == document.body else markdown.without_code(body))
        titles = "\n".join([heading.title for heading in headings])
        texts = [words.tidy("\n".join(names)), words.tidy("\n".join([*tags, collection])), titles, head + body]
        texts.append(words.tidy(asides))
        self.texts.append((number, len(head), " ".join([str(heading.start) for heading in headings]), *texts))
        if kind == schema.NOTE:
            self.names += [
                (name_of(key), number, rank, key)
                for _, key, rank in names_of(path, title, aliases, document.link_aliases)
            ]
            self.words.append(word_row(number, *texts))


def _readable_body(document: Document) -> Readable:
    if document.is_ours and document.type == "Conversation":  # all of it was said, and a stray `%%` hides nothing
        return Readable(document.body, "")
    return readable(document.body, document.prose, is_drawing="excalidraw-plugin" in document.fields)


def _outline(body: str, prose: str) -> list[markdown.Heading]:
    """What follows the last heading that is kept lies under one with no title."""
    found = list(islice(markdown.each_heading(body, prose), limits.INDEXED_OF_A_KIND + 1))
    if len(found) > limits.INDEXED_OF_A_KIND:
        found[-1] = found[-1]._replace(title="")
    return found


def _readable_frontmatter(document: Document) -> str:
    """In many vaults a note is nothing but its properties, so they are searched and shown like text."""
    lines = [
        text if key == "description" else f"{key.removeprefix('sb_')}: {text}"
        for key, value in document.fields.items()
        if key not in _NOT_TEXT and (text := ", ".join(texts_in(value)))
    ]
    kind = document.fields.get("type")
    if isinstance(kind, list) and kind:
        lines.append("type: " + ", ".join(texts_in(kind)))
    return words.tidy("\n".join(lines)) + "\n\n" if lines else ""


def _roles(document: Document, equipment: str | None) -> Iterator[tuple[str, str | int]]:
    if equipment:
        yield "equipment", equipment
    if document.has_conflict_markers:
        yield "conflict", ""
    if roles.has_open_task(document):
        yield "tasks", ""
    if (times := roles.times_learned(document)) > 1:
        yield "learned", times


def _marks(document: Document) -> Iterator[tuple[str, str | float]]:
    fields = document.fields
    for key, mark in _TEXT_MARKS.items():
        yield from ((mark, fold(text.strip("[]"))) for text in texts_in(fields.get(key)))
    yield from (("project_name", text.strip("[]")) for text in texts_in(fields.get("sb_project")))
    for text in texts_in(fields.get("sb_subject")):  # `[[People/Ada Lovelace|Ada]]` is known by either name
        if text.startswith("[["):
            yield from (("subject", fold(name_of(name).strip())) for name in text.strip("[]").split("|"))
        elif text.lower().endswith(NOTE_SUFFIXES):  # OKF names a concept by its path: `/people/ada-lovelace.md`
            stem = link_key(name_of(text))
            yield from (("subject", name) for name in dict.fromkeys((stem, stem.replace("-", " "))))
    yield from ((mark, time) for key, mark in _TIME_MARKS.items() if (time := document.time(key)))
    if author := field_of(fields.get("generated"), "by"):
        yield "source", fold(author)
    for source in document.sources:
        yield from (("source", fold(str(source[key]))) for key in ("resource", "id", "title") if source.get(key))
    if emotion := field_of(fields.get("sb_affect"), "emotion"):
        yield "emotion", fold(emotion)
    yield from ((name, number) for name in AFFECT_RANGES if (number := document.affect(name)) is not None)
    if text_of(fields.get(links.SUPERSEDES)) or isinstance(fields.get(links.SUPERSEDES), list):
        yield "supersedes_from", document.time("sb_valid_from") or document.created
    flags = {
        "archived": document.is_archived,
        "deprecated": fold(document.field("status")) == "deprecated",
        "due": bool(roles.due_of(document)),
        document.trust: document.trust != UNVERIFIED,
    }
    yield from ((flag, "") for flag, is_on in flags.items() if is_on)


def _link_rows(number: int, document: Document) -> list[Row]:
    distinct: dict[Row, Row] = {}
    for target, form, relation, _, _, note_id, strength in document.links:
        key, relative = link_key(target), int(form != links.WIKI)
        is_file = "." in name_of(target) and not target.lower().endswith(NOTE_SUFFIXES)
        if form != links.MARKDOWN or not (is_file or target.endswith("/")):
            row = (number, len(distinct), name_of(key), key, target, relative, note_id, relation, strength or 0)
            distinct.setdefault((key, relative, note_id, relation), row)
    return list(distinct.values())
