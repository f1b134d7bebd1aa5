"""Convert a note to a JSON object or a CSV row, and back.

Beside the fields that people read, a row holds what is needed to restore the file byte for byte. If a readable field
disagrees with that, someone has edited the field, and the edit wins.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Collection, Mapping
from itertools import product
from typing import Any

from secondbrain.core import clock
from secondbrain.core.date_parsing import written_time
from secondbrain.core.errors import InvalidError
from secondbrain.core.paths import NOTE_SUFFIXES, collection_parts, file_stem, join, portable, without_suffix
from secondbrain.core.query import split_tags
from secondbrain.exchange.transfer.source import ImportSource, check_note_path, make_item
from secondbrain.notes.view import build_note
from secondbrain.storage.okf import edit
from secondbrain.storage.okf.document import DEFAULT_TYPE, Document
from secondbrain.storage.okf.text import check_text, normalize_line_ends
from secondbrain.storage.okf.values import Plain

from .unknown_fields import PROPERTIES, TEXT_NAMES, combine_fields, find_prose_status, is_given, split_text

Row = Mapping[str, Any]
FIELDS = (
    "id",
    "path",
    "title",
    "type",
    "collection",
    "tags",
    "sources",
    "content",
    "created_at",
    "updated_at",
    "metadata",
    "hash",
    "frontmatter",
    "layout",
)
_WRITTEN_FIELDS = [name for name in FIELDS if name not in ("hash", "frontmatter", "layout")]
_ONLY_IN_A_RESULT = ("flags", "warnings", "next_offset")  # what `show --json` adds to a note
_QUIRKS = ("crlf", "bom", "unended")
_BASE64_PREFIX = "base64:"


def make_row(note: Document) -> dict[str, Any]:
    """Convert a note to a row. `layout` lists the file's quirks, or holds the whole file if they cannot restore it."""
    opening = note.text.plain[: note.content_span[0]]
    content = normalize_line_ends(note.content)
    choices = (" ".join(filter(None, words)) for words in product(*(("", quirk) for quirk in _QUIRKS)))
    layout = next((words for words in choices if _compose_file(opening, content, words) == note.data), None)
    if layout is None:
        layout = _BASE64_PREFIX + base64.b64encode(note.data).decode()
    fields = build_note(note, [])._asdict() | {"frontmatter": opening, "layout": layout}
    return {name: fields[name] for name in FIELDS}


def _compose_file(opening: str, content: str, layout: str) -> bytes:
    quirks = layout.split()
    text = opening + content
    if content and "unended" not in quirks:
        text += "\n"
    if "crlf" in quirks:
        text = text.replace("\n", "\r\n")
    if "bom" in quirks:
        text = "\ufeff" + text
    return text.encode()


def normalize_name(name: str) -> str:
    """Return our name for a field or a column, in whatever case and spacing it is written, or else `name`."""
    folded = "_".join(name.lower().split())
    return folded if folded in FIELDS or folded in PROPERTIES else name


def add_row(source: ImportSource, row: Row) -> None:
    """Add a row to `source`, as a note. A row that we exported is restored exactly."""
    is_exported = _is_exported(row)
    updated = read_time_field(row, "updated_at", strict=not is_exported)
    modified = max(clock.local(updated).timestamp(), 0) if updated else None
    path = _choose_path(row)
    note = _restore_note(row, path) if is_exported else _make_note(row, path)
    base = _read_text(row, "hash").strip() if is_exported else ""
    source.items.append(make_item(note, modified)._replace(path=source.claim(path), base=base))


def _is_exported(row: Row) -> bool:
    """Tell whether we exported a row. Other programs have a `hash` or a `frontmatter` too, but not in our form."""
    digest, opening = row.get("hash"), row.get("frontmatter")
    if (isinstance(opening, str) and opening) or str(row.get("layout")).startswith(_BASE64_PREFIX):
        return True
    return isinstance(digest, str) and bool(re.fullmatch("[0-9a-f]{64}", digest.strip())) and "path" in row


def _collect_other_fields(row: Row, known: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in row.items() if key not in known and is_given(value)}


def _read_text(row: Row, name: str) -> str:
    value = row.get(name)
    if isinstance(value, (list, dict, bool)):
        raise InvalidError(f"its {name} is not text")
    return "" if value is None else str(value)


