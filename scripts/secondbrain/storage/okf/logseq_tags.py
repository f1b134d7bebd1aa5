"""Point a Logseq page's tags somewhere else. In Logseq, `#Page` and `tags:: Page` are links to the page."""

from __future__ import annotations

import re
from collections.abc import Iterator

from . import edit
from .document import Document
from .links import WIKI, NoteLink
from .relink import Retarget
from .text import Splice
from .verification import keep_verifications

# A full stop within a tag is part of it, as in `#Node.js`.
_NAME = r"""(?:[^\s#\[\](),.:;!?"'*`\x1a\u3001\u3002\uff01\uff0c\uff1a\uff1b\uff1f]|\.(?=\w))+"""
_HASH_TAG = rf"#(?<![^\s*(,]#)(?<!\]\(#)({_NAME})"
_TAGS_LINE = r"(?im)^[ \t]*(?:-[ \t]+)?tags?::(.*)"
_ITEM = r"""[^\s,\uff0c\[\]"'][^,\uff0c\[\]]*"""
_LISTED_NAME = r"""[^,\uff0c#"]+"""


def rewrite_tags(document: Document, retarget: Retarget) -> Document:
    """Give tags the targets that `retarget` returns. Those in brackets are wikilinks, and are not changed here."""

    def rename(tag: str) -> str | None:
        return retarget(NoteLink(tag, WIKI, "link", 0, len(tag)))

    offset = document.frontmatter.body_start
    splices = [
        Splice(offset + start, offset + end, new if re.fullmatch(bare, new) else f"[[{new}]]")
        for start, end, bare in _find_bare_tags(document.prose)
        if (new := rename(document.body[start:end]))
    ]
    edited = edit.apply_splices(document, splices) if splices else document
    tags = [rename(tag) or tag for tag in edited.own_tags]
    if tags != edited.own_tags:
        edited = edit.with_fields(edited, {"tags" if "tags" in edited.fields else "tag": tags})
    return keep_verifications(document, edited)


def _find_bare_tags(prose: str) -> Iterator[tuple[int, int, str]]:
    """Yield the span of each tag that has no brackets, and the pattern of the names that need none in that place."""
    prose = re.sub(r"\[\[[^\[\]\n]*\]\]", lambda link: "[" * len(link[0]), prose)
    for tag in re.finditer(_HASH_TAG, prose):
        yield *tag.span(1), _NAME
    for line in re.finditer(_TAGS_LINE, prose):
        for item in re.finditer(_ITEM, line[1]):
            if name := re.split(r"(?:^|(?<=[\s*(]))#", item[0])[0].rstrip("\"' \t"):
                start = line.start(1) + item.start()
                yield start, start + len(name), _LISTED_NAME
