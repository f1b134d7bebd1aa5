"""Rewrite whole wikilinks in a note's body, for the exports that write links another way."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from secondbrain.storage.okf import edit, links
from secondbrain.storage.okf.document import Document
from secondbrain.storage.okf.links import NoteLink
from secondbrain.storage.okf.text import Splice
from secondbrain.storage.okf.verification import keep_verifications


class Wikilink(NamedTuple):
    """The parts of a wikilink."""

    link: NoteLink
    is_embed: bool
    part: str  # the heading or block, with its `#`
    label: str
    bar: str  # the `|` before a label, which is escaped in a table


def rewrite(note: Document, spell: Callable[[Wikilink], str | None]) -> Document:
    """Replace each wikilink, with any `!` before it, by what `spell` returns for it. None leaves the link as it is."""
    body, offset = note.body, note.frontmatter.body_start
    splices = []
    for link in links.list_links_in(body, note.prose):
        if link.form != links.WIKI:
            continue
        start, end = body.rindex("[[", 0, link.start), note.prose.index("]]", link.end)
        part, _, label = body[link.end : end].partition("|")
        in_table = part.endswith("\\") or body[body.rfind("\n", 0, start) + 1 : start].lstrip("> ").startswith("|")
        is_embed = link.relation == "embed"
        new = spell(Wikilink(link, is_embed, part.rstrip("\\").strip(), label.strip(), "\\|" if in_table else "|"))
        if new is not None:
            if is_embed:
                start -= len("!")
            splices.append(Splice(offset + start, offset + end + len("]]"), new))
    return keep_verifications(note, edit.apply_splices(note, splices)) if splices else note
