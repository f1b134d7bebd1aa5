"""Separate what a reader sees of a note from its comments, its queries and the data that programs keep in it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from secondbrain.core.named_tuple import NamedTuple

from . import markdown
from .markdown import CODE_BLANK

_INDENT = r"(?m)^[ \t]*(?:- )?"
_LOGSEQ_KEYS = (
    r"collapsed|heading|background-color|ls-type|hl-(?:page|color|stamp|type)|card-[a-z-]+|query-[a-z-]+"
    r"|logseq\.[\w.-]+|created-at|updated-at|filters|template-including-parent"
)
_LINK_AS_COMMENT = r"""(?m)^\[(?://|comment)\]: (?:#|<>) [("'].*"""
# Each pattern is tried only on a text that holds its cue. Data is dropped; an aside can still be searched for.
_DATA = (
    ("::", rf"{_INDENT}(?:(?:{_LOGSEQ_KEYS}):: .*|id:: [0-9a-f-]{{36}} *)$"),
    (":LOGBOOK:", rf"{_INDENT}:LOGBOOK:(?:\n[ \t]*(?:CLOCK:|\* State).*)*\n[ \t]*:END:"),
    ("^", r"(?m) \^[A-Za-z0-9-]{6,40}$"),  # Obsidian's id of a block
    (";base64,", r"(?<=;base64,)[A-Za-z0-9+/=]{100,}"),
)
_ASIDES = (
    ("#+BEGIN_", rf"{_INDENT}#\+BEGIN_(COMMENT|QUERY)\b(?s:.*?)(?:#\+END_\1|\Z)"),
    ("{{query ", r"\{\{query [^{}\n]*\}\}"),
    ("]: ", _LINK_AS_COMMENT),
)
_QUERY_BLOCK = r"(?:```|~~~)[ \t]*(?:dataview|dataviewjs|tasks|query|base)[ \t]*\n"
_PLUGIN_COMMENTS = ("%% kanban:settings", "<!--SR:")
_UNCLOSED_COMMENT = r"(?m)^[ \t]*(?:%%|<!--)(?!\S)"
_DRAWING_DATA = (
    r"(?m)^==⚠ +Switch to EXCALIDRAW VIEW.*"
    r"|^(?:%%\n+)?#+ (?:Excalidraw Data|Text Elements)$"
    r"|^(?:%%\n+)?#+ Drawing\n+```(?:compressed-)?json\n(?s:.*?)(?:^```(?:\n+%%)?|\Z)"
)


class VisibleText(NamedTuple):
    """A body split into the `text` that a reader sees and its `asides`: comments and queries, which stay searchable."""

    text: str
    asides: str


class _Cut(NamedTuple):
    start: int
    end: int
    aside: str = ""


def split_visible_text(body: str, prose: str, *, is_drawing: bool = False) -> VisibleText:
    """Split a note's body, given the same text with its code blanked out. A drawing is an Excalidraw note."""
    if is_drawing or ("⚠" in prose and "EXCALIDRAW VIEW" in prose):
        body = re.sub(_DRAWING_DATA, "", body)
        prose = markdown.blank_out_code(body)
    cuts = _find_comments(body, prose) if "%" in prose or "<" in prose else []
    if CODE_BLANK in prose:
        cuts += _find_query_blocks(body, prose)
    for cue, pattern in _DATA:
        if cue[0] in prose and cue in prose:  # one character is found many times faster than several
            cuts += [_Cut(*found.span()) for found in re.finditer(pattern, prose)]
    for cue, pattern in _ASIDES:
        if cue[0] in prose and cue in prose:
            cuts += [_Cut(*found.span(), body[found.start() : found.end()]) for found in re.finditer(pattern, prose)]
    if not cuts:
        return VisibleText(body, "")
    return VisibleText(_apply_cuts(body, sorted(cuts)), "\n".join(cut.aside for cut in cuts if cut.aside))


def _find_comments(body: str, prose: str) -> list[_Cut]:
    cuts = [
        _Cut(start, end, "" if body.startswith(_PLUGIN_COMMENTS, start) else body[start:end])
        for start, end in markdown.find_comments(prose)
    ]
    # A comment that opens a line and is never closed runs to the end of the note.
    after = cuts[-1].end if cuts else 0
    if ("%%" in prose or "<!--" in prose) and (unclosed := re.compile(_UNCLOSED_COMMENT).search(prose, after)):
        cuts.append(_Cut(unclosed.start(), len(body), body[unclosed.start() :]))
    return cuts


def _find_query_blocks(body: str, prose: str) -> Iterator[_Cut]:
    """Find the code blocks that hold queries. Obsidian shows their results in their place."""
    if re.search(_QUERY_BLOCK, body):
        for code in re.finditer(f"{CODE_BLANK}+", prose):
            block = body[code.start() : code.end()]
            if re.match(_QUERY_BLOCK, block):
                yield _Cut(*code.span(), block)


def _apply_cuts(body: str, cuts: list[_Cut]) -> str:
    """Remove the cuts, which are in order and may overlap. A line that is cut whole leaves no gap."""
    pieces, done = [], 0
    for start, end, _ in cuts:
        pieces.append(body[done:start])
        is_whole_line = body[start - 1 : start] in ("", "\n") and body.startswith("\n", end)
        done = max(done, end + 1 if is_whole_line else end)
    return "".join([*pieces, body[done:]])
