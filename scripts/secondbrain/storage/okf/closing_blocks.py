"""Find the blocks that close a note or a section and must stay last: a plugin's data, definitions and separators."""

from __future__ import annotations

import re
from collections.abc import Iterator

from secondbrain.core.named_tuple import NamedTuple
from secondbrain.core.paths import fold

from . import markdown

DATA, COMMENT, DEFINITION, RULE = "data", "comment", "definition", "rule"

# Excalidraw keeps a drawing under these headings, from the first of them to the end of the note.
_DRAWING_START = r"(?m)^(?:%%[ \t]*\n+)?#{1,2} (?:Excalidraw Data|Text Elements)[ \t]*$"
_DRAWING = r"(?m)^#{1,2} Drawing[ \t]*$"
_FOAM_REFERENCES = r"(?m)^\[//begin\]:.*\n(?:(?!\[//)(?:\[.*)?\n)*\[//end\]:.*"
_NAMED_DATA = r"(?:%%|<!--)[ \t]*[\w-]+:[\w-]+"  # such as `%% kanban:settings`
# A comment that ends a generated region. Text inserted before it would be lost when the region is generated again.
_END_MARKER = r"(?i)(?<![a-z])(?:end|stop)|(?:end|stop)\W*$|^\W*/"
_DEFINITION = r"(?m)^ {0,3}\[([^\[\]\n]+)\]:(.*)"
_LINK_DESTINATION = r"""[ \t]*(?:<[^<>\n]*>|\S+)(?:[ \t]+["'(].*)?[ \t]*"""
_FOOTNOTE_LINE = r"\n+(?: {2}|\t).*|\n(?![\[#%<>|\x1a]|[-*+_=]\W|\d+[.)] ).+"
_RULE = r"(?m)^ {0,3}(?:(?:\*[ \t]*){3,20}|(?:-[ \t]*){3,99}|(?:_[ \t]*){3,20})$"


class ClosingBlock(NamedTuple):
    """A span of whole lines, without the last line end, that must stay last if it ends a note or a section."""

    start: int
    end: int
    kind: str
    name: str = ""  # tells one plugin's data from another's, or is a definition's label


def find_blocks(text: str, *, keeps_rule: bool = False) -> list[ClosingBlock]:
    """List the blocks anywhere in `text`, in order. Horizontal rules are included only with `keeps_rule`."""
    if not (keeps_rule or any(sign in text for sign in ("%%", "<!--", "]:", "# Drawing"))):
        return []
    prose = markdown.blank_out_code(text)
    found = [*_find_plugin_data(prose), *_find_comments(text, prose), *_find_definitions(text, prose)]
    if keeps_rule:
        found += _find_rules(prose)
    blocks: list[ClosingBlock] = []
    for block in sorted(found, key=lambda block: block.start):
        if not blocks or block.start >= blocks[-1].end:
            blocks.append(block)
    return blocks


def select_closing(text: str, blocks: list[ClosingBlock]) -> list[ClosingBlock]:
    """Return those of the `blocks` that end `text`, with no other text after them."""
    first, end = len(blocks), len(text)
    while first and not text[blocks[first - 1].end : end].strip():
        first -= 1
        end = blocks[first].start
    for position in range(first, len(blocks)):
        # A definition right under a line of text only continues that paragraph.
        if blocks[position].kind == DATA or _is_paragraph_start(text, blocks[position].start):
            return blocks[position:]
    return []


def find_used_labels(text: str) -> set[str]:
    """Return the labels of the footnotes and reference links in `text`. Other bracketed text is included too."""
    return {
        _normalize_label(name) for name in re.findall(r"\[([^\[\]]{1,999})\](?![(:])", markdown.blank_out_code(text))
    }


def _normalize_label(written: str) -> str:
    return fold(" ".join(written.split()))


def _is_paragraph_start(text: str, start: int) -> bool:
    return start == 0 or not text[text.rfind("\n", 0, start - 1) + 1 : start].strip()


def _find_plugin_data(prose: str) -> Iterator[ClosingBlock]:
    start = re.search(_DRAWING_START, prose) if "Drawing" in prose else None
    if start and re.search(_DRAWING, prose[start.end() :]):
        yield ClosingBlock(start.start(), len(prose.rstrip()), DATA, "excalidraw")
    if "[//begin]" in prose:
        yield from (ClosingBlock(*match.span(), DATA, "foam") for match in re.finditer(_FOAM_REFERENCES, prose))


def _find_comments(text: str, prose: str) -> Iterator[ClosingBlock]:
    """Find comments that have lines of their own.

    A one-line comment right under some text belongs to that text, and is skipped.
    """
    line_end = re.compile(r"[ \t]*(?=\n|\Z)")
    for start, end in markdown.find_comments(prose):
        starts_line = start == 0 or text[start - 1] == "\n"
        rest = line_end.match(text, end)
        if not (starts_line and rest):
            continue
        comment = text[start:end]
        is_one_line = "\n" not in comment
        if is_one_line and re.search(_END_MARKER, comment[:200]):
            continue
        if named := re.match(_NAMED_DATA, comment):
            yield ClosingBlock(start, rest.end(), DATA, named[0])
        elif "\n```" in comment:
            yield ClosingBlock(start, rest.end(), DATA, comment.partition("\n")[0])
        elif not is_one_line or _is_paragraph_start(text, start):
            yield ClosingBlock(start, rest.end(), COMMENT)


def _find_definitions(text: str, prose: str) -> Iterator[ClosingBlock]:
    if "]:" not in prose:
        return
    footnote_line = re.compile(_FOOTNOTE_LINE)
    end = 0
    for match in re.finditer(_DEFINITION, prose):
        is_footnote = match[1].startswith("^")
        if match.start() < end or not (is_footnote or re.fullmatch(_LINK_DESTINATION, match[2])):
            continue
        end = match.end()
        while is_footnote and (line := footnote_line.match(text, end)):
            end = line.end()
        yield ClosingBlock(match.start(), end, DEFINITION, _normalize_label(match[1]))


def _find_rules(prose: str) -> Iterator[ClosingBlock]:
    for match in re.finditer(_RULE, prose):
        if "-" not in match[0] or _is_paragraph_start(prose, match.start()):  # dashes under a line make it a heading
            yield ClosingBlock(*match.span(), RULE)
