"""Read the typed relations of basic-memory, which writes each as a list item: `- works_at [[Acme]]`."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping

from secondbrain.core.errors import BrainError
from secondbrain.core.paths import without_suffix
from secondbrain.storage.okf import edit, links, markdown
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.resolve import link_key
from secondbrain.storage.okf.values import items_of

_RELATION = r"""(?m)^[ \t]*[-*+][ \t]+("[^"\n]+"|'[^'\n]+'|\w[\w -]{0,80}?)[ \t]+\[\[([^\[\]\n]+)\]\](.*)"""


def is_basic_memory_note(note: Document) -> bool:
    """Tell whether basic-memory wrote a note. Obsidian Publish uses `permalink` too, but not the other two keys."""
    return all(map(note.field, ("permalink", "title", "type")))


def add_relations(note: Document, by_permalink: Mapping[str, str]) -> Document:
    """Copy a note's typed relations into `sb_relations`. Its text stays as it is."""
    items: list[object] = [*items_of(note.fields.get(links.RELATIONS))]
    known = {(link.relation, link_key(link.target)) for link in note.links}
    for kind, target, context in _parse_relations(note):
        if path := by_permalink.get(target.removeprefix("memory://")):
            target = without_suffix(path)
        if (kind, link_key(target)) not in known:
            known.add((kind, link_key(target)))
            relation = {"to": f"[[{target}]]", "type": kind}
            if context:
                relation["context"] = context
            items.append(relation)
    try:
        return edit.with_fields(note, {links.RELATIONS: items}) if items else note
    except BrainError:  # its links still work, without their types
        return note


def _parse_relations(note: Document) -> Iterator[tuple[str, str, str]]:
    """Yield the type, target and context of each relation in a note's text."""
    if note.field("bm_parse_semantics").lower() == "false":
        return
    headings = markdown.list_headings(note.body, note.prose)
    for match in re.finditer(_RELATION, note.prose):
        kind, target, rest = (note.body[slice(*match.span(group))].strip() for group in (1, 2, 3))
        above = bisect_left(headings, match.start(), key=lambda heading: heading.start)
        is_listed = above > 0 and headings[above - 1].title.lower() == "relations"
        has_context = rest.startswith("(") and rest.endswith(")")
        # Elsewhere, several words before a link or any after it are prose.
        if is_listed or ((kind[0] in "\"'" or " " not in kind) and (has_context or not rest)):
            target = target.partition("|")[0].partition("#")[0].strip()
            if target:
                yield kind.strip("\"'"), target, rest[1:-1] if has_context else ""
