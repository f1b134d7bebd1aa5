"""Plan the smallest edit to frontmatter that gives one key a new value."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Any

from . import yaml_writer
from .document import Document
from .frontmatter import FrontmatterEntry
from .text import Splice
from .values import to_hashable


def plan_key_edit(document: Document, key: str, value: Any) -> list[Splice]:
    """Return the splices that set `key`, or remove it if `value` is None.

    The caller must check that the result reads back.
    """
    block, text = document.frontmatter, document.text.plain
    entries = [entry for entry in block.entries if entry.key == key]
    if value is None:
        return [Splice(entry.start, entry.end, "") for entry in entries]
    if entries:
        return _replace_value(text, entries[-1], value)
    lines = yaml_writer.format_entry(key, value)
    if not block.body_start:
        return [Splice(0, 0, f"---\n{lines}---\n")]
    margin = _get_margin(text[block.entries[0].start :]) if block.entries else ""
    return [Splice(block.end, block.end, _indent(lines, margin))]


def _get_margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent(lines: str, margin: str) -> str:
    return "".join(margin + line + "\n" for line in lines.split("\n")[:-1])


def _replace_value(text: str, entry: FrontmatterEntry, value: Any) -> list[Splice]:
    """Replace an entry's value in the old one's style. The key's spelling and the comment beside it are kept."""
    from .yaml_reader import YamlReader

    margin = _get_margin(text[entry.start : entry.end])
    reader = YamlReader(text[: entry.end], entry.start + len(margin))
    new_entry = yaml_writer.format_entry(entry.key, value)
    if entry.opaque or reader.key() is None:
        return [Splice(entry.start, entry.end, _indent(new_entry, margin))]
    after_key = reader.at
    line_end = text.index("\n", after_key)
    on_key_line = text[after_key:line_end].strip()[:1] not in ("", "#")
    if not on_key_line and isinstance(value, list) and value:
        splices = _edit_block_list(text, entry, value)
        if splices:
            return splices
    reader.value(len(margin))
    first_line, _, more_lines = new_entry[len(yaml_writer.format_inline(entry.key)) + 1 :].partition("\n")
    if on_key_line and not more_lines:
        gap = _get_margin(text[after_key:line_end])
        return [Splice(after_key + len(gap), reader.at, first_line.lstrip())]
    comment = (text[reader.at : entry.end] if on_key_line else text[after_key:line_end]).rstrip()
    return [Splice(after_key, entry.end, f"{first_line}{comment}\n{_indent(more_lines, margin)}")]


def _edit_block_list(text: str, entry: FrontmatterEntry, items: list[Any]) -> list[Splice]:
    """Edit a block list item by item, so that those that stay keep their quoting and their comments."""
    if not isinstance(entry.value, list) or not entry.value:
        return []
    dashes = list(re.compile(r"(?m)^([ \t]*)-(?=\s)").finditer(text, entry.start, entry.end))
    starts = [dash.start() for dash in dashes if dash[1] == dashes[0][1]]
    if len(starts) != len(entry.value):
        return []
    old = list(pairwise([*starts, entry.end]))
    last_places = {to_hashable(item): position for position, item in enumerate(entry.value)}
    splices, done = [], 0
    for item in items:
        if last_places.get(to_hashable(item), -1) < done:
            at = old[done][0] if done < len(old) else entry.end
            written = yaml_writer.format_inline(item, 0 if isinstance(item, str) else 1)
            splices.append(Splice(at, at, f"{dashes[0][1]}- {written}\n"))
        else:
            kept = entry.value.index(item, done)
            splices += [_remove_item(text, start, end) for start, end in old[done:kept]]
            done = kept + 1
    return splices + [_remove_item(text, start, end) for start, end in old[done:]]


def _remove_item(text: str, start: int, end: int) -> Splice:
    """Remove a list item, but not the comment lines below it, which are about what follows."""
    lines = text[start:end].split("\n")[:-1]
    while lines[-1].strip()[:1] in ("", "#"):
        end -= len(lines.pop()) + 1
    return Splice(start, end, "")
