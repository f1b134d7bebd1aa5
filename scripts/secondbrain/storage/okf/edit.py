"""Edit a note. Each function returns a new Document in which every byte outside the edit is unchanged."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

from secondbrain.core.errors import InvalidError, LimitError, RefusedError

from . import frontmatter, markdown, yaml_writer
from .document import Document
from .privacy import is_in_private_folder
from .text import Splice, Text, normalize_line_ends
from .values import Value, to_json_value

_LINE = r".*\n|.+"


def new_document(path: str, fields: Mapping[str, Any], content: str, now: float) -> Document:
    """Build a note from its frontmatter and content. Fields whose value is None are left out."""
    head = "".join(yaml_writer.format_entry(key, value) for key, value in fields.items() if value is not None)
    text = f"---\n{head}---\n"
    if content:
        text += f"\n{content}\n"
    return _parse_edited(path, Text(b"").splice([Splice(0, 0, text)]), now)


def _parse_edited(path: str, data: bytes, modified: float) -> Document:
    try:
        return Document(path, data, modified)
    except (InvalidError, LimitError) as error:
        raise type(error)(f"Nothing was written: the note {error}.") from None


def apply_splices(document: Document, splices: Iterable[Splice]) -> Document:
    """Apply splices, which must not overlap, to the note's text."""
    note = _parse_edited(document.path, document.text.splice(splices), document.modified)
    note.is_moved_out = document.is_moved_out
    return note


def move_document(document: Document, path: str) -> Document:
    """Return the note at another path. If only its old folder made it private, it gains a private mark."""
    note = Document(path, document.data, document.modified)
    if (is_in_private_folder(document.path) or document.is_moved_out) and not note.is_private:
        from .merge import mark_as_private

        return mark_as_private(note)
    return note


def with_fields(document: Document, changes: Mapping[str, Any]) -> Document:
    """Set top-level frontmatter keys. None removes a key.

    Raises RefusedError if the edit would change anything else in the note.
    """
    from .key_splices import plan_key_edit

    for key, value in changes.items():
        wanted = None if value is None else _read_back(key, value)
        if _is_same(document.fields.get(key), wanted):
            continue
        edited = apply_splices(document, plan_key_edit(document, key, value))
        expected = {name: item for name, item in (document.fields | {key: wanted}).items() if item is not None}
        is_unclosed = document.frontmatter.problem == frontmatter.UNCLOSED
        if is_unclosed or edited.fields != expected or edited.body != document.body:
            raise RefusedError(
                f"The frontmatter of {document.path} is written in a way that {key} cannot be changed safely. "
                "Edit the file by hand."
            )
        document = edited
    return document


def _read_back(key: str, value: Any) -> Value:
    """Return `value` as it would be read after being written under `key`."""
    entries, _ = frontmatter.read_entries(yaml_writer.format_entry(key, value))
    return entries[0].value


def _is_same(old: Value | None, new: Value | None) -> bool:
    """Compare two values.

    The scalars `7` and `"7"` differ. In a collection only the text counts, so that its quoting is left as it is.
    """
    return old == new and not (
        isinstance(old, str) and isinstance(new, str) and to_json_value(old) != to_json_value(new)
    )


def _find_section_content(document: Document, section: str) -> tuple[int, int]:
    """Return the span under a heading, without the blank lines around it.

    An empty section gives an empty span at the end of the heading.
    """
    start, end = markdown.find_section(document.body, section)
    inner = document.body[start:end]
    offset = document.frontmatter.body_start + start
    if not inner.strip():
        return offset, offset
    first = inner.rfind("\n", 0, len(inner) - len(inner.lstrip())) + 1
    last = inner.find("\n", len(inner.rstrip()))
    return offset + first, offset + (len(inner) if last < 0 else last)


def _is_lane(document: Document, end: int) -> bool:
    """Check whether a Kanban lane ends at `end` and another follows.

    A rule between two lanes makes the second one the archive.
    """
    is_board = "kanban-plugin" in document.fields or "%% kanban:" in document.prose
    return is_board and bool(document.text.plain[end:].strip())


