"""Read Markdown, which is kept as it is, and MDX, which loses its imports and JSX tags."""

from __future__ import annotations

import re

from secondbrain.core.advice import advise
from secondbrain.core.errors import InvalidError, LimitError
from secondbrain.core.limits import NOTE_BYTES
from secondbrain.storage.okf import envelope, markdown, privacy
from secondbrain.storage.okf.document import Document

from .prose import Extract, fence_code, join_paragraphs, tidy

_ATTRIBUTES = r"""(?:[^<>"'{}]|"[^"]{0,500}"|'[^']{0,500}'|\{(?:[^{}]|\{[^{}]{0,500}\}){0,500}\}){0,500}"""
_JSX = (
    r"(?m)(?:\A|(?<=\n\n))(?:import|export) .*(?:\n.+)*"
    r"|\{/\*(?:[^*{]|\*(?!/)){0,2000}\*/\}"
    rf"|</?>|</?[A-Z][\w.]{{0,80}}(?![\w.]){_ATTRIBUTES}>"
)
_LABEL = r"""\b(?:title|label|caption|alt)=(?:"([^"]*)"|'([^']*)')"""


def read(text: str, *, is_mdx: bool) -> Extract:
    """Return a file's text. Its frontmatter is shown as code: a source may not set a note's id, trust or relations."""
    text = tidy(text)
    head = Document("source.md", text[: NOTE_BYTES // 4].encode(), 0)
    if envelope.KEY in head.fields:
        raise InvalidError(f"it is an encrypted note; bring it in with: {advise('import')}")
    start = head.frontmatter.body_start
    body = text[start:]
    if is_mdx:
        body = _remove_jsx(body.lstrip("\n"))
    body = body.strip("\n")
    keys = "\n".join(text[:start].strip().split("\n")[1:-1])
    first = [found.title for found in markdown.list_headings(head.body, head.prose)[:1] if found.level == 1]
    return Extract(
        join_paragraphs([fence_code(keys, "yaml") if keys.strip() else "", body]),
        head.field("title") or "".join(first),
        tags=head.own_tags,
        private=head.is_private,
    )


def has_private_mark(text: str) -> bool:
    """Tell whether plain text would be private as a note. In plain text, an indented line is not code."""
    head = re.sub(r"(?m)^[ \t]+", "", tidy(text[: NOTE_BYTES // 4]))
    try:
        return Document("source.md", head.encode(), 0).is_private
    except LimitError:  # it starts like frontmatter that is too long or too deep
        return privacy.looks_private(head.encode())


def _remove_jsx(body: str) -> str:
    # Components indent what they hold, and in MDX that is not code.
    prose = markdown.blank_out_code(re.sub(r"(?m)^ {4}|^\t", lambda margin: ">" * len(margin[0]), body))
    prose = "".join(old if new == ">" else new for old, new in zip(body, prose, strict=True))
    pieces, done = [], 0
    for found in re.finditer(_JSX, prose):
        labels = re.findall(_LABEL, body[found.start() : found.end()]) if found[0].startswith("<") else []
        pieces += [body[done : found.start()], *(f"{double or single} " for double, single in labels)]
        done = found.end()
    return "".join([*pieces, body[done:]])
