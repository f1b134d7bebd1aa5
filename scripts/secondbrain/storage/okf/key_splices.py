"""The smallest changes to frontmatter that give one key a new value."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Any

from . import yaml_writer
from .document import Document
from .frontmatter import FrontmatterEntry
from .text import Splice
from .values import hashable


def key_splices(document: Document, key: str, value: Any) -> list[Splice]:
    """None removes the key. The caller must check that the result reads back."""
    block, text = document.frontmatter, document.text.plain
    entries = [entry for entry in block.entries if entry.key == key]
    if value is None:
        return [Splice(entry.start, entry.end, "") for entry in entries]
    if entries:
        return _replacement(text, entries[-1], value)
    lines = yaml_writer.entry(key, value)
    if not block.body_start:
        return [Splice(0, 0, f"---\n{lines}---\n")]
    margin = _margin(text[block.entries[0].start :]) if block.entries else ""
    return [Splice(block.end, block.end, _indented(lines, margin))]


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indented(lines: str, margin: str) -> str:
    return "".join(margin + line + "\n" for line in lines.split("\n")[:-1])


def _replacement(text: str, entry: FrontmatterEntry, value: Any) -> list[Splice]:
    """The new value in the old one's style, with the key as it was spelt and the comment beside it."""
    from .yaml_reader import YamlReader

    margin = _margin(text[entry.start : entry.end])
    reader = YamlReader(text[: entry.end], entry.start + len(margin))
    fresh = yaml_writer.entry(entry.key, value)
    if entry.opaque or reader.key() is None:
        return [Splice(entry.start, entry.end, _indented(fresh, margin))]
    after_key, line_end = reader.at, text.index("\n", reader.at)
    on_key_line = text[after_key:line_end].strip()[:1] not in ("", "#")
    if not on_key_line and isinstance(value, list) and value and (splices := _list_splices(text, entry, value)):
        return splices
    reader.value(len(margin))
    first_line, _, more_lines = fresh[len(yaml_writer.inline(entry.key)) + 1 :].partition("\n")
    if on_key_line and not more_lines:
        gap = _margin(text[after_key:line_end])
        return [Splice(after_key + len(gap), reader.at, first_line.lstrip())]
    comment = (text[reader.at : entry.end] if on_key_line else text[after_key:line_end]).rstrip()
    return [Splice(after_key, entry.end, f"{first_line}{comment}\n{_indented(more_lines, margin)}")]


def _list_splices(text: str, entry: FrontmatterEntry, items: list[Any]) -> list[Splice]:
    """Edit a block list item by item, so that those that stay keep their quoting and their comments."""
    if not isinstance(entry.value, list) or not entry.value:
        return []
    dashes = list(re.compile(r"(?m)^([ \t]*)-(?=\s)").finditer(text, entry.start, entry.end))
    starts = [dash.start() for dash in dashes if dash[1] == dashes[0][1]]
    if len(starts) != len(entry.value):
        return []
    old = list(pairwise([*starts, entry.end]))
    last_places = {hashable(item): number for number, item in enumerate(entry.value)}
    splices, done = [], 0
    for item in items:
        if last_places.get(hashable(item), -1) < done:
            at = old[done][0] if done < len(old) else entry.end
            written = yaml_writer.inline(item, 0 if isinstance(item, str) else 1)
            splices.append(Splice(at, at, f"{dashes[0][1]}- {written}\n"))
        else:
            kept = entry.value.index(item, done)
            splices += [_dropped(text, start, end) for start, end in old[done:kept]]
            done = kept + 1
    return splices + [_dropped(text, start, end) for start, end in old[done:]]


def _dropped(text: str, start: int, end: int) -> Splice:
    """Remove a list item, but not the comment lines below it, which are about what follows."""
    lines = text[start:end].split("\n")[:-1]
    while lines[-1].strip()[:1] in ("", "#"):
        end -= len(lines.pop()) + 1
    return Splice(start, end, "")