def find_section_span(document: Document, section: str) -> tuple[int, int]:
    """Return the span of the content under a heading, without any plugin data that ends it."""
    from .sections import find_prose_end

    start, end = _find_section_content(document, section)
    return start, start + find_prose_end(document.text.plain[start:end], keeps_rule=_is_lane(document, end))


def _replace_section(document: Document, content: str, section: str) -> Document:
    from . import sections

    text = document.text.plain
    start, end = _find_section_content(document, section)
    content = sections.fit_section(normalize_line_ends(content).strip("\n"), document.body, section, document.title)
    elsewhere = f"{text[document.frontmatter.body_start : start]}\n{text[end:]}"
    content = sections.build_replacement(text[start:end], content, elsewhere, keeps_rule=_is_lane(document, end))
    lead = "\n\n" if start == end and content.strip() else ""
    return apply_splices(document, _narrow_splice(text, Splice(start, end, lead + content)))


def with_content(document: Document, content: str, section: str | None = None) -> Document:
    """Replace the whole body with exactly `content`, or fit `content` in under the heading `section`."""
    if section is not None:
        return _replace_section(document, content, section)
    text = document.text.plain
    if content == document.content:
        return document
    start, end = document.content_span
    lead = ""
    if not document.frontmatter.body_start:
        if content.lstrip().startswith(("---", "\ufeff")):  # it would be read as frontmatter, or as a byte-order mark
            lead = "---\n---\n\n"
    elif start == document.frontmatter.body_start and (start == end or content.startswith(("\n", "\r"))):
        lead = "\n" if text.endswith("\n", 0, start) else "\n\n"
    if end == len(text) and content and (start == end or content.endswith(("\n", "\r"))):
        content += "\n"  # reading drops the last line end
    return apply_splices(document, _narrow_splice(text, Splice(start, end, lead + content)))


def with_text(document: Document, text: str) -> Document:
    """Replace the text of the whole file, keeping its encoding and line ends."""
    return apply_splices(document, _narrow_splice(document.text.plain, Splice(0, len(document.text.plain), text)))


def _narrow_splice(text: str, splice: Splice) -> list[Splice]:
    """Split a splice into splices of only the lines that change.

    The other lines must keep their bytes, as a file may mix its line ends or hold bytes that are not text.
    """
    from .diff import find_differences

    old = re.findall(_LINE, text[splice.start : splice.end])
    new = re.findall(_LINE, splice.text)
    starts = list(accumulate(map(len, old), initial=splice.start))
    splices = []
    for first, after, lines in find_differences(old, new):
        start, end = starts[first], starts[after]
        written = "".join(lines)
        if written.endswith("\n") and text.endswith("\n", start, end):  # keep the line end that is there
            end -= 1
            written = written[:-1]
        splices.append(Splice(start, end, written))
    return splices


def append_content(document: Document, content: str, section: str | None = None) -> Document:
    """Add a paragraph, or one more line to the list or table that the text ends in. Closing blocks stay last."""
    from . import sections

    text, addition = document.text.plain, content.strip("\r\n")
    if section is None:
        start, end = document.content_span
        if start == end:
            return with_content(document, addition)
        addition = sections.drop_title(addition, document.title)
    else:
        start, end = _find_section_content(document, section)
        addition = sections.fit_section(normalize_line_ends(addition), document.body, section, document.title)
    old = text[start:end]
    length, addition = sections.place_addition(old, addition, document.body, keeps_rule=_is_lane(document, end))
    if not addition:
        return document
    if old.strip() and not length:  # there is nothing but closing blocks
        return apply_splices(document, [Splice(start, start, addition + "\n\n")])
    end = start + length
    last_line = text[text.rfind("\n", 0, end) + 1 : end]
    gap = "\n" if markdown.is_continuation(last_line, addition) else "\n\n"
    if end < len(text):  # insert after the existing line end, as the file may mix LF and CRLF
        return apply_splices(document, [Splice(end + 1, end + 1, gap[1:] + addition + "\n")])
    return apply_splices(document, [Splice(end, end, gap + addition + "\n")])
