"""Markdown, which is kept as it is, and MDX, which loses its code for components."""

from __future__ import annotations

import re
from itertools import pairwise

from ...advice import advise
from ...errors import InvalidError
from ...limits import NOTE_BYTES
from ...names import fold
from ...okf import envelope, markdown, roles
from ...okf.document import Document
from .prose import Extract, fenced, paragraphs, tidy

_ATTRIBUTES = r"""(?:[^<>"'{}]|"[^"]{0,500}"|'[^']{0,500}'|\{(?:[^{}]|\{[^{}]{0,500}\}){0,500}\}){0,500}"""
_JSX = (
    r"(?m)(?:\A|(?<=\n\n))(?:import|export) .*(?:\n.+)*"
    r"|\{/\*(?:[^*{]|\*(?!/)){0,2000}\*/\}"
    rf"|</?>|</?[A-Z][\w.]{{0,80}}(?![\w.]){_ATTRIBUTES}>"
)
_LABEL = r"""\b(?:title|label|caption|alt)=(?:"([^"]*)"|'([^']*)')"""


def read(text: str, *, is_mdx: bool) -> Extract:
    """The frontmatter is shown as code: a source does not get to set a note's id, trust or relations."""
    text = tidy(text)
    head = Document("source.md", text[: NOTE_BYTES // 4].encode(), 0)
    if envelope.KEY in head.fields:
        raise InvalidError(f"it is an encrypted note; bring it in with: {advise('import')}")
    start = head.frontmatter.body_start
    body = (_without_jsx(text[start:].lstrip("\n")) if is_mdx else text[start:]).strip("\n")
    keys = "\n".join(text[:start].strip().split("\n")[1:-1])
    first = [found.title for found in markdown.headings(head.body, head.prose)[:1] if found.level == 1]
    return Extract(
        paragraphs([fenced(keys, "yaml") if keys.strip() else "", _unpinned(body)]),
        head.field("title") or "".join(first),
        tags=[tag for tag in head.own_tags if fold(tag) not in roles.STANDING_TAGS],
        private=head.is_private,
    )


def _unpinned(body: str) -> str:
    """A stranger's file must not put itself into every conversation. Only the user can, with --tags."""
    prose = markdown.without_code(body)
    marks = (
        found.start()
        for found in re.finditer(r"(?<![^\s*(])(?<!\]\()#[^\s#]+", prose)
        if any(fold(tag) in roles.STANDING_TAGS for tag in markdown.inline_tags(found[0]))
    )
    return "\\".join(body[start:end] for start, end in pairwise([0, *marks, len(body)]))


def _without_jsx(body: str) -> str:
    # Components indent what they hold, and in MDX that is not code.
    prose = markdown.without_code(re.sub(r"(?m)^ {4}|^\t", lambda margin: ">" * len(margin[0]), body))
    prose = "".join(old if new == ">" else new for old, new in zip(body, prose, strict=True))
    pieces, done = [], 0
    for found in re.finditer(_JSX, prose):
        labels = re.findall(_LABEL, body[found.start() : found.end()]) if found[0].startswith("<") else []
        pieces += [body[done : found.start()], *(f"{double or single} " for double, single in labels)]
        done = found.end()
    return "".join([*pieces, body[done:]])
