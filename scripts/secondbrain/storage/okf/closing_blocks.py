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
# Text that went in before such a comment would lie in a region that some program writes anew.
_END_MARKER = r"(?i)(?<![a-z])(?:end|stop)|(?:end|stop)\W*$|^\W*/"
_DEFINITION = r"(?m)^ {0,3}\[([^\[\]\n]+)\]:(.*)"
_LINK_DESTINATION = r"""[ \t]*(?:<[^<>\n]*>|\S+)(?:[ \t]+["'(].*)?[ \t]*"""
_FOOTNOTE_LINE = r"\n+(?: {2}|\t).*|\n(?![\[#%<>|\x1a]|[-*+_=]\W|\d+[.)] ).+"
_RULE = r"(?m)^ {0,3}(?:(?:\*[ \t]*){3,20}|(?:-[ \t]*){3,99}|(?:_[ \t]*){3,20})$"


class ClosingBlock(NamedTuple):
    """Whole lines of a text, without the last line end."""

    start: int
    end: int
    kind: str
    name: str = ""  # tells one plugin's data from another's, or is a definition's label


def find_blocks(text: str, *, keeps_rule: bool = False) -> list[ClosingBlock]:
    """List the blocks, wherever they stand, in order. A horizontal rule is one only with `keeps_rule`."""
    if not (keeps_rule or any(sign in text for sign in ("%%", "<!--", "]:", "# Drawing"))):
        return []
    prose = markdown.without_code(text)
    found = [*_plugin_data(prose), *_comments(text, prose), *_definitions(text, prose)]
    if keeps_rule:
        found += _rules(prose)
    blocks: list[ClosingBlock] = []
    for block in sorted(found, key=lambda block: block.start):
        if not blocks or block.start >= blocks[-1].end:
            blocks.append(block)
    return blocks


def closing_blocks(text: str, blocks: list[ClosingBlock]) -> list[ClosingBlock]:
    """Choose those of the `blocks` that nothing else follows."""
    count, end = 0, len(text)
    for block in reversed(blocks):
        if text[block.end : end].strip():
            break
        count, end = count + 1, block.start
    closing = blocks[len(blocks) - count :]
    # Definitions right under a line of text are more of its paragraph.
    first = (at for at, block in enumerate(closing) if block.kind == DATA or _opens_paragraph(text, block.start))
    return closing[next(first, count) :]


def labels_used(text: str) -> set[str]:
    """The label of each footnote and reference link in `text`, among others that merely stand in brackets."""
    return {_label(name) for name in re.findall(r"\[([^\[\]]{1,999})\](?![(:])", markdown.without_code(text))}


def _label(written: str) -> str:
    return fold(" ".join(written.split()))


def _opens_paragraph(text: str, start: int) -> bool:
    return start == 0 or not text[text.rfind("\n", 0, start - 1) + 1 : start].strip()


def _plugin_data(prose: str) -> Iterator[ClosingBlock]:
    if "Drawing" in prose and (start := re.search(_DRAWING_START, prose)) and re.search(_DRAWING, prose[start.end() :]):
        yield ClosingBlock(start.start(), len(prose.rstrip()), DATA, "excalidraw")
    if "[//begin]" in prose:
        yield from (ClosingBlock(*match.span(), DATA, "foam") for match in re.finditer(_FOAM_REFERENCES, prose))


def _comments(text: str, prose: str) -> Iterator[ClosingBlock]:
    """Comments on lines of their own. One line right under some text is about that text, and closes nothing."""
    line_end = re.compile(r"[ \t]*(?=\n|\Z)")
    for start, end in markdown.comment_spans(prose):
        if (start and text[start - 1] != "\n") or not (rest := line_end.match(text, end)):
            continue
        comment = text[start:end]
        is_one_line = "\n" not in comment
        if is_one_line and re.search(_END_MARKER, comment[:200]):
            continue
        if named := re.match(_NAMED_DATA, comment):
            yield ClosingBlock(start, rest.end(), DATA, named[0])
        elif "\n```" in comment:
            yield ClosingBlock(start, rest.end(), DATA, comment.partition("\n")[0])
        elif not is_one_line or _opens_paragraph(text, start):
            yield ClosingBlock(start, rest.end(), COMMENT)


def _definitions(text: str, prose: str) -> Iterator[ClosingBlock]:
    footnote_line = re.compile(_FOOTNOTE_LINE)
    end = 0
    for match in re.finditer(_DEFINITION, prose) if "]:" in prose else ():
        is_footnote = match[1].startswith("^")
        if match.start() < end or not (is_footnote or re.fullmatch(_LINK_DESTINATION, match[2])):
            continue
        end = match.end()
        while is_footnote and (line := footnote_line.match(text, end)):
            end = line.end()
        yield ClosingBlock(match.start(), end, DEFINITION, _label(match[1]))


def _rules(prose: str) -> Iterator[ClosingBlock]:
    for match in re.finditer(_RULE, prose):
        if "-" not in match[0] or _opens_paragraph(prose, match.start()):  # dashes under a line make it a heading
            yield ClosingBlock(*match.span(), RULE)
