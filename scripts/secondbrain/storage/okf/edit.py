"""Edits to a note. Each returns a new Document in which every byte outside the edit is as it was."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

from secondbrain.core.errors import InvalidError, LimitError, RefusedError

from . import frontmatter, markdown, yaml_writer
from .document import Document
from .privacy import is_in_private_folder
from .text import Splice, Text, plain_line_ends
from .values import Value, typed


def new_document(path: str, fields: Mapping[str, Any], content: str, now: float) -> Document:
    head = "".join(yaml_writer.entry(key, value) for key, value in fields.items() if value is not None)
    text = f"---\n{head}---\n" + (f"\n{content}\n" if content else "")
    return _document(path, Text(b"").splice([Splice(0, 0, text)]), now)


def _document(path: str, data: bytes, modified: float) -> Document:
    try:
        return Document(path, data, modified)
    except (InvalidError, LimitError) as error:
        raise type(error)(f"Nothing was written: the note {error}.") from None


def spliced(document: Document, splices: Iterable[Splice]) -> Document:
    return _document(document.path, document.text.splice(splices), document.modified)


def moved(document: Document, path: str) -> Document:
    """The note at another path. If only its folder made it private, it gains a mark, and so stays private."""
    note = Document(path, document.data, document.modified)
    if is_in_private_folder(document.path) and not note.is_private:
        from .merge import as_private

        return as_private(note)
    return note


def with_fields(document: Document, changes: Mapping[str, Any]) -> Document:
    """Set top-level keys. None removes one."""
    from .key_splices import key_splices

    for key, value in changes.items():
        wanted = None if value is None else frontmatter.read_entries(yaml_writer.entry(key, value))[0][0].value
        if _is_same(document.fields.get(key), wanted):
            continue
        edited = spliced(document, key_splices(document, key, value))
        expected = {name: item for name, item in (document.fields | {key: wanted}).items() if item is not None}
        is_unclosed = document.frontmatter.problem == frontmatter.UNCLOSED
        if is_unclosed or edited.fields != expected or edited.body != document.body:
            raise RefusedError(
                f"The frontmatter of {document.path} is written in a way that {key} cannot be changed safely. "
                "Edit the file by hand."
            )
        document = edited
    return document


def _is_same(old: Value | None, new: Value | None) -> bool:
    """`7` and `"7"` differ. In a collection the text alone decides, so that its quoting is left as it is."""
    return old == new and not (isinstance(old, str) and isinstance(new, str) and typed(old) != typed(new))


def _section(document: Document, section: str) -> tuple[int, int]:
    """All that is under a heading, without the blank lines around it. If there is nothing, the end of the heading."""
    start, end = markdown.section(document.body, section)
    inner, offset = document.body[start:end], document.frontmatter.body_start + start
    if not inner.strip():
        return offset, offset
    first = inner.rfind("\n", 0, len(inner) - len(inner.lstrip())) + 1
    last = inner.find("\n", len(inner.rstrip()))
    return offset + first, offset + (len(inner) if last < 0 else last)


def _is_lane(document: Document, end: int) -> bool:
    """Whether a Kanban lane ends here and another follows. A rule between two makes the second the archive."""
    is_board = "kanban-plugin" in document.fields or "%% kanban:" in document.prose
    return is_board and bool(document.text.plain[end:].strip())


def section_span(document: Document, section: str) -> tuple[int, int]:
    """The content under a heading as a reader gets it, without a plugin's data that closes it."""
    from .sections import prose_end

    text, (start, end) = document.text.plain, _section(document, section)
    return start, start + prose_end(text[start:end], keeps_rule=_is_lane(document, end))


def _with_section(document: Document, content: str, section: str) -> Document:
    from . import sections

    text, (start, end) = document.text.plain, _section(document, section)
    content = sections.fit_section(plain_line_ends(content).strip("\n"), document.body, section, document.title)
    elsewhere = f"{text[document.frontmatter.body_start : start]}\n{text[end:]}"
    content = sections.replacement(text[start:end], content, elsewhere, keeps_rule=_is_lane(document, end))
    lead = "\n\n" if start == end and content.strip() else ""
    return spliced(document, _narrowed(text, Splice(start, end, lead + content)))


def with_content(document: Document, content: str, section: str | None = None) -> Document:
    """Put `content` in the place of the whole body, exactly as it is, or fit it in under one heading."""
    if section is not None:
        return _with_section(document, content, section)
    text = document.text.plain
    if content == document.content:
        return document
    start, end = document.content_span
    lead = ""
    if not document.frontmatter.body_start:
        misread = content.lstrip().startswith(("---", "\ufeff"))  # as frontmatter, or as a byte-order mark
        lead = "---\n---\n\n" if misread else ""
    elif start == document.frontmatter.body_start and (start == end or content.startswith(("\n", "\r"))):
        lead = "\n" if text.endswith("\n", 0, start) else "\n\n"
    closed = end == len(text) and content and (start == end or content.endswith(("\n", "\r")))
    return spliced(document, _narrowed(text, Splice(start, end, lead + content + ("\n" if closed else ""))))


def with_text(document: Document, text: str) -> Document:
    """The whole file anew, in its own encoding and line ends."""
    return spliced(document, _narrowed(document.text.plain, Splice(0, len(document.text.plain), text)))


def _narrowed(text: str, splice: Splice) -> list[Splice]:
    """Leave out the lines that do not change, as a file may mix its line ends or hold bytes that are not text."""
    from .diff import differences

    old, new = (re.findall(r".*\n|.+", part) for part in (text[splice.start : splice.end], splice.text))
    starts, splices = [*accumulate(map(len, old), initial=splice.start)], []
    for first, after, lines in differences(old, new):
        start, end, written = starts[first], starts[after], "".join(lines)
        keeps_end = written.endswith("\n") and text.endswith("\n", start, end)
        splices.append(Splice(start, end - keeps_end, written[: len(written) - keeps_end]))
    return splices


def appended(document: Document, content: str, section: str | None = None) -> Document:
    """Add a paragraph, or one more line to the list or table that the text ends in. Closing blocks stay last."""
    from . import sections

    text, addition = document.text.plain, content.strip("\r\n")
    if section is None:
        start, end = document.content_span
        if start == end:
            return with_content(document, addition)
        addition = sections.without_title(addition, document.title)
    else:
        start, end = _section(document, section)
        addition = sections.fit_section(plain_line_ends(addition), document.body, section, document.title)
    old = text[start:end]
    length, addition = sections.place_addition(old, addition, document.body, keeps_rule=_is_lane(document, end))
    if not addition:
        return document
    if old.strip() and not length:  # there is nothing but closing blocks
        return spliced(document, [Splice(start, start, addition + "\n\n")])
    end = start + length
    last_line = text[text.rfind("\n", 0, end) + 1 : end]
    gap = "\n" if markdown.continues_block(last_line, addition) else "\n\n"
    if end < len(text):  # go in after the line end that is there, which may be of another kind than ours
        return spliced(document, [Splice(end + 1, end + 1, gap[1:] + addition + "\n")])
    return spliced(document, [Splice(end, end, gap + addition + "\n")])