def read_time_field(row: Row, name: str, *, strict: bool = True) -> Plain | None:
    """Read a field as a time. A number counts seconds or milliseconds since 1970.

    With `strict`, raise for text that is not a date.
    """
    if type(row.get(name)) in (int, float):
        for seconds, earliest in ((row[name], 10**8), (row[name] // 1000, 10**9)):
            if earliest <= seconds < 10**10:  # a smaller number is a year, a day like 20260314, or a spreadsheet's
                return Plain(clock.from_epoch(seconds))
    text = _read_text(row, name).strip()
    time = clock.read_time(text) or written_time(text[:100])
    if text and not time and strict:
        raise InvalidError(f'its {name} "{text[:40]}" is no date, or could be two; write it like 2026-12-25')
    return Plain(time.removesuffix("T00:00:00")) if time else None  # a local time stays so, in any zone


def _choose_path(row: Row) -> str:
    check_text(_read_text(row, "title") + _read_text(row, "collection"))
    if path := _read_text(row, "path").strip():
        if not path.lower().endswith(NOTE_SUFFIXES):
            path += ".md"
    elif title := _read_text(row, "title").strip():
        path = join("/".join(map(portable, collection_parts(_read_text(row, "collection")))), f"{file_stem(title)}.md")
    else:
        raise InvalidError("it has neither a title nor a path")
    check_note_path(path)
    return path


def _read_tags(row: Row) -> list[str]:
    tags = row.get("tags") or []
    if isinstance(tags, str):
        return split_tags(tags)
    if not isinstance(tags, list) or not all(type(tag) in (str, int) for tag in tags):
        raise InvalidError("its tags are not a list of words")
    return [str(tag) for tag in tags]


def _read_metadata(row: Row) -> dict[str, Any]:
    metadata = row.get("metadata") or {}
    if not isinstance(metadata, dict):
        raise InvalidError("its metadata is not an object")
    return metadata


def _make_note(row: Row, path: str) -> Document:
    """Make a note from a row that we did not export. It gets no random id, so a second import gives the same bytes."""
    note_id, content = _read_text(row, "id").strip(), _read_text(row, "content")
    others, metadata = _collect_other_fields(row, _WRITTEN_FIELDS), dict(_read_metadata(row))
    if isinstance(others.get("frontmatter"), dict):
        metadata = combine_fields(metadata, others.pop("frontmatter"))
    if row.get("content") is None or (not content and any(key.lower() in TEXT_NAMES for key in others)):
        content, others = split_text(others)
    if row.get("content") is None and not content:
        content = split_text({key: value for key, value in metadata.items() if key != "tags"})[0]
    if not content.strip():
        content = find_prose_status(metadata | others) or content
    fields = {
        "type": _read_text(row, "type").strip() or None,
        "title": " ".join(_read_text(row, "title").split()) or None,
        "tags": [*_read_tags(row), *_read_tags({"tags": metadata.pop("tags", None)})] or None,
        "sources": row.get("sources") or None,
        "created": read_time_field(row, "created_at"),
        # A row's number would be taken for the same note in the next table.
        "id" if note_id.isdigit() else "sb_id": None if note_id in ("", without_suffix(path)) else note_id,
    }
    fields = combine_fields(fields, metadata, others)
    return edit.new_document(path, fields | {"type": fields["type"] or DEFAULT_TYPE}, content, 0)


def _restore_note(row: Row, path: str) -> Document:
    """Rebuild the note that we exported as this row, and apply any edits to the row."""
    layout, content = _read_text(row, "layout").strip(), _read_text(row, "content")
    if layout.startswith(_BASE64_PREFIX):
        try:
            note = Document(path, base64.b64decode(layout.removeprefix(_BASE64_PREFIX), validate=True), 0)
        except ValueError:
            raise InvalidError("its layout is damaged; empty that field to import the rest") from None
        if "content" in row and normalize_line_ends(content) != normalize_line_ends(note.content):
            note = edit.with_content(note, content)
    else:
        opening = normalize_line_ends(_read_text(row, "frontmatter"))
        if opening and not opening.lstrip().startswith("---"):
            raise InvalidError("its frontmatter field is damaged, as it does not start with ---")
        if opening and content and not opening.endswith("\n"):  # trimmed on the way
            opening += "\n\n"
        if "content" not in row:
            raise InvalidError("it has no content field, so its text would be lost")
        check_text((opening + content).replace("\0", ""))  # a note may have come with a stray NUL
        note = Document(path, _compose_file(opening, normalize_line_ends(content), layout), 0)
    return edit.with_fields(
        note, combine_fields(_find_edits(row, note), _collect_other_fields(row, (*FIELDS, *_ONLY_IN_A_RESULT)))
    )


def _find_edits(row: Row, note: Document) -> dict[str, Any]:
    """Return the frontmatter keys that were edited in the row since the export."""
    exported = build_note(note, [])
    edits: dict[str, Any] = {}
    if "metadata" in row:
        metadata = _read_metadata(row)
        edits = {
            key: metadata.get(key)
            for key in exported.metadata | metadata
            if metadata.get(key) != exported.metadata.get(key)
        }
    for name, old in (("title", exported.title), ("type", exported.type)):
        if (new := " ".join(_read_text(row, name).split())) and new != " ".join(old.split()):
            edits[name] = new
    if "tags" in row and split_tags(_read_tags(row)) != split_tags(exported.tags):
        own = [tag for tag in _read_tags(row) if tag in note.own_tags or tag not in note.inline_tags]
        edits["tags"] = own or None
    if "sources" in row and (row["sources"] or []) != exported.sources:
        edits["sources"] = row["sources"] or None
    return edits
